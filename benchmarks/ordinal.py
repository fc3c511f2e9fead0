"""The default grader beside other ordinal classifiers, on four real public data sets.

    python -m benchmarks.ordinal ../shared/data/ordinal

Needs the `benchmarks` extra. The rivals take most of an hour, so their errors are kept in build/.
"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from joblib import Memory
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from skordinal.classifiers import ELMOP, NNOP, NNPOM, SVOR, OrdinalDecomposition

from benchmarks.smoothness.scenes import moved
from hemlight.training.smoothness.folds import specimen_folds
from hemlight.training.smoothness.ocf_lne import OCFLNE
from hemlight.training.smoothness.ordinal import OrdinalGrader

SETS = ("pasture", "tae", "melanoma", "era")
MOVED_SHARES = (0.0, 0.3)
cached = Memory("build/benchmarks", verbose=0).cache


def rivals(feature_count):
    """Each rival with its twelve settings."""
    kernel = {"C": [0.1, 1, 10, 100], "gamma": [g / feature_count for g in (0.03, 0.3, 3)]}
    network = {"n_hidden": [5, 15, 40], "alpha": [0.01, 0.1, 1, 10]}
    partitions = OrdinalDecomposition(CalibratedClassifierCV(SVC(), cv=3, ensemble=False))
    return {
        "SVC": (SVC(), kernel),
        "OCF-LNE": (OCFLNE(SVC(), folds=5), {f"estimator__{k}": v for k, v in kernel.items()}),
        "SVORIM": (SVOR(), kernel),
        "Ordered partitions": (
            partitions,
            {f"estimator__estimator__{k}": v for k, v in kernel.items()},
        ),
        "NNOP": (NNOP(max_iter=200, random_state=0), network),
        "NNPOM": (NNPOM(max_iter=200, random_state=0), network),
        "ELMOP": (
            ELMOP(random_state=0),
            {"n_hidden": [3, 5, 8, 10, 15, 20, 30, 40, 50, 70, 100, 150]},
        ),
    }


def partitions(path, moved_share):
    """Yield standardised training and test halves. Only training labels are ever moved."""
    with np.load(path) as archive:
        for index in range(len(archive.files) // 2):
            train, test = archive[f"train_{index}"], archive[f"test_{index}"]
            scale = StandardScaler().fit(train[:, :-1]).transform
            labels = moved(train[:, -1].astype(int), moved_share, np.random.default_rng(index))
            yield scale(train[:, :-1]), labels, scale(test[:, :-1]), test[:, -1]


@cached
def tuned_error(estimator, settings, features, labels, test_features, truth):
    folds = specimen_folds(labels, None, 5 if len(labels) < 300 else 3)
    search = GridSearchCV(clone(estimator), settings, scoring="neg_mean_absolute_error", cv=folds)
    with warnings.catch_warnings(action="ignore"):  # poor settings do not converge
        return np.abs(search.fit(features, labels).predict(test_features) - truth).mean()


def default_figures(features, labels, test_features, truth):
    """The default's mean absolute error, and how often its 95% interval holds the truth."""
    grader = OrdinalGrader().fit(features, labels)
    low, high = grader.predict_interval(test_features).T
    return np.abs(grader.predict(test_features) - truth).mean(), np.mean(
        (low <= truth) & (truth <= high)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds pasture.npz and the others")
    folder = parser.parse_args().folder
    for share in MOVED_SHARES:
        columns = defaultdict(list)
        for name in SETS:
            halves = list(partitions(folder / f"{name}.npz", share))
            for rival, tuning in rivals(halves[0][0].shape[1]).items():
                columns[rival].append(np.mean([tuned_error(*tuning, *each) for each in halves]))
            error, coverage = np.mean([default_figures(*each) for each in halves], axis=0)
            columns["Default"].append(error)
            columns["Default's 95% interval holds"].append(coverage)
        print(f"\nMean absolute error on real data, with {share:.0%} of training labels moved")
        print(f"{'':30}" + "".join(f"{name:>10}" for name in (*SETS, "mean")))
        for method, values in columns.items():
            print(
                f"{method:30}" + "".join(f"{v:10.3f}" for v in (*values, np.mean(values))),
                flush=True,
            )


if __name__ == "__main__":
    main()

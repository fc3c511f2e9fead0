"""The published setting and the default, trained on noisy labels and scored against the truth."""

import time
import warnings

import cv2
import numpy as np
from msgspec.structs import replace
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier

from benchmarks.smoothness.scenes import OPTICS, Scenes, accuracies, moved, sweep_of
from hemlight.simulator.cloth import KINDS
from hemlight.smoothness import make_example
from hemlight.smoothness.grades import GRADES, nearest_grade
from hemlight.smoothness.survey import survey
from hemlight.training.smoothness.folds import specimen_folds
from hemlight.training.smoothness.ordinal import OrdinalGrader
from hemlight.training.smoothness.paper import SVM_SETTINGS, fit_paper
from hemlight.training.smoothness.refine import refine

SPECIMENS = 385
OUTER_FOLDS = 10
# The first of these shares at which the published setting reaches its mark sets the difficulty.
MOVED_SHARES = (0.2, 0.15, 0.1, 0.05)
PUBLISHED_MARK = 0.8
SCATTER = 0.12  # how far a specimen's true score may lie from its grade

SHARP_KINDS = ("creases", "crumple")

CLASSIFIERS = {
    "SVM": (None, SVM_SETTINGS),
    "k-NN": (KNeighborsClassifier(), {"kneighborsclassifier__n_neighbors": [3, 5, 9, 15]}),
    "random forest": (
        RandomForestClassifier(50, random_state=0),
        {"randomforestclassifier__min_samples_leaf": [1, 4]},
    ),
    "network": (
        MLPClassifier((20,), solver="lbfgs", max_iter=150, random_state=0),
        {"mlpclassifier__alpha": [1, 3, 10]},
    ),
}


def co_occurrence_features(picture, levels=64):
    """Haralick's contrast, homogeneity, energy, entropy and correlation, at four distances."""
    grey = np.clip(picture * levels / 2, 0, levels - 1).astype(np.uint8)
    row, column = np.indices((levels, levels))
    features = []
    for gap in (1, 2, 4, 8):
        pairs = [grey[:, gap:], grey[:, :-gap]], [grey[gap:], grey[:-gap]]
        counts = sum(cv2.calcHist(p, [0, 1], None, [levels] * 2, [0, levels] * 2) for p in pairs)
        shares = (counts + counts.T) / (2 * counts.sum())
        contrast = np.sum(shares * (row - column) ** 2)
        variance = np.sum(shares * row**2) - np.sum(shares * row) ** 2
        homogeneity = np.sum(shares / (1 + (row - column) ** 2))
        entropy = -np.sum(shares * np.log(shares + 1e-12))
        features += [contrast, homogeneity, np.sum(shares**2), entropy, 1 - contrast / variance / 2]
    return features


def make_archive(scenes, truth, kinds):
    """Each specimen as an example under two lights and under four, and its co-occurrences."""
    two, four, co_occurrences = [], [], []
    for index, (grade, kind) in enumerate(zip(truth, kinds, strict=True)):
        heights = scenes.heights(grade + scenes.random.uniform(-SCATTER, SCATTER), kind)
        pictures = scenes.pictures(scenes.cloth(heights))
        pair = sweep_of({angle: pictures[angle] for angle in (0, 90)})
        two.append(make_example(str(index), grade, pair))
        four.append(make_example(str(index), grade, sweep_of(pictures)))
        rectified = survey(pair).rectified.pictures
        co_occurrences.append(np.mean([co_occurrence_features(each) for each in rectified], axis=0))
    return two, four, np.array(co_occurrences)


def labelled(examples, ranks):
    return [replace(each, grade=GRADES[rank]) for each, rank in zip(examples, ranks, strict=True)]


def out_of_fold(predict, folds):
    """Gather `predict(train, test)` over the outer folds, in the specimens' order."""
    order = np.argsort(np.concatenate([test for _, test in folds]))
    return np.concatenate([predict(train, test) for train, test in folds])[order]


def published(features, ranks, folds, classifier="SVM"):
    """Columns of grades: the tuned classifier alone, and inside OCF-LNE."""

    def predict(train, test):
        with warnings.catch_warnings(action="ignore"):  # the network stops before it converges
            ensemble = fit_paper(features[train], ranks[train], None, *CLASSIFIERS[classifier])
        alone = ensemble.classes_[ensemble.estimators_[0].predict(features[test])]
        return np.take(GRADES, np.column_stack([alone, ensemble.predict(features[test])]))

    return out_of_fold(predict, folds)


def default(examples, folds):
    """Columns of grades from the exported model: the grade, and its interval's two ends."""

    def predict(train, test):
        model, _ = refine([examples[index] for index in train], OPTICS)
        scores = [model.score(np.array(examples[index].features["relief"])) for index in test]
        margins = np.array([0, -1, 1]) * model.settings.margin
        return [[nearest_grade(score + margin) for margin in margins] for score in scores]

    return out_of_fold(predict, folds)


def run(data, seed):
    scenes = Scenes(data, seed, 1)
    true_ranks = np.arange(SPECIMENS) % len(GRADES)
    truth, kinds = np.take(GRADES, true_ranks), [scenes.pick(KINDS) for _ in true_ranks]
    two, four, co_occurrences = make_archive(scenes, truth.tolist(), kinds)
    masking = np.array([each.features["paper"] for each in two])
    for share in MOVED_SHARES:
        ranks = moved(true_ranks, share, scenes.random)
        folds = specimen_folds(ranks, [each.name for each in two], OUTER_FOLDS)
        accuracy = np.mean(published(masking, ranks, folds)[:, 1] == truth)
        print(f"With {share:.0%} of labels moved, the published setting grades {accuracy:.1%}")
        if accuracy >= PUBLISHED_MARK:
            break
    two, four = labelled(two, ranks), labelled(four, ranks)

    print(f"{SPECIMENS} simulated plain specimens, {share:.0%} of training labels moved")
    print(f"{'':42}{'exact':>9}{'0.5':>9}{'1':>9}{'errors':>8}{'CPU s':>7}")
    table = _Table(truth)
    table.add_default("Default, two lights", default(two, folds))
    table.add_default("Default, four lights", default(four, folds))
    settings = [("MS-SMF", masking, name) for name in CLASSIFIERS]
    for feature_name, features, classifier in [*settings, ("GLCM", co_occurrences, "SVM")]:
        alone, inside = published(features, ranks, folds, classifier).T
        table.add(f"{feature_name}, {classifier} in OCF-LNE", inside)
        table.add(f"{feature_name}, {classifier} alone", alone)

    def default_learner(train, test):
        return OrdinalGrader().fit(masking[train], ranks[train]).predict(masking[test])

    table.add("MS-SMF, the default's learner", np.take(GRADES, out_of_fold(default_learner, folds)))
    listed = [int(each.specimen) for each in refine(four, OPTICS)[1]]
    wrong = np.flatnonzero(ranks != true_ranks)
    found = np.isin(listed, wrong).sum()
    print(f"{len(listed)} labels are listed as suspect: {found} of the {len(wrong)} wrong ones")

    print("If observers marked sharp wrinkles half a grade lower than their slope warrants:")
    true_ranks = np.maximum(true_ranks - np.isin(kinds, SHARP_KINDS), 0)
    ranks = moved(true_ranks, share, scenes.random)
    table = _Table(np.take(GRADES, true_ranks))
    table.add_default("Default, two lights", default(labelled(two, ranks), folds))
    table.add("MS-SMF, SVM in OCF-LNE", published(masking, ranks, folds)[:, 1])


class _Table:
    """Prints rows of accuracies, each with the CPU time since the one before."""

    def __init__(self, truth):
        self._truth, self._clock = truth, time.process_time()

    def add(self, name, grades):
        errors, seconds = np.sum(grades != self._truth), time.process_time() - self._clock
        print(f"{name:42}{accuracies(grades, self._truth)}{errors:8}{seconds:7.0f}", flush=True)
        self._clock += seconds

    def add_default(self, name, columns):
        grades, low, high = columns.T
        self.add(name, grades)
        held = np.mean((low <= self._truth) & (self._truth <= high))
        print(f"    interval holds {held:.1%}, and is {np.mean(high - low):.2f} grades wide")

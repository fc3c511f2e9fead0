"""The sizing paper's real jackets, cut as its authors cut them: segments right, leave-one-out."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from hemlight.arrays import Floats, Ints, Points
from hemlight.garment.encoder import Encoder
from hemlight.garment.landmarks import describe
from hemlight.garment.segments import five_features
from hemlight.garment.types import starter_types
from hemlight.training.garment.real import outline_records
from hemlight.training.garment.starter import pretrained
from hemlight.training.garment.structured_svm import Chain, fit_new_crf

Labeller = Callable[[Floats], Ints]
Learner = Callable[[Sequence[Chain]], Labeller]

PARTS = starter_types()["jacket"].parts
NOISES = (0.05, 0.1, 0.2)


def run(data: Path) -> None:
    records = list(outline_records(data, "jacket"))
    polygons = [np.array(record["outline"], float) for record in records]
    labels = [np.array([PARTS.index(part) for part in record["parts"]]) for record in records]
    five = [five_features(polygon) for polygon in polygons]
    encoder = pretrained().encoder  # which has seen only simulated garments
    learned = [learned_features(polygon, encoder) for polygon in polygons]

    def score(features: Sequence[Floats], learner: Learner, folds: int = len(records)) -> str:
        wrong = errors(list(zip(features, labels, strict=True)), learner, folds)
        return f"{1 - wrong / np.size(labels):.2%} ({wrong} wrong)"

    print(f"  closed loop, learned features: {score(learned, closed_crf)}")
    print(f"  published, five features: CRF {score(five, open_crf)}, SVM {score(five, linear_svm)}")
    print("  in 7 folds:")
    rng = np.random.default_rng(0)
    changed = {
        f"noise {size}": [one + rng.normal(0, size, one.shape) for one in five] for size in NOISES
    }
    for name, features in (changed | {"the angle alone": [one[:, 4:] for one in five]}).items():
        print(
            f"    {name}: CRF {score(features, open_crf, 7)}, SVM {score(features, linear_svm, 7)}"
        )


def learned_features(polygon: Points, encoder: Encoder) -> Floats:
    """The encoder's features at the start and the middle of each segment, and the turn it makes."""
    features = describe(polygon, encoder).features
    steps = (np.roll(polygon, -1, axis=0) - polygon) @ (1, 1j)
    lengths = np.abs(steps) * len(features) / np.abs(steps).sum()

    def at(places: Floats) -> Floats:
        index, rest = np.divmod(places[:, None], 1)
        below, above = (features[(index[:, 0].astype(int) + k) % len(features)] for k in (0, 1))
        return np.asarray(below + rest * (above - below))

    starts = lengths.cumsum() - lengths
    turns = np.angle(steps / np.roll(steps, 1))
    return np.column_stack([at(starts), at(starts + lengths / 2), turns, np.abs(turns)])


def errors(chains: Sequence[Chain], learner: Learner, folds: int) -> int:
    wrong = 0
    for fold in range(folds):
        label = learner([chain for index, chain in enumerate(chains) if index % folds != fold])
        wrong += sum(
            int((label(features) != truth).sum()) for features, truth in chains[fold::folds]
        )
    return wrong


def closed_crf(chains: Sequence[Chain]) -> Labeller:
    """Its one setting is chosen by cross-validation within the training jackets."""
    learners = [
        functools.partial(_crf, closed=True, c=0.1, shrinkage=one) for one in (0.03, 0.3, 3)
    ]
    return min(learners, key=lambda learner: errors(chains, learner, 3))(chains)


def open_crf(chains: Sequence[Chain]) -> Labeller:
    return _crf(chains, closed=False, c=100, epochs=40)


def linear_svm(chains: Sequence[Chain]) -> Labeller:
    """Crammer and Singer's, which is the CRF's own objective without the chain."""
    svm = make_pipeline(PCA(whiten=True), LinearSVC(multi_class="crammer_singer", max_iter=10**6))
    return svm.fit(*map(np.concatenate, zip(*chains, strict=True))).predict


def _crf(chains: Sequence[Chain], **settings: Any) -> Labeller:
    return fit_new_crf(chains, len(PARTS), np.random.default_rng(0), **settings).decode

"""The default grader: ordinal, aware of label noise, and sure of how sure it is."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hemlight.arrays import Floats, Ints
from hemlight.training.smoothness.gaussian_process import Process, fit_process
from hemlight.training.smoothness.thresholds import fit_thresholds

EVEN_BLEND_SAMPLES = 30  # with about this many samples, the data have half a say in the blend


@dataclass(frozen=True)
class Blend:
    """A smooth regressor and a forest, and what they predict for samples that they did not see."""

    process: Process
    forest: Any
    forest_share: float
    held_out: Floats

    def predict(self, features: Floats) -> Floats:
        smooth = self.process.predict(features)
        return np.asarray(smooth + self.forest_share * (self.forest.predict(features) - smooth))


class OrdinalGrader(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A threshold model over a regressor, which corrects its own training labels.

    A Gaussian process and a forest regress the rank. Their leave-one-out predictions show where
    the thresholds lie, how sharp the score is, and how often a label is a step off. Each label is
    then replaced by what is expected of the truth, and the regressors are fitted again.
    It tunes itself, so it needs no search over settings.

    Args:
        scale: Every label of the scale, in order. By default, those that occur in training.
        has_prior: Whether the first feature is a guess at the rank, from 0, to be corrected.
        trees: The size of the forest.
        leaf_sizes: The least samples in a leaf, among which the forest chooses.
        random_state: Seeds the forest.

    Attributes:
        classes_: The scale.
        thresholds_: The cuts, the score's blur and the share of slipped labels.
        held_out_: Each training sample's score, as the other samples predict it.
    """

    def __init__(
        self,
        scale: tuple[float, ...] | None = None,
        has_prior: bool = False,
        trees: int = 150,
        leaf_sizes: tuple[int, ...] = (1, 4, 16),
        random_state: int = 0,
    ) -> None:
        self.scale = scale
        self.has_prior = has_prior
        self.trees = trees
        self.leaf_sizes = leaf_sizes
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:  # noqa: N803
        features, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels) if self.scale is None else np.array(self.scale)
        if len(self.classes_) < 2 or not np.isin(labels, self.classes_).all():
            raise ValueError("the labels must lie on a scale of more than one class")
        ranks = np.searchsorted(self.classes_, labels)
        self.lowest_, self.highest_ = features.min(axis=0), features.max(axis=0)
        self.centre_ = features.mean(axis=0)
        self.spread_ = np.where(self.highest_ > self.lowest_, features.std(axis=0), 1)

        prior, standard = self._prior(features), self._standardised(features)
        self._fit_once(standard, prior, ranks, ranks, self.leaf_sizes)
        chances = self.thresholds_.joint_chances(self.held_out_, ranks)
        corrected = chances @ np.arange(len(self.classes_)) / chances.sum(axis=1)
        self._fit_once(standard, prior, corrected, ranks, (self.blend_.forest.min_samples_leaf,))
        return self

    def predict_rank(self, X: ArrayLike) -> Floats:  # noqa: N803
        """The unrounded position on the scale, where 0 is the first class."""
        return np.asarray(np.interp(self._scores(X), *self.thresholds_.knots()))

    def predict(self, X: ArrayLike) -> NDArray[Any]:  # noqa: N803
        """The median class, which has the least expected absolute error."""
        return self._class_at(self._scores(X))

    def predict_interval(self, X: ArrayLike, coverage: float = 0.95) -> NDArray[Any]:  # noqa: N803
        """The lowest and highest class of an interval about each sample's true class."""
        scores = self._scores(X)
        reach = self.thresholds_.blur * ndtri((1 + coverage) / 2)
        return self._class_at(scores[:, None] + [-reach, reach])

    def _fit_once(
        self, standard: Floats, prior: Floats, targets: Any, ranks: Ints, leaves: tuple[int, ...]
    ) -> None:
        self.blend_ = self._fit_blend(standard, targets - prior, leaves)
        self.held_out_ = prior + self.blend_.held_out
        self.thresholds_ = fit_thresholds(self.held_out_, ranks, len(self.classes_))

    def _fit_blend(self, standard: Floats, targets: Floats, leaves: tuple[int, ...]) -> Blend:
        process = fit_process(standard, targets)
        forests = [
            ExtraTreesRegressor(
                self.trees,
                min_samples_leaf=size,
                max_features=0.5,
                bootstrap=True,
                oob_score=True,
                random_state=self.random_state,
            ).fit(standard, targets)
            for size in leaves
        ]
        forest = max(forests, key=lambda forest: forest.oob_score_)
        gap = forest.oob_prediction_ - process.held_out
        best_share = np.clip(gap @ (targets - process.held_out) / (gap @ gap + 1e-12), 0, 1)
        say = len(targets) / (len(targets) + EVEN_BLEND_SAMPLES)
        share = float(0.5 + say * (best_share - 0.5))
        return Blend(process, forest, share, process.held_out + share * gap)

    def _scores(self, X: ArrayLike) -> Floats:  # noqa: N803
        check_is_fitted(self)
        features = validate_data(self, X, dtype=np.float64, reset=False)
        return self._prior(features) + self.blend_.predict(self._standardised(features))

    def _prior(self, features: Floats) -> Floats:
        return features[:, 0] if self.has_prior else np.zeros(len(features))

    def _standardised(self, features: Floats) -> Floats:
        """Clipped to what training saw, so that a strange sample gets no strange correction."""
        clipped = np.clip(features, self.lowest_, self.highest_)
        return np.asarray((clipped - self.centre_) / self.spread_)

    def _class_at(self, scores: Floats) -> NDArray[Any]:
        return np.asarray(self.classes_[np.searchsorted(self.thresholds_.cuts, scores)])

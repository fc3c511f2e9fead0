"""The ordinal classification framework based on label noise estimation, of Wang and others."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hemlight.arrays import Floats, Ints
from hemlight.training.smoothness.folds import specimen_folds


class OCFLNE(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Five classifiers, trained on differently corrected labels, that vote by their median.

    Cross-validation predicts each training label, and the difference is its estimated noise. One
    member trains on the labels as given. For the labels that look too low, one member moves them
    a step and one drops them; two more do the same for those that look too high.

    Args:
        estimator: Any scikit-learn classifier. The default is an SVM with an RBF kernel.
        folds: How many folds estimate the noise.
        random_state: Seeds the folds, and the classifier if it takes a seed.

    Attributes:
        classes_: The labels, whose sorted order is the order of the scale.
        noise_: For each training sample, the predicted label less the given one, in steps.
        estimators_: The five members, which predict indices into `classes_`.
    """

    def __init__(self, estimator: Any = None, folds: int = 10, random_state: int = 0) -> None:
        self.estimator = estimator
        self.folds = folds
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:  # noqa: N803
        """Fit the ensemble. Samples of one group, such as one specimen, share a fold."""
        features, labels = validate_data(self, X, y, ensure_min_samples=2)
        check_classification_targets(labels)
        self.classes_, ranks = np.unique(labels, return_inverse=True)

        self.noise_ = np.zeros_like(ranks)
        for train, test in specimen_folds(ranks, groups, self.folds, self.random_state):
            member = self._fit_member(features[train], ranks[train])
            self.noise_[test] = member.predict(features[test]) - ranks[test]

        self.estimators_ = [self._fit_member(features, ranks)]
        for step in (1, -1):
            noisy = np.sign(self.noise_) == step
            self.estimators_.append(self._fit_member(features, ranks + step * noisy))
            self.estimators_.append(self._fit_member(features[~noisy], ranks[~noisy]))
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:  # noqa: N803
        check_is_fitted(self)
        features = validate_data(self, X, reset=False)
        votes = np.sort([member.predict(features) for member in self.estimators_], axis=0)
        return np.asarray(self.classes_[votes[len(votes) // 2]])

    def _fit_member(self, features: Floats, ranks: Ints) -> Any:
        if np.ptp(ranks) == 0:  # most classifiers refuse a single class
            return DummyClassifier().fit(features, ranks)
        member = SVC() if self.estimator is None else clone(self.estimator)
        seeds = [name for name in member.get_params() if name.endswith("random_state")]
        return member.set_params(**dict.fromkeys(seeds, self.random_state)).fit(features, ranks)

"""The published setting: a tuned classifier inside OCF-LNE."""

from typing import Any

from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from hemlight.arrays import Floats, Ints
from hemlight.training.smoothness.folds import specimen_folds
from hemlight.training.smoothness.ocf_lne import OCFLNE

INNER_FOLDS = 10
SVM_SETTINGS: dict[str, list[Any]] = {
    "svc__C": [1, 10, 100, 1000],
    "svc__gamma": [0.001, 0.004, 0.016, 0.064],
}


def fit_paper(
    features: Floats,
    ranks: Ints,
    specimens: Ints | None = None,
    classifier: Any = None,
    settings: dict[str, list[Any]] = SVM_SETTINGS,
) -> OCFLNE:
    """Choose among the classifier's `settings` by inner cross-validation, then fit OCF-LNE."""
    scaled = make_pipeline(StandardScaler(), SVC() if classifier is None else classifier)
    folds = specimen_folds(ranks, specimens, INNER_FOLDS)
    best = GridSearchCV(scaled, settings, cv=folds, refit=False).fit(features, ranks).best_params_
    return OCFLNE(scaled.set_params(**best), INNER_FOLDS).fit(features, ranks, specimens)

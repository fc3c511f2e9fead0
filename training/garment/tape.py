"""Learning from tape values: a Lasso for each measure, and an interval from its held-out errors."""

import functools
import math
import warnings
from collections.abc import Callable, Mapping, Sequence

import msgspec
import numpy as np
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path

from hemlight.arrays import Floats
from hemlight.garment.dimensions import Dimensions, distances, on_offer
from hemlight.garment.landmarks import Layout
from hemlight.garment.measures import standard_error
from hemlight.garment.model import Regression, TypeModel

LEVEL, HIDDEN_LEVEL = 0.975, 0.99
"""Above the promised 95%, since the next garments are never quite like the taped ones."""
FEWEST_TAPED = 3
_FOLDS = 10
_PENALTIES = np.geomspace(1, 3e-4, 30)
"""As shares of the smallest penalty that leaves every weight at zero."""
_MIDDLING = 3

Fit = Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]


def fit_to_tape(
    model: TypeModel, layouts: Sequence[Layout], tapes: Sequence[Mapping[str, float]]
) -> TypeModel:
    """Fit each measure that enough of the garments have a tape value for, and keep the others."""
    dimensions = [Dimensions(layout) for layout in layouts]
    regressions = dict(model.regressions)
    for name in dict.fromkeys(name for tape in tapes for name in tape):
        taped = [index for index, tape in enumerate(tapes) if name in tape]
        if len(taped) >= FEWEST_TAPED:
            values_mm = np.array([tapes[index][name] for index in taped])
            rows = [dimensions[index] for index in taped]
            regressions[name] = fit_measure(name, rows, values_mm, published=model.published)
    return msgspec.structs.replace(model, regressions=regressions)


def fit_measure(
    name: str, garments: Sequence[Dimensions], tape_mm: Floats, *, published: bool = False
) -> Regression:
    """The published Lasso predicts all of a measure, and sees only distances between landmarks."""
    geometric = not published and name in garments[0].layout.type.measures
    garment_type = garments[0].layout.type
    offered = distances(garment_type) if published else on_offer(garment_type)
    features = np.array([[garment[feature] for feature in offered] for garment in garments])
    if not published:  # a measure may repeat a distance, and the solver fails on a tie
        distinct = np.sort(np.unique(features.round(6), axis=1, return_index=True)[1])
        offered, features = [offered[index] for index in distinct], features[:, distinct]
    sizes_mm = [garment.layout.root_area for garment in garments]
    drawn = [garment.geometric(name if geometric else None) for garment in garments]
    errors = np.array([standard_error(taped) for taped in drawn])
    targets = tape_mm - np.array([taped.length_mm for taped in drawn])
    # A tape has its own error, so no reading counts for much more than the usual one.
    trust = 1 / (errors**2 + np.median(errors) ** 2 + 1.5**2)

    is_hidden = geometric and garment_type.measures[name].hidden
    fit: Fit = _lasso_path if published or geometric else _path_from_nearest
    if is_hidden and name in offered:
        fit = functools.partial(_path_from_nearest, drawn=offered.index(name))
    if not published:
        trust = _tempered(fit, features, targets, trust)
    folds = np.arange(len(targets)) % _FOLDS
    misses = np.empty((len(_PENALTIES), len(targets)))
    for fold in np.unique(folds):
        held = folds == fold
        weights, intercepts = fit(features[~held], targets[~held], trust[~held])
        misses[:, held] = weights @ features[held].T + intercepts[:, None] - targets[held]
    best = _simplest_as_good(np.abs(misses) * np.sqrt(trust))
    weights, intercepts = fit(features, targets, trust)
    chosen = zip(offered, weights[best].tolist(), strict=True)
    # The penalty was chosen on these same misses, which flatters a fit with many weights.
    flattery = 1 + int(np.count_nonzero(weights[best])) / len(targets)
    return Regression(
        reach=reach_of(misses[best] / errors, HIDDEN_LEVEL if is_hidden else LEVEL) * flattery,
        intercept_mm=float(intercepts[best]),
        weights={feature: weight for feature, weight in chosen if weight},
        geometric=geometric,
        sizes_mm=(min(sizes_mm), max(sizes_mm)),
    )


def _tempered(fit: Fit, features: Floats, targets: Floats, trust: Floats) -> Floats:
    """Huber's weights, so that one misread garment does not shift the measures of all the rest."""
    tempered = trust
    for _ in range(2):
        weights, intercepts = (path[_MIDDLING] for path in fit(features, targets, tempered))
        misses = np.abs(features @ weights + intercepts - targets) * np.sqrt(trust)
        tempered = trust / np.maximum(misses / (2.5 * np.median(misses) + 1e-9), 1) ** 2
    return tempered


def reach_of(scores: Floats, level: float = LEVEL) -> float:
    """A bound on the next score's size: conformal, or Student's where they are too few."""
    sizes, count = np.sort(np.abs(scores)), len(scores)
    rank = math.ceil(level * (count + 1))
    if rank <= count:
        return float(sizes[rank - 1])
    student = stats.t.ppf((1 + level) / 2, count - 1) * np.sqrt(np.mean(sizes**2))
    return float(max(student, sizes[-1]))


def _path_from_nearest(
    features: Floats, targets: Floats, trust: Floats, drawn: int | None = None
) -> tuple[Floats, Floats]:
    """Start from the one length that follows the tape most closely, as if it had been drawn.

    By itself a Lasso spreads its weight over lengths that only happen to agree on a few garments.
    `drawn` is a length that has already been taken from the targets, and may not be the nearest.
    """
    gaps = (targets if drawn is None else targets + features[:, drawn])[:, None] - features
    offsets = np.median(gaps, axis=0)
    nearest = (np.abs(gaps - offsets).mean(axis=0) + 0.02 * np.abs(offsets)).argmin()
    weights, intercepts = _lasso_path(features, gaps[:, nearest], trust)
    weights[:, nearest] += 1
    if drawn is not None:
        weights[:, drawn] -= 1
    return weights, intercepts


def _lasso_path(features: Floats, targets: Floats, trust: Floats) -> tuple[Floats, Floats]:
    """The weights and the intercept at each of `_PENALTIES`."""
    centre, mean = (np.average(values, axis=0, weights=trust) for values in (features, targets))
    spreads, roots = features.std(axis=0) + 1e-9, np.sqrt(trust / trust.mean())
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # like features
        knots, _, path = lars_path(
            (features - centre) / spreads * roots[:, None],
            (targets - mean) * roots,
            method="lasso",
            max_iter=min(len(targets) - 2, 50),
        )
    steps = np.interp(-_PENALTIES * knots[0], -knots, np.arange(len(knots)))
    blend = np.maximum(1 - np.abs(steps[:, None] - np.arange(len(knots))), 0)
    weights = blend @ path.T / spreads
    return weights, mean - weights @ centre


def _simplest_as_good(costs: Floats) -> int:
    """The strongest penalty whose cost is hardly above the best one's, garment for garment."""
    excess = costs - costs[costs.mean(axis=1).argmin()]
    doubt = 0.7 * excess.std(axis=1) / math.sqrt(costs.shape[1] - 1)
    return int(np.argmax(excess.mean(axis=1) <= doubt))

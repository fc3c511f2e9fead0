"""Improving a scale with graded specimens, and finding the grades among them that look wrong."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import norm, theilslopes

from hemlight.arrays import Floats, Ints
from hemlight.errors import HemlightError
from hemlight.smoothness.anchoring import LEAST_SEVERITY_PER_GRADE, common_habits, replica_scale
from hemlight.smoothness.features import Method
from hemlight.smoothness.grades import GRADES, STEP, rank_of
from hemlight.smoothness.model import Example, GradeScale, Settings, SmoothnessModel
from hemlight.smoothness.optics import Optics
from hemlight.training.smoothness.export import export_ocf_lne, export_ordinal
from hemlight.training.smoothness.ordinal import OrdinalGrader
from hemlight.training.smoothness.paper import fit_paper

FEWEST_SPECIMENS = 20
MOST_SPECIMENS = 10_000
MOST_FOR_LINE = 600
TREES, LEAF = 50, 10  # the forest only corrects a score, and must be small enough to push to a box
LEAST_MARGIN = STEP / 2  # any less, and a score could lie outside its own interval
# A grade is suspect if the pictures give it less chance than this, and lie this many steps away.
SUSPECT_CHANCE, SUSPECT_STEPS = 0.15, 0.65


@dataclass(frozen=True)
class Suspect:
    """A specimen to grade again. `doubt` is the chance, from its pictures, of another grade."""

    specimen: str
    given: float
    likely: float
    doubt: float


def refine(
    examples: Sequence[Example], optics: Optics, method: Method = "relief"
) -> tuple[SmoothnessModel, list[Suspect]]:
    """Train on graded specimens, with replicas if there are any. Suspects come worst first."""
    specimens = _one_for_each_name(examples)
    count = sum(not each.is_replica for each in specimens)
    if not FEWEST_SPECIMENS <= count <= MOST_SPECIMENS:
        raise HemlightError(
            f"learning needs from {FEWEST_SPECIMENS} to {MOST_SPECIMENS} graded specimens, "
            f"and there are {count}"
        )
    replicas = [each for each in examples if each.is_replica]
    scale = replica_scale(replicas) if replicas else _fitted_scale(specimens)
    ranks = np.array([round(rank_of(each.grade)) for each in specimens])
    inputs = np.array([scale.grader_inputs(each.features["relief"]) for each in specimens])
    grader = OrdinalGrader(
        tuple(range(len(GRADES))), has_prior=True, trees=TREES, leaf_sizes=(LEAF,)
    )
    grader.fit(inputs, ranks)

    features = np.array([each.features[method] for each in specimens])
    if method == "paper":
        ensemble = fit_paper(features, ranks)
        graph = export_ocf_lne(ensemble, np.take(GRADES, ensemble.classes_))
        margin = STEP * max(1, np.quantile(np.abs(ensemble.noise_), 0.95, method="higher"))
    else:
        graph = export_ordinal(grader, GRADES[0], STEP)
        margin = _margin(grader, count)
    settings = Settings(
        method=method,
        optics=optics,
        habits=common_habits(examples),
        scale=scale,
        margin=round(float(margin), 3),
        familiar=_ranges(features),
    )
    suspects = _suspects(specimens, ranks, grader)
    return SmoothnessModel(settings, graph, tuple(examples)), suspects


def _one_for_each_name(examples: Sequence[Example]) -> list[Example]:
    """Average a specimen's layings, so that one can never vouch for another."""
    layings = defaultdict(list)
    for example in examples:
        layings[example.name].append(example)
    specimens = []
    for name, (first, *others) in layings.items():
        if any(other.grade != first.grade for other in others):
            raise HemlightError(f"{name} has more than one grade: give each specimen its own name")
        features = {
            method: np.mean([each.features[method] for each in layings[name]], axis=0).tolist()
            for method in first.features
        }
        specimens.append(Example(name, first.grade, first.is_replica, features, first.habits))
    return specimens


def _fitted_scale(specimens: Sequence[Example]) -> GradeScale:
    grades, severities = np.array([(each.grade, each.severity) for each in specimens]).T
    if np.ptp(grades) < 2:
        raise HemlightError("without replicas, the specimens must span two whole grades or more")
    chosen = np.random.default_rng(0).permutation(len(grades))[:MOST_FOR_LINE]  # it takes all pairs
    line = theilslopes(severities[chosen], grades[chosen], method="joint")
    if line.high_slope > -LEAST_SEVERITY_PER_GRADE:
        raise HemlightError("the grades do not follow the wrinkles: SA-5 must be the smoothest")
    ends = [GRADES[-1], GRADES[0]]
    return GradeScale([float(line.intercept + line.slope * end) for end in ends], ends)


def _margin(grader: OrdinalGrader, count: int) -> float:
    """Half the 95% interval, in grades, and wider while few specimens stand behind it."""
    blur = grader.thresholds_.blur / min(1, np.diff(grader.thresholds_.cuts).mean())
    return max(LEAST_MARGIN, float(STEP * norm.ppf(0.975) * blur * (1 + 10 / count)))


def _ranges(features: Floats) -> list[tuple[float, float]]:
    slack = 0.15 * np.ptp(features, axis=0) + 1e-3
    bounds = np.round([features.min(axis=0) - slack, features.max(axis=0) + slack], 4)
    return [(low, high) for low, high in bounds.T.tolist()]


def _suspects(specimens: Sequence[Example], ranks: Ints, grader: OrdinalGrader) -> list[Suspect]:
    chances = grader.thresholds_.true_chances(grader.held_out_)[np.arange(len(ranks)), ranks]
    seen = np.interp(grader.held_out_, *grader.thresholds_.knots()).clip(0, len(GRADES) - 1)
    is_suspect = (chances < SUSPECT_CHANCE) & (np.abs(seen - ranks) > SUSPECT_STEPS)
    suspects = [
        Suspect(each.name, each.grade, GRADES[round(rank)], round(1 - float(chance), 2))
        for each, rank, chance, is_listed in zip(specimens, seen, chances, is_suspect, strict=True)
        if is_listed and not each.is_replica
    ]
    return sorted(suspects, key=lambda each: (-abs(each.given - each.likely), -each.doubt))

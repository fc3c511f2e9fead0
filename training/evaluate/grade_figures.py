"""Grades against the observers': the smoothness paper's accuracies, and what a limit would do."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hemlight.smoothness import Grading
from hemlight.smoothness.grades import GRADES

WITHIN_GRADES = (0, 0.5, 1)
LIMITS = (3.0, 3.5, 4.0)


@dataclass(frozen=True)
class Accuracy:
    """Of those that were graded. Shares are from 0 to 1."""

    graded: int
    within: list[float]
    mean_error: float
    bias: float
    covered: float
    confusion: list[list[int]]
    """By the grade that was given, and then by the one that was found."""


@dataclass(frozen=True)
class AtLimit:
    lowest_grade: float
    passes: int
    fails: int
    rechecks: int
    wrong_passes: int
    wrong_fails: int


def grade_errors(results: Mapping[Path, Grading], given: Mapping[Path, float]) -> dict[Path, float]:
    return {key: one.grade - given[key] for key, one in results.items() if one.grade is not None}


def accuracy(results: Mapping[Path, Grading], given: Mapping[Path, float]) -> Accuracy | None:
    graded = [
        (given[key], one.grade, one.low, one.high) for key, one in results.items() if one.grade
    ]
    if not graded:
        return None
    truth, found, low, high = np.array(graded).T
    pairs = Counter(zip(truth.tolist(), found.tolist(), strict=True))
    return Accuracy(
        graded=len(graded),
        within=[float(np.mean(np.abs(found - truth) <= limit)) for limit in WITHIN_GRADES],
        mean_error=float(np.abs(found - truth).mean()),
        bias=float((found - truth).mean()),
        covered=float(np.mean((low <= truth) & (truth <= high))),
        confusion=[[pairs[row, column] for column in GRADES] for row in GRADES],
    )


def at_limit(results: Mapping[Path, Grading], given: Mapping[Path, float], limit: float) -> AtLimit:
    counts = Counter((one.meets(limit), given[key] >= limit) for key, one in results.items())
    passes, fails, rechecks = (counts[it, True] + counts[it, False] for it in (True, False, None))
    return AtLimit(limit, passes, fails, rechecks, counts[True, False], counts[False, True])

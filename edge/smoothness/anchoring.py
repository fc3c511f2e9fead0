"""Tying the scale to a site's own replicas. It needs no training libraries, so a box can do it."""

import itertools
import statistics
from collections.abc import Sequence
from typing import get_args

from hemlight.errors import HemlightError
from hemlight.smoothness.features import Method
from hemlight.smoothness.grades import GRADES, REPLICAS
from hemlight.smoothness.model import Example, GradeScale, Settings, SmoothnessModel
from hemlight.smoothness.optics import Optics
from hemlight.smoothness.survey import Habits, Refusal, survey
from hemlight.smoothness.sweep import Sweep

REPLICA_MARGIN = 0.5  # in grades: replicas show one kind of wrinkle, and cloth has many
LEAST_SEVERITY_PER_GRADE = 0.08


def make_example(
    name: str, grade: float, sweep: Sweep, is_replica: bool = False, usual: Habits | None = None
) -> Example:
    """Measure a replica or a specimen of known grade, refusing pictures that cannot be trusted."""
    if grade not in GRADES:
        raise HemlightError(f"{grade:g} is not one of the grades 1, 1.5, ... 5")
    found = survey(sweep, usual, is_replica=is_replica)
    if isinstance(found, Refusal):
        raise HemlightError(found.reason)
    features = {method: found.features(method).round(5).tolist() for method in get_args(Method)}
    return Example(name, grade, is_replica, features, found.habits)


def anchor(replicas: Sequence[Example], optics: Optics) -> SmoothnessModel:
    """Make a model from one or more layings of each of the six replicas."""
    settings = Settings(
        optics=optics,
        habits=common_habits(replicas),
        scale=replica_scale(replicas),
        margin=REPLICA_MARGIN,
    )
    return SmoothnessModel(settings, examples=tuple(replicas))


def replica_scale(replicas: Sequence[Example]) -> GradeScale:
    grades = sorted({replica.grade for replica in replicas}, reverse=True)
    if missing := [f"SA-{grade:g}" for grade in REPLICAS if grade not in grades]:
        raise HemlightError(f"anchoring needs all six replicas, and lacks {', '.join(missing)}")
    severity = {
        grade: statistics.mean(replica.severity for replica in replicas if replica.grade == grade)
        for grade in grades
    }
    for smooth, rough in itertools.combinations(grades, 2):
        is_flat = severity[rough] - severity[smooth] < LEAST_SEVERITY_PER_GRADE * (smooth - rough)
        # SA-3.5 is flat with sharp creases and SA-3 is rumpled, so they may measure either way.
        if is_flat and smooth - rough >= 1:
            raise HemlightError(
                f"SA-{rough:g} looks no more wrinkled than SA-{smooth:g}: "
                "check that the replicas' folders are named rightly"
            )
    return GradeScale(*_pooled([(severity[grade], grade) for grade in grades]))


def common_habits(examples: Sequence[Example]) -> Habits:
    """What may be expected of later pictures from the rig that took these."""
    return Habits(
        fall_off=max(0.0, statistics.median(each.habits.fall_off or 0 for each in examples)),
        threads_mm_per_px=statistics.median_low(e.habits.threads_mm_per_px for e in examples),
    )


def _pooled(points: list[tuple[float, float]]) -> tuple[list[float], list[float]]:
    """Merge neighbours that are out of order, so that the severities rise."""
    severities: list[float] = []
    grades: list[float] = []
    for severity, grade in points:
        while severities and severity <= severities[-1]:
            severity, grade = (severity + severities.pop()) / 2, (grade + grades.pop()) / 2
        severities.append(severity)
        grades.append(grade)
    return severities, grades

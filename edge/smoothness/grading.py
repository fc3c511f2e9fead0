"""From pictures to a grade with an interval."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import numpy as np

from hemlight.arrays import Image
from hemlight.calibration.flat_field import FlatField
from hemlight.smoothness.anchoring import REPLICA_MARGIN
from hemlight.smoothness.grades import nearest_grade, on_scale
from hemlight.smoothness.model import SmoothnessModel, load_model, starter_model
from hemlight.smoothness.optics import Tone
from hemlight.smoothness.survey import Refusal, Survey, survey
from hemlight.smoothness.sweep import Sweep
from hemlight.smoothness.wrinkle_map import WrinkleMap

# With less cloth or coarser pixels than these, the interval is no narrower than the replicas'.
AMPLE_SIDE_MM = 100
FINE_MM_PER_PX = 1.5


@dataclass(frozen=True, kw_only=True)
class Grading:
    """A specimen's smoothness. The numbers are None exactly when there are `reasons`.

    Attributes:
        grade: One of 1, 1.5, ... 5, where 5 is the smoothest.
        score: The same scale, unrounded.
        low: The lowest grade in a 95% interval.
        high: The highest grade in it.
        provisional: True until the scale has been anchored at the site.
        reasons: Why there is no grade.
        wrinkles: Where the wrinkles are.
    """

    grade: float | None = None
    score: float | None = None
    low: float | None = None
    high: float | None = None
    provisional: bool
    reasons: tuple[str, ...] = ()
    wrinkles: WrinkleMap | None = field(default=None, repr=False, compare=False)

    def meets(self, lowest_grade: float) -> bool | None:
        """Whether the cloth is surely that smooth (True), surely not (False), or in doubt (None).

        A provisional grade is always in doubt.
        """
        if self.low is None or self.high is None or self.provisional:
            return None
        if self.low >= lowest_grade:
            return True
        return False if self.high < lowest_grade else None


def grade(
    pictures: Mapping[float, Image],
    mm_per_px: float,
    *,
    light_elevation: float | None = None,
    model: SmoothnessModel | str | PathLike[str] | None = None,
    mask: Image | None = None,
    lights_off: Image | None = None,
    flat_field: FlatField | None = None,
    tone: Tone | None = None,
    has_seams: bool = True,
) -> Grading:
    """Grade cloth from pictures under raking light.

    Args:
        pictures: 8-bit grey or BGR arrays, by where the light comes from, in degrees anticlockwise
            from the picture's right. Two serve for plain, light cloth, and three or more for any.
        mm_per_px: The pictures' scale.
        light_elevation: In degrees above the table. The default is the model's.
        model: A loaded model or a bundle's path. The default is the starter.
        mask: The size of a picture, and not 0 on the cloth. Without one, a plain mat is found.
        lights_off: A picture with the raking light off, by which room light is subtracted.
        flat_field: How each light spreads.
        tone: The camera's tone curve. The default is the model's.
        has_seams: Whether lone, steep, straight ridges may be seams. They then do not count in the
            grade, but any that could be a packing fold lowers `low`.

    Raises:
        HemlightError: If the arguments cannot be used. Poor pictures give `reasons` instead.
    """
    if not isinstance(model, SmoothnessModel):
        model = starter_model() if model is None else load_model(Path(model))
    sweep = Sweep(mm_per_px, model.settings.optics.changed(light_elevation, tone), mask, flat_field)
    return grade_sweep(sweep.filled(pictures, lights_off), model, has_seams)


def grade_sweep(sweep: Sweep, model: SmoothnessModel, has_seams: bool = True) -> Grading:
    """Grade pictures that were added to a sweep one at a time."""
    return grade_survey(survey(sweep, model.settings.habits, has_seams), sweep, model)


def grade_survey(found: Survey | Refusal, sweep: Sweep, model: SmoothnessModel) -> Grading:
    settings = model.settings
    wrinkles = WrinkleMap(found.relief, settings.scale, sweep.box) if found.relief else None
    if isinstance(found, Refusal):
        return Grading(provisional=settings.provisional, reasons=(found.reason,), wrinkles=wrinkles)

    is_ample = np.count_nonzero(found.relief.graded) >= AMPLE_SIDE_MM**2
    is_familiar = is_ample and sweep.mm_per_px <= FINE_MM_PER_PX
    if model.grader:
        features = found.features(settings.method)
        score, is_familiar = model.score(features), is_familiar and model.is_familiar(features)
    else:
        score = settings.scale.score(found.relief.severity)
    margin = settings.margin if is_familiar else max(settings.margin, REPLICA_MARGIN)
    folded_score = settings.scale.score(found.relief.severity_with_folds)
    doubt = max(0, settings.scale.score(found.relief.severity) - folded_score)
    return Grading(
        grade=nearest_grade(score),
        score=round(on_scale(score), 2),
        low=nearest_grade(score - margin - doubt),
        high=nearest_grade(score + margin),
        provisional=settings.provisional,
        wrinkles=wrinkles,
    )

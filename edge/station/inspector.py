"""One look at one garment: its measures, and its grade where the style asks for one."""

from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Image, Points
from hemlight.errors import HemlightError
from hemlight.garment.reading import measure
from hemlight.garment.records import Measurement
from hemlight.rig.faults import FaultError
from hemlight.rig.rig import GuardError, Rig
from hemlight.smoothness import Grading, Sweep, grade_sweep
from hemlight.spec.ruling import Findings, Grade
from hemlight.spec.style import Style
from hemlight.spec.trial import corrected
from hemlight.station.site import Models, View
from hemlight.station.table import Sight

MOVED = "garment moved during the sweep"
GUARD_OPENED = "guard was opened during the sweep"
OFF_CENTRE = "too little of the garment is under the raking light"
_MOST_CHANGE = 0.01
_LEAST_COVER = 0.4


@dataclass(frozen=True)
class Look:
    findings: Findings
    measurement: Measurement
    grading: Grading | None
    sight: Sight
    """The last sight of the garment."""


@dataclass(frozen=True)
class Inspector:
    rig: Rig
    view: View
    models: Models

    def sweeps(self, style: Style) -> bool:
        return style.lowest_grade is not None and bool(self.rig.light.angles)

    def inspect(self, style: Style, picture: Image, sight: Sight) -> Look:
        measurement = self._measure(style, picture)
        grading, mislaid = None, tuple(measurement.reasons)
        if self.sweeps(style) and not mislaid:
            grading, mislaid = self._grade(self._outline(measurement, sight))
            with self.rig.frame() as frame:
                before, sight = sight, self.view.table.look(frame)
            if sight.change_since(before) > _MOST_CHANGE:
                return Look(Findings(mislaid=(MOVED,)), measurement, None, sight)
        release = style.release_with(self.models.name_for(style))
        measures = corrected(measurement.measures, release.biases if release else {})
        return Look(Findings(measures, _grade_of(grading), mislaid), measurement, grading, sight)

    def sweep(self, mask: Image) -> Sweep:
        sweep = self.view.new_sweep(mask)

        def take(angle: float | None, picture: Image) -> None:
            if angle is None:
                sweep.add_lights_off(picture)
            else:
                sweep.add(angle, picture)

        self.rig.sweep(self.view.window, take)
        return sweep

    def _measure(self, style: Style, picture: Image) -> Measurement:
        if style.is_only_graded:
            return Measurement(style.type, None, [])
        return measure(
            picture,
            style.type,
            calibration=self.view.calibration_for(style),
            model=self.models.garment_for(style),
            empty_table=self.view.empty,
        )

    def _outline(self, measurement: Measurement, sight: Sight) -> Points:
        """As measured or, for cloth that was not, roughly as it shows on the thumbnail."""
        if measurement.parts:
            return np.concatenate(list(measurement.parts.values()))
        solid = cv2.morphologyEx(sight.things, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        zoom = self.view.calibration.image_size[0] / solid.shape[1]
        return np.asarray((max(contours, key=cv2.contourArea)[:, 0] + 0.5) * zoom - 0.5)

    def _grade(self, outline: Points) -> tuple[Grading | None, tuple[str, ...]]:
        area, (rows, columns) = self.view.graded_area(), self.view.window
        corners = np.round(outline - (columns.start, rows.start)).astype(np.int32)
        cloth = cv2.bitwise_and(area, cv2.fillPoly(np.zeros_like(area), [corners], (1,)))
        most_px = min(cv2.countNonZero(area), cv2.contourArea(corners))
        if cv2.countNonZero(cloth) < _LEAST_COVER * most_px:
            return None, (OFF_CENTRE,)
        try:
            grading = grade_sweep(self.sweep(cloth), self.models.smoothness)
        except GuardError:
            return None, (GUARD_OPENED,)
        except FaultError:
            raise
        except HemlightError as error:  # a flat field that no longer fits the lights, say
            raise FaultError("set_up", str(error)) from error
        return grading, grading.reasons


def _grade_of(grading: Grading | None) -> Grade | None:
    if grading is None or grading.grade is None or grading.low is None or grading.high is None:
        return None
    return Grade(grading.grade, grading.low, grading.high, grading.provisional)

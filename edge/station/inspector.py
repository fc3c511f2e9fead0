"""One look at one garment: its measures, and its grade where the style asks for one."""

import importlib.metadata
from dataclasses import dataclass, replace

import cv2
import numpy as np

from hemlight.arrays import Image, Points
from hemlight.garment.reading import measure
from hemlight.garment.records import Measurement
from hemlight.rig.faults import blamed_on
from hemlight.rig.rig import GuardError, Rig
from hemlight.smoothness import Grading, Sweep, grade_sweep
from hemlight.spec.ruling import Findings, Grade
from hemlight.spec.style import Style
from hemlight.spec.trial import corrected
from hemlight.station.entries import Terms
from hemlight.station.models import Models
from hemlight.station.table import Sight
from hemlight.station.view import View

MOVED = "garment moved during the sweep"
GUARD_OPENED = "guard was opened during the sweep"
OFF_CENTRE = "too little of the garment is under the raking light"
_MOST_CHANGE = 0.01
_LEAST_COVER = 0.4
_SOFTWARE = importlib.metadata.version("hemlight")

Lit = dict[float | None, Image]
"""The graded area's pictures, by the light's angle, and with it off under None."""


@dataclass(frozen=True)
class Look:
    findings: Findings
    measurement: Measurement
    grading: Grading | None
    sight: Sight
    """The last sight of the garment."""
    lit: Lit | None = None
    cloth: Image | None = None
    """The part of those pictures that was graded."""


@dataclass(frozen=True)
class Inspector:
    rig: Rig
    view: View
    models: Models

    def sweeps(self, style: Style) -> bool:
        return style.lowest_grade is not None and bool(self.rig.light.angles)

    def terms(self, style: Style, size: str, simulated: bool, update: str) -> Terms:
        model = self.models.name_for(style)
        return Terms(
            style=style.name,
            size=size,
            type=style.type,
            unit=style.chart.unit,
            limits=style.chart.sizes[size],
            advisory=style.advisory,
            waived=tuple(style.chart.waived),
            lowest_grade=style.lowest_grade,
            release=style.release_with(model),
            model=model,
            smoothness_model=self.models.smoothness_name,
            calibration=self.view.name,
            software=_SOFTWARE,
            simulated=simulated,
            update=update,
        )

    def inspect(self, style: Style, picture: Image, sight: Sight) -> Look:
        if not self.sweeps(style):
            return self._measured(style, picture, sight)
        with self.rig.raking():
            look = self._measured(style, picture, sight)
            if look.findings.mislaid:
                return look
            look = self._graded(look)
        with self.rig.frame() as frame:
            after = self.view.table.look(frame)
        if after.change_since(sight) > _MOST_CHANGE:
            return Look(Findings(mislaid=(MOVED,)), look.measurement, None, after)
        return replace(look, sight=after)

    def sweep(self, mask: Image, lit: Lit | None = None) -> Sweep:
        """`lit` is filled with the pictures."""
        sweep = self.view.new_sweep(mask)

        def take(angle: float | None, picture: Image) -> None:
            if angle is None:
                sweep.add_lights_off(picture)
            else:
                sweep.add(angle, picture)
            if lit is not None:
                lit[angle] = picture

        self.rig.sweep(self.view.window, take)
        return sweep

    def measure(self, style: Style, picture: Image) -> Measurement:
        if style.is_only_graded:
            return Measurement(style.type, None, [])
        return measure(
            picture,
            style.type,
            calibration=self.view.calibration_for(style),
            model=self.models.garment_for(style),
            empty_table=self.view.empty,
        )

    def _measured(self, style: Style, picture: Image, sight: Sight) -> Look:
        measurement = self.measure(style, picture)
        release = style.release_with(self.models.name_for(style))
        measures = corrected(measurement, release.biases if release else {})
        findings = Findings(measures, mislaid=tuple(measurement.reasons))
        return Look(findings, measurement, None, sight)

    def _outline(self, measurement: Measurement, sight: Sight) -> Points:
        """As measured or, for cloth that was not, roughly as it shows on the thumbnail."""
        if measurement.parts:
            return np.concatenate(list(measurement.parts.values()))
        solid = cv2.morphologyEx(sight.things, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        zoom = self.view.calibration.image_size[0] / solid.shape[1]
        return np.asarray((max(contours, key=cv2.contourArea)[:, 0] + 0.5) * zoom - 0.5)

    def _graded(self, look: Look) -> Look:
        measures, lit = look.findings.measures, Lit()
        if (cloth := self._cloth(self._outline(look.measurement, look.sight))) is None:
            return replace(look, findings=Findings(measures, mislaid=(OFF_CENTRE,)))
        with blamed_on("set_up"):  # a flat field that no longer fits the lights, say
            try:
                sweep = self.sweep(cloth, lit)
            except GuardError:
                return replace(look, findings=Findings(measures, mislaid=(GUARD_OPENED,)))
        with blamed_on("model"):
            grading = grade_sweep(sweep, self.models.smoothness)
        findings = Findings(measures, _grade_of(grading), grading.reasons)
        return replace(look, findings=findings, grading=grading, lit=lit, cloth=cloth)

    def _cloth(self, outline: Points) -> Image | None:
        """A mask of the graded area, unless too little of the garment lies in it."""
        area, (rows, columns) = self.view.graded_area(), self.view.window
        corners = np.round(outline - (columns.start, rows.start)).astype(np.int32)
        cloth = cv2.bitwise_and(area, cv2.fillPoly(np.zeros_like(area), [corners], (1,)))
        most_px = min(cv2.countNonZero(area), cv2.contourArea(corners))
        return cloth if cv2.countNonZero(cloth) >= _LEAST_COVER * most_px else None


def _grade_of(grading: Grading) -> Grade | None:
    if grading.grade is None or grading.low is None or grading.high is None:
        return None
    return Grade(grading.grade, grading.low, grading.high, grading.provisional)

"""Finding the things on the table, on a thumbnail, and looking again at doubtful ones."""

from typing import NamedTuple

import cv2
import numpy as np

from hemlight.arrays import Image, Ints
from hemlight.errors import HemlightError
from hemlight.garment.background import (
    EmptyTable,
    Survey,
    Thumbnail,
    clothness,
    packed,
    survey_table,
    thumbnail,
)
from hemlight.garment.masks import NEIGHBOURS
from hemlight.garment.outline import Outline, trace_patterned, trace_plain
from hemlight.garment.patterns import find_pattern
from hemlight.garment.prints import close_prints
from hemlight.garment.rims import Rim
from hemlight.garment.shadows import shadows_in
from hemlight.garment.trims import sewn_on, trims_of

MOST_THINGS = 3
SMALLEST_OF_VIEW = 0.004
SMALLEST_OF_LARGEST = 0.15
_MOST_FADING, _LEAST_SHADOW = 0.015, 0.001


def find_outlines(frame: Image, empty_table: EmptyTable | Image | None = None) -> list[Outline]:
    """The largest things in view, the largest first."""
    frame = packed(frame)
    small = thumbnail(frame)
    if empty_table is not None:
        table = empty_table if isinstance(empty_table, EmptyTable) else EmptyTable(empty_table)
        if table.size != frame.shape[:2]:
            raise HemlightError("the picture of the empty table is not the size of the photo")
        table.paint_out(small)
    view = _View(frame, small, survey_table(small))
    chance = clothness(small, view.survey)
    mask = _mask(chance)
    contours, is_cut_up = close_prints(mask, small.picture)
    if is_cut_up and (pattern := find_pattern(frame, small, view.survey, mask)):
        largest = _largest(pattern.contours, pattern.cloth)
        return [trace_patterned(contour, frame, pattern) for contour in largest]
    return view.with_trims(*view.without_shadows(view.traced(contours, chance), chance))


class _View(NamedTuple):
    """Each `chance` is the thumbnail's map of what is cloth, from 0 to 255."""

    frame: Image
    small: Thumbnail
    survey: Survey

    def traced(self, contours: list[Ints], chance: Image) -> list[Outline]:
        largest = _largest(contours, chance)
        return [trace_plain(contour, self.frame, chance, self.small.step) for contour in largest]

    def without_shadows(
        self, outlines: list[Outline], chance: Image
    ) -> tuple[list[Outline], Image]:
        for deep in (False, True):
            if not outlines or outlines[0].fading <= _MOST_FADING:
                break
            likely = _likely(chance)
            shadows = shadows_in(likely, self.small.picture, deep=deep)
            if cv2.countNonZero(shadows) < _LEAST_SHADOW * cv2.countNonZero(likely):
                break
            lit = chance & ~shadows
            again = self._traced_anew(lit)
            # What passes for a deep shadow may be cloth, so it must leave a plainly better edge.
            if not deep or (again and _is_cleaner(again[0], outlines[0])):
                outlines, chance = again, lit
        return outlines, chance

    def with_trims(self, outlines: list[Outline], chance: Image) -> list[Outline]:
        rims, picture = self._rims(outlines), self.small.picture
        if trims := [trim for rim in rims if rim for trim in trims_of(rim, picture, self.survey)]:
            outlines = self._traced_anew(sewn_on(trims, chance))
            rims = self._rims(outlines)
        return [
            one._replace(points=rim.with_piping(), doubt_px=one.doubt_px + rim.doubt())
            if rim
            else one
            for one, rim in zip(outlines, rims, strict=True)
        ]

    def _traced_anew(self, chance: Image) -> list[Outline]:
        return self.traced(close_prints(_mask(chance), self.small.picture)[0], chance)

    def _rims(self, outlines: list[Outline]) -> list[Rim | None]:
        return [Rim.of(one.points, self.frame, self.small, self.survey) for one in outlines]


def _is_cleaner(one: Outline, other: Outline) -> bool:
    own, others = (cv2.arcLength(each.points.astype(np.float32), True) for each in (one, other))
    return one.fading < 0.6 * other.fading and own < 1.05 * others


def _likely(chance: Image) -> Image:
    return cv2.threshold(chance, 127, 255, cv2.THRESH_BINARY)[1]


def _mask(chance: Image) -> Image:
    return cv2.morphologyEx(_likely(chance), cv2.MORPH_OPEN, NEIGHBOURS)


def _largest(contours: list[Ints], picture: Image) -> list[Ints]:
    contours = sorted(contours, key=cv2.contourArea, reverse=True)[:MOST_THINGS]
    areas = [cv2.contourArea(contour) for contour in contours]
    least = max(SMALLEST_OF_VIEW * picture.size, SMALLEST_OF_LARGEST * max(areas, default=0))
    return [contour for contour, area in zip(contours, areas, strict=True) if area >= least]

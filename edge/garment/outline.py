"""The outlines of the things on the table: found on a thumbnail, then refined on the frame."""

from bisect import bisect_left
from typing import NamedTuple

import cv2
import numpy as np

from hemlight.arrays import Image, Ints, Points
from hemlight.errors import HemlightError
from hemlight.garment.background import (
    EmptyTable,
    Thumbnail,
    clothness,
    packed,
    survey_table,
    thumbnail,
)
from hemlight.garment.masks import SQUARE, filled, on_border
from hemlight.garment.patterns import Pattern, find_pattern
from hemlight.garment.prints import close_prints
from hemlight.garment.shadows import shadows_in
from hemlight.garment.trims import trims_of
from hemlight.native.blemishes import bridge_prints, without_strays
from hemlight.native.curves import resample
from hemlight.native.edges import enlarged, find_edges
from hemlight.native.notches import deepen_notches

MOST_THINGS = 3
SMALLEST_OF_VIEW = 0.004
SMALLEST_OF_LARGEST = 0.15
_FAINTEST_STEP, _CLEAR_STEP = 9, 32
_MOST_POINTS, _INWARD_SAMPLES = 900, 14
_MOST_FADING = 0.015


class Outline(NamedTuple):
    points: Points
    """Clockwise, in pixels of the frame."""
    contrast: float
    """The usual step in colour across the edge, in grey levels."""
    seen: float
    """The share of the outline that has an edge under it."""
    fading: float
    """The share where the edge is far weaker than usual."""
    off_table: bool
    """Whether it runs into the border of the frame."""
    blunt: float = 0.0
    """How wide the marks of a pattern in the mat's colour are, for unit area; or 0."""
    is_striped: bool = False
    """Whether those are stripes, one more of which may lie unseen along an edge."""


def find_outlines(frame: Image, empty_table: EmptyTable | Image | None = None) -> list[Outline]:
    """The largest things in view, the largest first."""
    frame = packed(frame)
    small = thumbnail(frame)
    if empty_table is not None:
        table = empty_table if isinstance(empty_table, EmptyTable) else EmptyTable(empty_table)
        if table.size != frame.shape[:2]:
            raise HemlightError("the picture of the empty table is not the size of the photo")
        table.paint_out(small)
    survey = survey_table(small)
    chance = clothness(small, survey)
    mask = _mask(chance)
    contours, is_cut_up = close_prints(mask, small.picture)
    if is_cut_up and (pattern := find_pattern(frame, small, survey, mask)):
        return [
            _patterned(one, frame, pattern) for one in _largest(pattern.contours, pattern.cloth)
        ]
    outlines = [_plain(one, frame, chance, small.step) for one in _largest(contours, chance)]
    for deep in (False, True):
        if not outlines or outlines[0].fading <= _MOST_FADING:
            break
        lit = chance & ~shadows_in(_likely(chance), small.picture, deep=deep)
        again = _traced(lit, frame, small)
        # What passes for a deep shadow may be cloth, so it must leave a plainly better edge.
        if not deep or (again and _is_cleaner(again[0], outlines[0])):
            outlines, chance = again, lit
    if trims := [trim for one in outlines for trim in trims_of(one.points, frame, small, survey)]:
        return _traced(_sewn_on(filled(trims, chance.shape), chance), frame, small)
    return outlines


def _sewn_on(trims: Image, chance: Image) -> Image:
    """The blend of two colours along a seam is like neither, and must be filled in."""
    closed = cv2.morphologyEx(cv2.max(trims, chance), cv2.MORPH_CLOSE, SQUARE, iterations=2)
    return cv2.max(chance, closed & cv2.dilate(trims, SQUARE, iterations=4))


def _traced(chance: Image, frame: Image, small: Thumbnail) -> list[Outline]:
    contours, _ = close_prints(_mask(chance), small.picture)
    return [_plain(one, frame, chance, small.step) for one in _largest(contours, chance)]


def _is_cleaner(one: Outline, other: Outline) -> bool:
    own, others = (cv2.arcLength(each.points.astype(np.float32), True) for each in (one, other))
    return one.fading < 0.6 * other.fading and own < 1.05 * others


def _likely(chance: Image) -> Image:
    return cv2.threshold(chance, 127, 255, cv2.THRESH_BINARY)[1]


def _mask(chance: Image) -> Image:
    return cv2.morphologyEx(_likely(chance), cv2.MORPH_OPEN, SQUARE)


def _largest(contours: list[Ints], picture: Image) -> list[Ints]:
    contours = sorted(contours, key=cv2.contourArea, reverse=True)[:MOST_THINGS]
    areas = [cv2.contourArea(contour) for contour in contours]
    least = max(SMALLEST_OF_VIEW * picture.size, SMALLEST_OF_LARGEST * max(areas, default=0))
    return [contour for contour, area in zip(contours, areas, strict=True) if area >= least]


def _plain(contour: Ints, frame: Image, chance: Image, step: int) -> Outline:
    outline = _refined(contour, frame, chance, step, (3.5, 2.2), _MOST_POINTS)
    return outline._replace(points=deepen_notches(frame, outline.points, step))


def _patterned(contour: Ints, frame: Image, pattern: Pattern) -> Outline:
    step, width = pattern.step, pattern.width
    outline = _refined(contour, frame, pattern.cloth, step, (7, 2), 2 * _MOST_POINTS)
    return outline._replace(
        points=bridge_prints(outline.points, (2 * width + 8) * step, (1.5 * width + 3) * step),
        blunt=width / cv2.contourArea(contour) ** 0.5,
        is_striped=pattern.is_striped,
    )


def _refined(
    contour: Ints, frame: Image, chance: Image, step: int, reach: tuple[float, float], most: int
) -> Outline:
    """`reach` is how far inward and outward the edge is sought, in the contour's pixels."""
    rough, _ = resample(enlarged(contour, step), min(max(len(contour), 64), most))
    inward_px, outward_px = max(reach[0] * step, 7), max(reach[1] * step, 3)
    stride = max(inward_px / _INWARD_SAMPLES, 1)
    points, steps, fainter = find_edges(
        frame, chance, step, rough, stride, round(inward_px / stride), round(outward_px / stride)
    )
    contrast = bisect_left(fainter, len(steps) // 2)
    weak = min(int(0.35 * contrast), _CLEAR_STEP - 1)
    unseen, fading = (fainter.item(level) / len(steps) for level in (_FAINTEST_STEP - 1, weak))
    points = without_strays(points, steps, _FAINTEST_STEP) if unseen < 0.5 else rough
    return Outline(points, contrast, 1 - unseen, fading, on_border(contour, chance.shape))

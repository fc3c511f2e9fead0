"""An outline: a thumbnail's contour, refined on the frame to a fraction of a pixel."""

from bisect import bisect_left
from typing import NamedTuple

import cv2
import numpy as np

from hemlight.arrays import Image, Ints, Points
from hemlight.garment.masks import on_border
from hemlight.garment.patterns import Pattern
from hemlight.garment.segments import root_area
from hemlight.native.blemishes import bridge_prints, without_strays
from hemlight.native.curves import resample
from hemlight.native.edges import enlarged, find_edges
from hemlight.native.notches import deepen_notches

_FAINTEST_STEP, _CLEAR_STEP = 9, 32
_MOST_POINTS, _INWARD_SAMPLES = 900, 14
_LONGEST_UNSEEN, _FINE_PIXEL = 0.11, 0.004
"""As shares of the square root of the area."""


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
    doubt_px: float = 0.0
    """By how much a length may be out, for want of one plain edge."""
    blunt: float = 0.0
    """How wide the marks of a pattern in the mat's colour are, for unit area; or 0."""
    is_striped: bool = False
    """Whether those are stripes, one more of which may lie unseen along an edge."""

    def slack(self) -> float:
        """By how much the outline itself may put a length out, for unit area."""
        pixel = 1 / root_area(self.points)
        coarse = 2 * max(pixel - _FINE_PIXEL, 0)
        return self.doubt_px * pixel + coarse + self.blunt * self.is_striped


def trace_plain(contour: Ints, frame: Image, chance: Image, step: int) -> Outline:
    outline = _refined(contour, frame, chance, step, (3.5, 2.2), _MOST_POINTS)
    return outline._replace(
        points=deepen_notches(frame, outline.points, step), doubt_px=_unseen(outline)
    )


def _unseen(outline: Outline) -> float:
    """A chord spans each stretch that has no edge, and cloth may lie beyond a long one."""
    if outline.seen > 0.985:
        return 0.0
    longest = np.hypot(*(outline.points - np.roll(outline.points, 1, axis=0)).T).max()
    return 3 * max(float(longest) - _LONGEST_UNSEEN * root_area(outline.points), 0)


def trace_patterned(contour: Ints, frame: Image, pattern: Pattern) -> Outline:
    step, width = pattern.step, pattern.width
    outline = _refined(contour, frame, pattern.cloth, step, (7, 2), 2 * _MOST_POINTS)
    return outline._replace(
        points=bridge_prints(outline.points, (1.45 * width + 6) * step, (1.5 * width + 3) * step),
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

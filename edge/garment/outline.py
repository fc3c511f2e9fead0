"""The outlines of the things on the table: found on a thumbnail, then refined on the frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Image, Ints, Points
from hemlight.errors import HemlightError
from hemlight.garment.background import EmptyTable, clothness, thumbnail
from hemlight.garment.prints import close_prints, on_border
from hemlight.garment.shadows import shadows_in
from hemlight.native.blemishes import without_strays
from hemlight.native.curves import resample
from hemlight.native.edges import find_edges
from hemlight.native.notches import deepen_notches

MOST_THINGS = 3
SMALLEST_OF_VIEW = 0.004
SMALLEST_OF_LARGEST = 0.15
_FAINTEST_STEP, _CLEAR_STEP = 9, 32
_MOST_POINTS = 1200
_MOST_FADING = 0.015
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Outline:
    points: Points
    """Clockwise, in pixels of the frame."""
    contrast: float
    """The usual step in colour across the edge, in grey levels."""
    seen: float
    """The share of the outline that has an edge under it."""
    fading: float
    """The share where the edge is far weaker than usual."""
    stripe: float
    """The width of its stripes in the mat's colour, as a share of the root of its area, or 0."""
    off_table: bool
    """Whether it runs into the border of the frame."""


def find_outlines(frame: Image, empty_table: EmptyTable | Image | None = None) -> list[Outline]:
    """The largest things in view, the largest first."""
    picture = thumbnail(frame)
    if empty_table is not None:
        table = empty_table if isinstance(empty_table, EmptyTable) else EmptyTable(empty_table)
        if table.size != frame.shape[:2]:
            raise HemlightError("the picture of the empty table is not the size of the photo")
        picture = table.without_fixtures(picture)
    chance = clothness(picture)
    outlines = _outlines(frame, picture, chance)
    if outlines and outlines[0].fading > _MOST_FADING:
        return _outlines(frame, picture, chance & ~shadows_in(_mask(chance), picture))
    return outlines


def _mask(chance: Image) -> Image:
    return cv2.threshold(chance, 127, 255, cv2.THRESH_BINARY)[1]


def _outlines(frame: Image, picture: Image, chance: Image) -> list[Outline]:
    mask = cv2.morphologyEx(_mask(chance), cv2.MORPH_OPEN, _SQUARE)
    contours, stripe = close_prints(mask, picture)
    contours = sorted(contours, key=cv2.contourArea, reverse=True)[:MOST_THINGS]
    areas = [cv2.contourArea(contour) for contour in contours]
    least = max(SMALLEST_OF_VIEW * mask.size, SMALLEST_OF_LARGEST * max(areas, default=0))
    large = (contour for contour, area in zip(contours, areas, strict=True) if area >= least)
    frame = frame.reshape(*frame.shape[:2], -1)
    return [_refined(contour, frame, chance, stripe) for contour in large]


def _refined(contour: Ints, frame: Image, chance: Image, stripe: float) -> Outline:
    down, across = frame.shape[0] / chance.shape[0], frame.shape[1] / chance.shape[1]
    step = (down + across) / 2
    stride = max(step / 4, 0.7)
    enlarge = np.array([[across, 0, across / 2 - 0.5], [0, down, down / 2 - 0.5]])
    smooth = cv2.transform(cv2.blur(contour[::-1].astype(float), (1, 3)), enlarge)
    rough, _ = resample(smooth[:, 0], min(max(len(contour), 64), _MOST_POINTS))
    points, steps = find_edges(
        frame, chance, rough, stride, round(3.5 * step / stride), round(2.2 * step / stride)
    )
    ranked = np.sort(steps)
    contrast = float(ranked[len(steps) // 2])
    weak = min(0.35 * contrast, _CLEAR_STEP)
    unseen, fading = (ranked.searchsorted((_FAINTEST_STEP, weak)) / len(steps)).tolist()
    points = without_strays(points[steps >= _FAINTEST_STEP]) if unseen < 0.5 else rough
    return Outline(
        points=deepen_notches(frame, points, step),
        contrast=contrast,
        seen=1 - unseen,
        fading=fading,
        stripe=stripe / cv2.contourArea(contour) ** 0.5,
        off_table=on_border(contour, chance.shape),
    )

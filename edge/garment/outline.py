"""The outlines of the things on the table: found on a thumbnail, then refined on the frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Image, Ints, Points
from hemlight.garment.background import clothness, thumbnail
from hemlight.garment.notches import deepen_notches
from hemlight.garment.prints import close_prints, on_border
from hemlight.garment.shadows import fades, shadows_in
from hemlight.native.curves import resample
from hemlight.native.edges import find_edges

MIN_SIDE_PX = 64
MOST_THINGS = 3
SMALLEST_OF_VIEW = 0.004
SMALLEST_OF_LARGEST = 0.15
_FAINTEST_STEP = 9


@dataclass(frozen=True)
class Outline:
    points: Points
    """Clockwise, in pixels of the frame."""
    contrast: float
    """The usual step in colour across the edge, in grey levels."""
    seen: float
    """The share of the outline that has an edge under it."""
    off_table: bool
    """Whether it runs into the border of the frame."""


@dataclass(frozen=True)
class Silhouettes:
    """The largest things in view, roughly, the largest first."""

    frame: Image
    clothness: Image
    contours: list[Points]
    """Clockwise, in pixels of the thumbnail."""

    def refine(self, contour: Points) -> Outline:
        rows, columns = self.clothness.shape
        zoom = np.array(self.frame.shape[1::-1]) / (columns, rows)
        step = float(zoom.mean())
        stride = max(step / 4, 0.7)
        wrapped = np.concatenate([contour[-2:], contour, contour[:2]])
        smooth = np.asarray(cv2.blur(wrapped, (1, 3))[2:-2], float)
        rough, _ = resample((smooth + 0.5) * zoom - 0.5, min(max(len(contour), 64), 1200))
        points, steps = find_edges(
            self.frame.reshape(*self.frame.shape[:2], -1),
            self.clothness,
            rough,
            stride,
            inward=round(3.5 * step / stride),
            outward=round(2.2 * step / stride),
        )
        seen = steps > _FAINTEST_STEP
        points = _without_strays(points[seen]) if seen.mean() > 0.5 else rough
        return Outline(
            points=deepen_notches(points, self.frame, step),
            contrast=float(np.partition(steps, len(steps) // 2)[len(steps) // 2]),
            seen=float(seen.mean()),
            off_table=on_border(contour, self.clothness.shape),
        )


def find_silhouettes(frame: Image, empty_table: Image | None = None) -> Silhouettes:
    picture = thumbnail(frame)
    chance = clothness(picture, None if empty_table is None else thumbnail(empty_table))
    contours = _largest(chance, picture)
    if fades(contours[:1], picture):
        chance &= ~shadows_in(_mask(chance), picture)
        contours = _largest(chance, picture)
    return Silhouettes(frame, chance, [contour[::-1, 0].astype(float) for contour in contours])


def _mask(chance: Image) -> Image:
    return cv2.threshold(chance, 127, 255, cv2.THRESH_BINARY)[1]


def _largest(chance: Image, picture: Image) -> list[Ints]:
    mask = cv2.morphologyEx(_mask(chance), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    contours = sorted(close_prints(mask, picture), key=cv2.contourArea, reverse=True)[:MOST_THINGS]
    areas = [cv2.contourArea(contour) for contour in contours]
    least = max(SMALLEST_OF_VIEW * mask.size, SMALLEST_OF_LARGEST * max(areas, default=0))
    return [contour for contour, area in zip(contours, areas, strict=True) if area >= least]


def _without_strays(points: Points) -> Points:
    """Drop single points that caught on a print, a thread or a shadow."""
    x = np.concatenate([points[-4:], points, points[:4]]).view(complex)[:, 0]
    chords = x[6:-2] - x[2:-6]
    aside = ((x[4:-4] - x[2:-6]) * chords.conj()).imag / (np.abs(chords) + 1e-9)
    turns = (x[8:] - x[6:-2]) * (x[2:-6] - x[:-8]).conj()
    straight = turns.real > np.abs(turns.imag)
    apart = np.abs(aside)
    usual = np.partition(apart, len(apart) // 2)[len(apart) // 2]
    peak = (apart >= np.roll(apart, 2)) & (apart >= np.roll(apart, -2))
    return np.ascontiguousarray(points[~(straight & peak & (apart > 5 * usual + 0.7))])

"""The silhouette of cloth that has stripes, checks or spots in the mat's colour all over it.

Such cloth teaches the colour tables that the mat is cloth, and its marks may be finer than a
thumbnail. So it is looked at again, more closely, for what is plainly unlike the mat.
"""

from typing import NamedTuple

import cv2
import numpy as np

from hemlight.arrays import Image, Ints
from hemlight.garment.background import GROUND_SQUARE, Survey, Thumbnail
from hemlight.garment.masks import (
    NEIGHBOURS,
    closed_by_disc,
    filled,
    pieces_and_holes,
    quantile,
    without_dents,
)
from hemlight.garment.prints import WIDEST_STRIPE
from hemlight.garment.shadows import shadows_in
from hemlight.native.colours import oddness
from hemlight.native.thumbnails import shrink

_MARGIN = 16
_FEWEST_SPOTS = 12
_DEEPEST_MARK = 2.5
"""In widths. A deeper dent is a gap between two limbs."""
_NARROWEST_PANEL = 7
"""In the thumbnail's pixels."""


class Pattern(NamedTuple):
    contours: list[Ints]
    cloth: Image
    """A mask of what is not in the mat's colour, with a pixel for each `step` of the frame's."""
    step: int
    width: float
    """Of the marks, in the mask's pixels."""
    is_striped: bool


def find_pattern(frame: Image, small: Thumbnail, survey: Survey, mask: Image) -> Pattern | None:
    """The silhouettes, if the largest has such marks all over it. `mask` is the thumbnail's."""
    close_up = _CloseUp(frame, small, mask)
    cloth = close_up.cloth(survey)
    pieces, holes = pieces_and_holes(cloth)
    widest = WIDEST_STRIPE * float(np.hypot(*close_up.shape))
    if not pieces or not (width := _width_of_marks(cloth, pieces, len(holes), widest)):
        return None
    radius = 0.55 * width + 1
    contours = pieces_and_holes(closed_by_disc(cloth, radius))[0]
    whole = filled([max(contours, key=cv2.contourArea)], cloth.shape)
    is_striped = max(map(cv2.contourArea, pieces)) < 0.88 * cv2.countNonZero(whole)
    if not is_striped and len(holes) < _FEWEST_SPOTS:
        return None
    if not _is_all_over(cloth, close_up.seen, whole, width * is_striped):
        return None
    if not is_striped:
        pieces = pieces_and_holes(cv2.morphologyEx(cloth, cv2.MORPH_OPEN, NEIGHBOURS))[0]
        contours = [without_dents(piece, radius, _DEEPEST_MARK * width) for piece in pieces]
    everywhere = np.zeros(close_up.shape, np.uint8)
    everywhere[close_up.box] = cloth
    contours = [contour + close_up.corner for contour in contours]
    return Pattern(contours, everywhere, close_up.step, width, is_striped)


class _CloseUp:
    """The part of the frame that holds the things in view, at twice the thumbnail's size."""

    def __init__(self, frame: Image, small: Thumbnail, mask: Image) -> None:
        self._small, self._mask = small, mask
        self.step = max(small.step // 2, 1)
        self._zoom = small.step / self.step
        left, top, across, down = (round(self._zoom * side) for side in cv2.boundingRect(mask))
        left, top = max(left - _MARGIN, 0), max(top - _MARGIN, 0)
        self.corner = np.array([left, top], np.int32)
        self.box = np.s_[top : top + down + 2 * _MARGIN, left : left + across + 2 * _MARGIN]
        picture = shrink(frame, self.step)[0]
        self.shape, self._picture = picture.shape[:2], picture[self.box].copy()
        self.seen = self._flags(mask)
        """What the thumbnail took for cloth."""

    def cloth(self, survey: Survey) -> Image:
        ground = cv2.convertScaleAbs(survey.ground)
        odd = oddness(self._picture, self._enlarged(ground, GROUND_SQUARE * self._zoom), 0.7)
        usual = quantile(odd, self.seen, 0.55)
        near = self._flags(cv2.dilate(self._mask, NEIGHBOURS, iterations=12))
        plain = near * (odd > usual // 2)
        # A band or a panel may be far fainter than the rest of the cloth.
        square = np.ones((int(_NARROWEST_PANEL * self._zoom) | 1,) * 2, np.uint8)
        panels = cv2.morphologyEx(cv2.subtract(self.seen, plain), cv2.MORPH_OPEN, square)
        if not panels.any():
            return plain
        shadows = self._flags(shadows_in(self._mask, self._small.picture))
        panels = cv2.morphologyEx(cv2.subtract(panels, shadows), cv2.MORPH_OPEN, square)
        return cv2.bitwise_or(plain, cv2.bitwise_and(cv2.dilate(panels, square), self.seen))

    def _flags(self, mask: Image) -> Image:
        return cv2.threshold(self._enlarged(mask, self._zoom), 127, 255, cv2.THRESH_BINARY)[1]

    def _enlarged(self, coarse: Image, times: float) -> Image:
        stretch = np.column_stack([times * np.eye(2), (times - 1) / 2 - self.corner])
        size = self._picture.shape[1::-1]
        return cv2.warpAffine(coarse, stretch, size, borderMode=cv2.BORDER_REPLICATE)


def _width_of_marks(cloth: Image, pieces: list[Ints], holes: int, widest: float) -> float:
    """The gap between two legs looks like one more mark, so the enclosed ones count for most."""
    to_cloth = cv2.distanceTransform(~cloth, cv2.DIST_L2, 5)
    middles = cv2.dilate(to_cloth, NEIGHBOURS) < to_cloth + 0.3
    middles &= (cloth == 0) & (to_cloth < widest / 2)
    radii, enclosed = to_cloth[middles], to_cloth[middles & (filled(pieces, cloth.shape) > 0)]
    if len(radii) <= 20:
        return 0.0
    if holes >= 5 and len(enclosed) > 0.1 * len(radii):
        return 2 * float(max(np.quantile(enclosed, 0.9), np.quantile(radii, 0.35)))
    return 2 * float(np.quantile(radii, 0.6))


def _is_all_over(cloth: Image, seen: Image, whole: Image, stripe: float) -> bool:
    """Whether the marks are a pattern, and not a print on the chest or specks on a rough table."""
    marks = cv2.subtract(cv2.erode(whole, NEIGHBOURS), cloth)
    area, marked, agreed = map(cv2.countNonZero, (whole, marks, cv2.subtract(marks, seen)))
    if not (0.15 if stripe else 0.025) < marked / area < 0.55 or agreed < marked / 4:
        return False
    reach = int(0.1 * area**0.5 + 2 * stripe if stripe else 0.2 * area**0.5)
    marks = cv2.morphologyEx(marks, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    near = cv2.dilate(marks, np.ones((reach, reach), np.uint8))
    return cv2.countNonZero(cv2.bitwise_and(near, whole)) > 0.8 * area

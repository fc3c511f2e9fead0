"""Telling cloth from the table, on a thumbnail of the frame.

The table's colour is learned as a smooth field, so that uneven light and broad shadows divide
out. What is left is judged by colour, from the picture's own samples of table and of cloth.
"""

from typing import NamedTuple

import cv2
import numpy as np

from hemlight.arrays import Floats, Image
from hemlight.errors import HemlightError
from hemlight.garment.masks import NEIGHBOURS
from hemlight.native.bare import find_bare, table_colours
from hemlight.native.colours import classify, find_odd, sample
from hemlight.native.thumbnails import paint_out, shrink

LEAST_SIDE_PX, MOST_ASPECT = 64, 20
THUMBNAIL_PIXELS = 130_000
GROUND_SQUARE = 8
"""A thumbnail's pixels along each side of a square that has one colour of the table."""
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_PAIR = np.ones((1, 2), np.uint8)
_FAR_NEIGHBOURS = np.ones((5, 5), np.uint8)


class Thumbnail(NamedTuple):
    picture: Image
    """Blue, green, red and a zero."""
    cells: Image
    """The mean of each 4 x 4 of its pixels, the unit in which the table is surveyed."""
    step: int
    """The frame's pixels along each side of one of its own."""


class Survey(NamedTuple):
    """What a thumbnail shows of the table."""

    mat: Floats
    """Its usual colour."""
    bare: Image
    """Which of the cells nothing covers."""
    ground: Floats
    """Its colour in each square of four cells, under the garment too."""


class EmptyTable:
    """A picture of the table with no garment, studied once for all the frames that follow."""

    def __init__(self, frame: Image) -> None:
        check_picture(frame)
        self.size = frame.shape[:2]
        small = thumbnail(packed(frame))
        self._picture, field = small.picture, survey_table(small).ground.astype(np.uint8)
        field[..., 3] = 0
        self._plain = cv2.resize(field, self._picture.shape[1::-1])
        marked = (cv2.absdiff(self._picture, self._plain).max(axis=2) > 14).view(np.uint8)
        self._fixtures = np.flatnonzero(cv2.morphologyEx(marked, cv2.MORPH_OPEN, _PAIR))

    def paint_out(self, small: Thumbnail) -> None:
        """Paint out of a thumbnail what the empty table has too: markers, stains, a keyboard."""
        # A shadow or a change of light may fall on a fixture too, so allow it some latitude.
        if len(self._fixtures):
            paint_out(small.picture, small.cells, self._picture, self._plain, self._fixtures, 28)


def check_picture(picture: Image) -> None:
    is_array = isinstance(picture, np.ndarray) and picture.dtype == np.uint8
    if not is_array or picture.ndim < 2 or picture.shape[2:] not in ((), (3,)):
        raise HemlightError("a picture must be an 8-bit array, grey or BGR")
    if min(picture.shape[:2]) < max(LEAST_SIDE_PX, max(picture.shape[:2]) / MOST_ASPECT):
        raise HemlightError(
            f"a picture must be at least {LEAST_SIDE_PX} pixels on each side, "
            f"and at most {MOST_ASPECT} times as long as it is wide"
        )


def packed(frame: Image) -> Image:
    """As the kernels read it: with a third axis, and each row's pixels side by side in memory."""
    frame = frame if frame.ndim == 3 else frame[..., None]
    return frame if frame[0].flags.c_contiguous else np.ascontiguousarray(frame)


def thumbnail(frame: Image) -> Thumbnail:
    """A small copy of a packed frame, made without reading most of it."""
    step = max(1, round((frame.shape[0] * frame.shape[1] / THUMBNAIL_PIXELS) ** 0.5))
    return Thumbnail(*shrink(frame, step), step)


def survey_table(small: Thumbnail) -> Survey:
    mat, bare = find_bare(small.cells)
    return Survey(mat, bare, table_colours(small.cells, bare))


def grain_of(small: Thumbnail, survey: Survey) -> float:
    """How far planks, weave or creases take the table from its colour, in grey levels."""
    each = slice(GROUND_SQUARE // 2, None, GROUND_SQUARE)
    middles = small.picture[each, each].astype(np.float32)
    apart = cv2.transform(cv2.absdiff(middles, survey.ground), np.array([[1, 1, 1, 0]]) / 3)
    border = np.sort(np.concatenate([apart[:2], apart[-2:], apart[:, :2], apart[:, -2:]], None))
    return 3.5 * float(border[int(0.7 * len(border))])


def clothness(small: Thumbnail, survey: Survey) -> Image:
    """For each pixel of a thumbnail, the chance that it is not the table, from 0 to 255."""
    mat, bare, ground = survey
    samples = sample(small.picture, ground, mat)
    odd, tint_spread = find_odd(samples, bare, mat)
    core = cv2.erode(cv2.erode(cv2.dilate(odd, _CROSS), _CROSS), NEIGHBOURS)
    cloth, table = core & odd, (cv2.dilate(core, _FAR_NEIGHBOURS) & odd) ^ 1
    clear = cv2.erode(bare, NEIGHBOURS)
    chance = classify(small.picture, ground, mat, samples, cloth, table, clear, tint_spread)
    return cv2.blur(chance, (3, 3))

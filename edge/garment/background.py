"""Telling cloth from the table, on a thumbnail of the frame.

The table's colour is learned as a smooth field, so that uneven light and broad shadows divide
out. What is left is judged by colour, from the picture's own samples of table and of cloth.
"""

import cv2
import numpy as np

from hemlight.arrays import Floats, Image
from hemlight.errors import HemlightError
from hemlight.native.bare import find_bare
from hemlight.native.colours import classify, encode, find_odd

LEAST_SIDE_PX, MOST_ASPECT = 64, 20
THUMBNAIL_PIXELS = 130_000
_CELL = 4
"""Thumbnail pixels along each side of a cell, the unit in which the table is surveyed."""
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_PAIR = np.ones((1, 2), np.uint8)
_SQUARE = np.ones((3, 3), np.uint8)


class EmptyTable:
    """A picture of the table with no garment, studied once for all the frames that follow."""

    def __init__(self, frame: Image) -> None:
        check_picture(frame)
        self.size = frame.shape[:2]
        self._picture = thumbnail(frame)
        field = _survey(self._picture)[2].astype(np.uint8)
        self._plain = cv2.resize(field, self._picture.shape[1::-1])
        marked = cv2.morphologyEx(_differs(self._picture, self._plain, 14), cv2.MORPH_OPEN, _PAIR)
        self._fixtures = cv2.dilate(marked, _SQUARE) if marked.any() else None

    def without_fixtures(self, picture: Image) -> Image:
        """Paint out of a thumbnail what the empty table has too: markers, stains, a keyboard."""
        if self._fixtures is None:
            return picture
        # A shadow or a change of light may fall on a fixture too, so allow it some latitude.
        unchanged = cv2.morphologyEx(~_differs(picture, self._picture, 28), cv2.MORPH_OPEN, _SQUARE)
        return cv2.copyTo(self._plain, cv2.bitwise_and(self._fixtures, unchanged), picture.copy())


def check_picture(picture: Image) -> None:
    is_array = isinstance(picture, np.ndarray) and picture.dtype == np.uint8
    if not is_array or picture.ndim < 2 or picture.shape[2:] not in ((), (3,)):
        raise HemlightError("a picture must be an 8-bit array, grey or BGR")
    if min(picture.shape[:2]) < max(LEAST_SIDE_PX, max(picture.shape[:2]) / MOST_ASPECT):
        raise HemlightError(
            f"a picture must be at least {LEAST_SIDE_PX} pixels on each side, "
            f"and at most {MOST_ASPECT} times as long as it is wide"
        )


def thumbnail(frame: Image) -> Image:
    """A small BGR copy, made without reading most of the frame."""
    height, width = frame.shape[:2]
    step = max(1, round((height * width / THUMBNAIL_PIXELS) ** 0.5))
    rows = frame[step // 2 :: step] if step > 2 and not height % step else frame
    small = cv2.resize(rows, (width // step, height // step))
    return small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)


def clothness(picture: Image) -> Image:
    """For each pixel of a thumbnail, the chance that it is not the table, from 0 to 255."""
    mat, bare, field = _survey(picture)
    codes = encode(picture, field, mat)
    rows, columns = bare.shape
    samples = codes[_CELL // 2 :: _CELL, _CELL // 2 :: _CELL][:rows, :columns]
    odd, tint_spread = find_odd(samples, bare, mat)
    core = cv2.erode(cv2.morphologyEx(odd, cv2.MORPH_CLOSE, _CROSS), _SQUARE)
    table = 1 - (cv2.dilate(core, _SQUARE, iterations=2) & odd)
    return cv2.blur(classify(codes, samples, core & odd, table, mat, tint_spread), (3, 3))


def _survey(picture: Image) -> tuple[Floats, Image, Floats]:
    """The mat's colour, which cells are bare, and the table's colour all over."""
    rows, columns = (side // _CELL for side in picture.shape[:2])
    whole = picture[: rows * _CELL, : columns * _CELL]
    # Two halvings average each cell, and are far quicker than one quartering.
    cells = cv2.resize(cv2.resize(whole, (2 * columns, 2 * rows)), (columns, rows))
    slopes = cv2.morphologyEx(cv2.cvtColor(cells, cv2.COLOR_BGR2GRAY), cv2.MORPH_GRADIENT, _CROSS)
    mat, bare = find_bare(cells, slopes)
    return mat, bare, _field(cells, bare)


def _field(cells: Image, bare: Image) -> Floats:
    """The table's colour in each square of four cells, carried in under the garment."""
    rows, columns = bare.shape
    weighted = cv2.copyTo(cv2.cvtColor(cells, cv2.COLOR_BGR2BGRA), bare)
    sums = cv2.resize(weighted.astype(np.float32), (columns // 2, rows // 2))
    near = cv2.blur(sums, (3, 3))
    middle = cv2.blur(near, (13, 13))
    far = cv2.resize(cv2.blur(cv2.resize(middle, (6, 6)), (5, 5)), near.shape[1::-1])
    sums = cv2.addWeighted(cv2.scaleAdd(middle, 0.02, near), 1, far, 1e-4, 1e-20)
    weights = cv2.cvtColor(cv2.extractChannel(sums, 3), cv2.COLOR_GRAY2BGR)
    return np.asarray(cv2.divide(cv2.cvtColor(sums, cv2.COLOR_BGRA2BGR), weights, scale=255))


def _differs(one: Image, other: Image, levels: int) -> Image:
    return cv2.bitwise_not(
        cv2.inRange(cv2.absdiff(one, other), (0, 0, 0), (levels, levels, levels))
    )

"""The calibration board: a chessboard, with or without ChArUco markers in its white squares."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Floats, Image, Points
from hemlight.errors import HemlightError

SQUARES = (10, 7)
DICTIONARY = "4X4_250"
MIN_SQUARES, MAX_SQUARES = 4, 40
RULE_ERROR_MM = 0.25
MARKER_IDS = range(246, 250)
"""Of the markers that are fixed to the table, from the far end of the board's dictionary."""
MARKER_MM = 40

_MARKER_SHARE = 0.6
_MAX_PRINT_STRETCH = 1.05


@dataclass(frozen=True)
class Board:
    """A board as it came out of the printer. Its origin is its middle; its z points to its back."""

    squares: tuple[int, int]
    """Columns and rows."""
    size_mm: tuple[float, float]
    """The width and height of the whole pattern. A printer scales the two differently."""
    dictionary: str | None = None
    """OpenCV's name for the markers, such as `6X6_250`; None on a plain chessboard."""
    thickness_mm: float = 0.0
    size_error_mm: float = RULE_ERROR_MM
    """How well the width and the height are each known (95% bound)."""

    def __post_init__(self) -> None:
        columns, rows = self.squares
        if not MIN_SQUARES <= min(self.squares) <= max(self.squares) <= MAX_SQUARES:
            raise HemlightError(
                f"a board has {MIN_SQUARES} to {MAX_SQUARES} squares each way, not {columns}x{rows}"
            )
        if not all(0 < side < math.inf for side in self.size_mm):
            raise HemlightError("the board's size must be above 0 mm")
        if not all(0 <= mm < math.inf for mm in (self.thickness_mm, self.size_error_mm)):
            raise HemlightError("the board's thickness and its size's error must be 0 mm or more")
        width, height = self.square_mm
        if max(width / height, height / width) > _MAX_PRINT_STRETCH:
            raise HemlightError(
                f"that size would make the squares {width:.1f} by {height:.1f} mm: give the length "
                f"of {columns} squares first, then that of {rows}"
            )
        if self.dictionary and len(self.markers.bytesList) < len(self.marked_squares):
            raise HemlightError(f"dictionary {self.dictionary} has too few markers for this board")

    def __str__(self) -> str:
        columns, rows = self.squares
        if self.dictionary:
            return f"ChArUco board of {columns}x{rows} squares, dictionary {self.dictionary}"
        return f"chessboard of {columns - 1}x{rows - 1} inner corners"

    @property
    def square_mm(self) -> Floats:
        """The width and height of one square."""
        return np.asarray(np.divide(self.size_mm, self.squares), float)

    @property
    def relative_error(self) -> float:
        """How well the board's mean scale is known, as a share (95% bound)."""
        return math.hypot(*(self.size_error_mm / side for side in self.size_mm)) / 2

    @property
    def corners_mm(self) -> Points:
        """The inner corners, row by row."""
        columns, rows = self.squares
        steps = np.mgrid[1:columns, 1:rows].T.reshape(-1, 2)
        return np.asarray((steps - np.divide(self.squares, 2)) * self.square_mm, float)

    @property
    def markers(self) -> cv2.aruco.Dictionary:
        code = getattr(cv2.aruco, f"DICT_{self.dictionary}", None)
        if code is None:
            raise HemlightError(
                f"{self.dictionary} is not one of OpenCV's marker dictionaries, such as 6X6_250"
            )
        return cv2.aruco.getPredefinedDictionary(code)

    @property
    def marked_squares(self) -> list[tuple[int, int]]:
        """The column and row of each white square, in the order of the markers' ids."""
        columns, rows = self.squares
        return [(x, y) for y in range(rows) for x in range(columns) if (x + y) % 2]

    def picture(self, square_px: int) -> Image:
        """The pattern in black and white, with no margin."""
        columns, rows = self.squares
        picture = np.zeros((rows, square_px, columns, square_px), np.uint8)
        margin = round(square_px * (1 - _MARKER_SHARE) / 2)
        for marker, (column, row) in enumerate(self.marked_squares):
            square = picture[row, :, column]
            square[:] = 255
            if self.dictionary:
                inside = slice(margin, -margin)
                square[inside, inside] = self.markers.generateImageMarker(
                    marker, square_px - 2 * margin
                )
        return picture.reshape(rows * square_px, columns * square_px)


def table_markers() -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250)


def marker_picture(marker: int, side_px: int) -> Image:
    """One of the table's markers, inside a white border that is a quarter as wide."""
    square = table_markers().generateImageMarker(marker, side_px)
    return np.pad(square, side_px // 4, constant_values=255)

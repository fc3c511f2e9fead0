"""Finds a board's corners in a photo: coarsely on a reduced copy, then to a fraction of a pixel."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from hemlight.arrays import Floats, Image, Ints, Points
from hemlight.calibration.board import Board

_MIN_CORNERS = 9
_SEARCH_WIDTHS_PX = (1200, 2400, 4800)
_MAX_WINDOW_PX = 24
_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)

# Each corner's index on the board, its place, and how far it is from anything else that is printed.
_Sighting = tuple[Ints, Points, Floats]
_UNSEEN: _Sighting = (np.empty(0, int), np.empty((0, 2)), np.empty(0))


@dataclass(frozen=True, eq=False)
class View:
    """What one photo shows of the board."""

    name: str
    image_size: tuple[int, int]
    corner_ids: Ints
    """Indices into `Board.corners_mm`; empty if the board was not found."""
    corners_px: Points

    @property
    def shows_board(self) -> bool:
        return len(self.corner_ids) > 0

    def repeats(self, other: "View") -> bool:
        """Whether the board has not moved between the two."""
        return np.array_equal(self.corner_ids, other.corner_ids) and bool(
            np.abs(self.corners_px - other.corners_px).max() < 1
        )


def find_board(image: Image, board: Board, name: str) -> View:
    """Look for the board. A chessboard must be wholly in view; a ChArUco board need not be."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image
    search = _search_markers if board.dictionary else _search_chessboard
    ids, corners, clearances = _UNSEEN
    for reduced, zoom in _reductions(grey):
        seen, places, gaps = search(reduced, board)
        if len(seen) > len(ids) and _fixes_a_pose(seen, board):
            ids, corners, clearances = seen, (places + 0.5) / zoom - 0.5, gaps / zoom
        if len(ids) == len(board.corners_mm):
            break
    refined = [_refine(grey, *corner) for corner in zip(corners, clearances, strict=True)]
    return View(name, (grey.shape[1], grey.shape[0]), ids, np.reshape(refined, (-1, 2)))


def _reductions(grey: Image) -> Iterator[tuple[Image, float]]:
    for step in sorted({-(-max(grey.shape) // width) for width in _SEARCH_WIDTHS_PX}, reverse=True):
        if min(grey.shape) >= 32 * step:
            zoom = 1 / step
            yield cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), zoom


def _fixes_a_pose(ids: Ints, board: Board) -> bool:
    rows, columns = np.divmod(ids, board.squares[0] - 1)
    return len(ids) >= _MIN_CORNERS and min(len(set(rows)), len(set(columns))) >= 3


def _search_chessboard(grey: Image, board: Board) -> _Sighting:
    columns, rows = board.squares[0] - 1, board.squares[1] - 1
    quickly = cv2.CALIB_CB_ADAPTIVE_THRESH | cv2.CALIB_CB_FAST_CHECK
    found, corners = cv2.findChessboardCorners(grey, (columns, rows), flags=quickly)
    if not found and max(grey.shape) <= _SEARCH_WIDTHS_PX[1]:
        # This one copes with smaller squares and poorer light, but is too slow for a whole frame.
        found, corners = cv2.findChessboardCornersSB(grey, (columns, rows))
    if not found:
        return _UNSEEN
    grid = np.asarray(corners, float).reshape(rows, columns, 2)
    if np.linalg.det([grid[0, -1] - grid[0, 0], grid[-1, 0] - grid[0, 0]]) < 0:
        grid = grid[:, ::-1]  # numbered as if seen from behind
    down, across = (np.gradient(grid, axis=axis) for axis in (0, 1))
    areas = np.abs(np.linalg.det(np.stack([across, down], axis=-1)))
    narrowest = areas / np.linalg.norm([across, down], axis=-1).max(axis=0)
    # Half a square, since the outermost squares of some boards are cut short.
    return np.arange(rows * columns), grid.reshape(-1, 2), narrowest.ravel() / 2


def _search_markers(grey: Image, board: Board) -> _Sighting:
    """Each corner lies midway between two markers, so the markers' size need not be known."""
    settings = cv2.aruco.DetectorParameters()
    settings.minMarkerPerimeterRate = 40 / max(grey.shape)
    outlines, marker_ids, _ = cv2.aruco.ArucoDetector(board.markers, settings).detectMarkers(grey)
    squares = board.marked_squares
    markers = {
        squares[int(marker)]: outline.reshape(4, 2)
        for marker, outline in zip(np.ravel(marker_ids), outlines, strict=False)
        if marker < len(squares)
    }
    ids, corners, clearances = [], [], []
    for index, (y, x) in enumerate(product(*(range(count - 1) for count in board.squares[::-1]))):
        # An outline runs clockwise from its marker's top left.
        above, below, facing = (
            ((x, y), (x + 1, y + 1), 2) if (x + y) % 2 else ((x + 1, y), (x, y + 1), 3)
        )
        if above in markers and below in markers:
            near, far = markers[above][facing], markers[below][facing - 2]
            gap = np.linalg.norm(far - near)
            if gap < 1.5 * np.linalg.norm(near - markers[above][facing - 2]):
                ids.append(index)
                corners.append((near + far) / 2)
                clearances.append(gap / 2)
    return np.array(ids, int), np.reshape(corners, (-1, 2)), np.array(clearances)


def _refine(grey: Image, corner: Floats, clearance_px: float) -> Floats:
    window = int(np.clip(0.6 * clearance_px, 2, _MAX_WINDOW_PX))
    reach, centre = 2 * window + 6, corner.round()
    patch = cv2.getRectSubPix(grey, (2 * reach + 1,) * 2, centre.tolist(), patchType=cv2.CV_32F)
    # A sharp edge pulls the estimate towards the pixel grid.
    patch = cv2.GaussianBlur(patch, (0, 0), max(0.7, window / 8))
    start = (corner - centre + reach).astype(np.float32).reshape(1, 1, 2)
    found = cv2.cornerSubPix(patch, start, (window, window), (-1, -1), _CONVERGED)
    return np.asarray(found.ravel() + centre - reach, float)

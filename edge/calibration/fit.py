"""From views of a board to a calibration with an error bound, or to the reason there is none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from hemlight.arrays import Floats
from hemlight.calibration import adjustment
from hemlight.calibration.adjustment import Adjustment, adjust
from hemlight.calibration.board import Board
from hemlight.calibration.camera import Calibration
from hemlight.calibration.views import View
from hemlight.errors import HemlightError

MIN_VIEWS, MAX_VIEWS = 4, 100

_MIN_TILT_DEGREES = 10
_PARALLEL_DEGREES = 3
_GOOD_FOCAL_ERROR, _MAX_FOCAL_ERROR = 0.02, 0.1
_MAX_TABLE_GAP_MM = 1.0
_GOOD_ERROR = 0.002
_NOTABLE_STRETCH = 0.001
_TILT_ADVICE = "tilt the board by 20 to 40 degrees, a different way in each view"


@dataclass(frozen=True)
class Fit:
    """A calibration at the table's surface, and how it came about."""

    calibration: Calibration
    views: int
    """How many different views were used."""
    reprojection_px: float
    """The root mean square distance of all the corners from where the fit puts them."""
    notes: tuple[str, ...]
    """Views that were left out, and what would make the calibration better."""


def calibrate(board: Board, views: Sequence[View], table_views: Sequence[View]) -> Fit:
    """Fit the lens to all the views, and the table to those in which the board lies on it.

    A view may be in both lists. A set that cannot be trusted raises `HemlightError`.
    """
    _check_sightings(board, views, table_views)
    lying = _different(table_views)
    used = _different([*lying, *views])
    if len(used) < MIN_VIEWS:
        raise HemlightError(
            f"too few views: a {board} is in {len(used)} different ones, and at least {MIN_VIEWS} "
            "are needed; 15 to 20 are best"
        )
    # Free poses first, so that a bad photo is not mistaken for a board that is off the table.
    free = adjust(board, used, table_views=0)
    _check_errors(free, used)
    _check_variety(free)
    fitted = adjust(board, used, len(lying))
    _check_table(free, fitted, lying)

    try:
        calibration = _camera(fitted.shared, fitted, board, used[0].image_size)
        fit_error = _length_error(fitted, board, calibration)
    except HemlightError as error:
        raise HemlightError(f"{error}: add views with the board in the corners") from error
    # If the squares are not the shape they were said to be, their size is as doubtful.
    stretch = abs(fitted.shared[adjustment.BOARD_STRETCH])
    own_error = math.hypot(fit_error, board.relative_error, stretch)

    notes = [f"no board was found in {view.name}" for view in views if not view.shows_board]
    if fit_error > _GOOD_ERROR:
        notes.append(
            f"the views leave lengths uncertain by {fit_error:.2%}: add table views with the board "
            "in each corner of the picture, and tilted views all over it"
        )
    if (focal_error := _focal_error(fitted)) > _GOOD_FOCAL_ERROR:
        notes.append(f"the focal length is uncertain by {focal_error:.0%}: {_TILT_ADVICE}")
    if stretch > _NOTABLE_STRETCH:
        notes.append(
            f"the board is {2 * stretch:.2%} out of the shape that was given: "
            "measure its width and its height"
        )
    corners = [len(view.corner_ids) for view in used]
    reprojection_px = math.sqrt(np.average(fitted.errors_px**2, weights=corners))
    return Fit(replace(calibration, own_error=own_error), len(used), reprojection_px, tuple(notes))


def _different(views: Sequence[View]) -> list[View]:
    kept: list[View] = []
    for view in views:
        if view.shows_board and not any(view.repeats(other) for other in kept):
            kept.append(view)
    return kept


def _check_sightings(board: Board, views: Sequence[View], table_views: Sequence[View]) -> None:
    if not table_views:
        raise HemlightError("a view of the board lying on the table is needed")
    first = table_views[0]
    for view in (*table_views, *views):
        if view.image_size != first.image_size:
            raise HemlightError(
                "the views differ in size: {} is {}x{} and {} is {}x{}; take all with one camera, "
                "resolution and orientation".format(
                    view.name, *view.image_size, first.name, *first.image_size
                )
            )
    for view in table_views:
        if not view.shows_board:
            raise HemlightError(
                f"no {board} was found in the table view {view.name}: check those counts, and "
                "that the board is in view, sharp and free of glare"
            )


def _check_errors(fitted: Adjustment, views: Sequence[View]) -> None:
    limit_px = max(1.0, max(views[0].image_size) / 3000)
    worst = int(np.argmax(fitted.errors_px))
    if not fitted.errors_px[worst] <= limit_px:
        raise HemlightError(
            f"the reprojection error is too high: {fitted.errors_px[worst]:.1f} px in "
            f"{views[worst].name}, and the limit is {limit_px:.1f} px; the board may be bent or "
            "moving, or the camera, zoom or focus not that of the other views"
        )


def _check_variety(fitted: Adjustment) -> None:
    if fitted.normals[:, 2].min() > math.cos(math.radians(_MIN_TILT_DEGREES)):
        raise HemlightError(f"the board is square-on to the camera in every view: {_TILT_ADVICE}")
    parallel = (fitted.normals @ fitted.normals.T).min() > math.cos(math.radians(_PARALLEL_DEGREES))
    if parallel or not _focal_error(fitted) < _MAX_FOCAL_ERROR:
        raise HemlightError(f"the views are too alike to show the focal length: {_TILT_ADVICE}")


def _focal_error(fitted: Adjustment) -> float:
    return 1.96 * math.sqrt(fitted.covariance[adjustment.FOCAL, adjustment.FOCAL])


def _check_table(free: Adjustment, fitted: Adjustment, lying: Sequence[View]) -> None:
    strain = (fitted.errors_px / (2 * free.errors_px + 0.3))[: len(lying)]
    misfits = np.maximum(strain, fitted.table_gaps_mm / _MAX_TABLE_GAP_MM)
    if misfits.max() > 1:
        raise HemlightError(
            f"the table views are not on one plane, {lying[int(misfits.argmax())].name} least of "
            "all: the board must lie flat on a flat table, and the camera must not move"
        )


def _camera(shared: Floats, fitted: Adjustment, board: Board, size: tuple[int, int]) -> Calibration:
    """The table's origin is on the lens's axis, and its x runs to the picture's right."""
    normal = np.append(-shared[adjustment.SLOPE], 1)
    normal /= np.linalg.norm(normal)
    down = np.cross(normal, [1, 0, 0])
    down /= np.linalg.norm(down)
    depth = shared[adjustment.DEPTH] + (board.thickness_mm + fitted.sag_mm) / normal[2]
    rotation = cv2.Rodrigues(np.column_stack([np.cross(down, normal), down, normal]))[0]
    return Calibration(
        size,
        adjustment.camera_matrix(shared),
        shared[adjustment.DISTORTION],
        np.asarray(rotation, float),
        np.array([0, 0, depth]),
    )


def _length_error(fitted: Adjustment, board: Board, calibration: Calibration) -> float:
    """Carry the fit's covariance to spans all over the picture, and bound the poorer ones."""
    shares = np.mgrid[0.05:0.95:7j, 0.05:0.95:7j].reshape(2, -1).T
    points_px = shares * calibration.image_size
    starts, ends = np.triu_indices(len(points_px), 1)

    def log_lengths(shared: Floats) -> Floats:
        points = _camera(shared, fitted, board, calibration.image_size).to_mm(points_px)
        return np.asarray(np.log(np.linalg.norm(points[starts] - points[ends], axis=1)), float)

    step, best = 1e-6, log_lengths(fitted.shared)
    nudged = fitted.shared + step * np.eye(len(fitted.shared))
    slopes = np.array([log_lengths(shared) - best for shared in nudged]) / step
    variances = np.einsum("is,ij,js->s", slopes, fitted.covariance, slopes)
    return 1.96 * math.sqrt(np.quantile(variances, 0.8))

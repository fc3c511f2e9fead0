"""Fits the lens, the board's shape, its poses and the table to all the corners at once.

`cv2.calibrateCamera` lets a distortion polynomial do as it likes where no board was shown, takes
the board to be perfect, and knows nothing of a table. Here each unknown has a prior, the views on
the table share one plane, and the covariance says how far the result can be trusted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Floats, Points
from hemlight.calibration.board import Board
from hemlight.calibration.lens import Lens, corner_radius
from hemlight.calibration.views import View

# The unknowns that all views share. Each view adds a rotation and a translation.
FOCAL, PIXEL_STRETCH = 0, 1  # logarithms
CENTRE, DISTORTION = slice(2, 4), slice(4, 9)
K1, K2, K3 = 4, 5, 8
BOARD_STRETCH = 9
BOW = slice(10, 13)  # millimetres of x², xy and y², for x and y from -1 to 1 over the board
SLOPE, DEPTH = slice(13, 15), 15  # the plane of the table views is z = depth + slope . (x, y)
SHARED = 16

_TABLE_ROUGHNESS_MM = 0.15
_MIN_NOISE_PX = 0.02
_ROUNDS = 3
_STEP = 1e-6


def camera_matrix(shared: Floats) -> Floats:
    focal_x, focal_y = np.exp(shared[FOCAL] + shared[PIXEL_STRETCH] * np.array([1, -1]))
    centre_x, centre_y = shared[CENTRE]
    return np.array([[focal_x, 0, centre_x], [0, focal_y, centre_y], [0, 0, 1]])


@dataclass(frozen=True, eq=False)
class Adjustment:
    """The best values of the unknowns, and how well they explain the views."""

    shared: Floats
    covariance: Floats
    normals: Floats
    """The way the board faces in each view."""
    errors_px: Floats
    """The root mean square distance of each view's corners from where the fit puts them."""
    table_gaps_mm: Floats
    """How far the board is from the common plane in each table view, at the most."""
    sag_mm: float
    """How far the board's lowest point is below its plane."""


def adjust(board: Board, views: Sequence[View], table_views: int) -> Adjustment:
    """Fit views, of which the first `table_views` show the board lying on the table."""
    problem = _Problem(board, views, table_views)
    shared: Floats = problem.expected
    for _ in range(_ROUNDS):
        # A small board has two poses that look alike, and a better lens tells them apart.
        unknowns = problem.minimise(problem.start_from(shared))
        shared = unknowns[:SHARED]
        problem.reweigh(unknowns)
    return problem.summarise(problem.minimise(unknowns))


class _Problem:
    def __init__(self, board: Board, views: Sequence[View], table_views: int) -> None:
        self.views, self.table_views = views, table_views
        self.flat_corners = board.corners_mm
        self.half_size = np.divide(board.size_mm, 2)
        self.rim = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * [*self.half_size, 0]
        self.ids = np.concatenate([view.corner_ids for view in views])
        self.seen_px = np.concatenate([view.corners_px for view in views])
        self.view_of = np.repeat(range(len(views)), [len(view.corner_ids) for view in views])
        self.noise_px = np.ones(len(self.ids))

        size = np.array(views[0].image_size)
        self.expected, self.spread = np.zeros(SHARED), np.full(SHARED, 1e6)
        self.expected[FOCAL], self.spread[FOCAL] = np.log(0.8 * size.max()), 0.7
        self.expected[CENTRE], self.spread[CENTRE] = (size - 1) / 2, 0.05 * size.max()
        self.spread[DISTORTION] = 0.3, 0.1, 0.001, 0.001, 0.03
        self.spread[[PIXEL_STRETCH, BOARD_STRETCH]] = 0.0005, 0.002
        self.spread[BOW] = 0.002 * self.half_size.max()

    def start_from(self, shared: Floats) -> Floats:
        """All the unknowns, with the poses that suit these shared ones."""
        flat = np.pad(self.flat_corners, ((0, 0), (0, 1)))
        lens = camera_matrix(shared), shared[DISTORTION]
        poses = [
            cv2.solvePnP(flat[view.corner_ids], view.corners_px, *lens, flags=cv2.SOLVEPNP_IPPE)[1:]
            for view in self.views
        ]
        unknowns = np.concatenate([shared, np.ravel(poses)])
        if self.table_views:
            x, y, z = self._table_rims(*_poses(unknowns)).reshape(-1, 3).T
            plane = np.linalg.lstsq(np.column_stack([x, y, np.ones_like(x)]), z, rcond=None)[0]
            unknowns[SLOPE], unknowns[DEPTH] = plane[:2], plane[2]
        return unknowns

    def minimise(self, unknowns: Floats) -> Floats:
        """Levenberg-Marquardt."""
        residuals, damping = self._residuals(unknowns), 1e-6
        for _ in range(40):
            jacobian = self._jacobian(unknowns)
            normal, gradient = jacobian.T @ jacobian, jacobian.T @ residuals
            gain = 0.0
            while not gain > 0 and damping < 1e6:
                step = np.linalg.solve(normal + damping * np.diag(normal.diagonal()), -gradient)
                trial = self._residuals(unknowns + step)
                gain = float(residuals @ residuals - trial @ trial)
                damping *= 0.1 if gain > 0 else 10
            if not gain > 0.01:
                break
            unknowns, residuals = unknowns + step, trial
        return unknowns

    def reweigh(self, unknowns: Floats) -> None:
        """Trust each view and corner as far as it fits, and loosen the priors of a strong lens."""
        misses = self._misses_px(unknowns, *_poses(unknowns))
        for index in range(len(self.views)):
            own = misses[self.view_of == index]
            distances = np.hypot(*own.T)
            noise = max(float(np.median(distances)) / 1.1, _MIN_NOISE_PX)
            # Neighbours that miss the same way, as on a warped board, are not fresh evidence.
            alike = np.clip(np.vdot(own[1:], own[:-1]) / (np.vdot(own, own) + 1e-12), 0, 0.8)
            noises = np.maximum(noise, distances - 2 * noise)
            self.noise_px[self.view_of == index] = noises * (1 + alike) / (1 - alike)
        # Each term of a real lens's series is about as large as the one before, or smaller.
        for term, before in ((K2, K1), (K3, K2)):
            self.spread[term] = max(self.spread[term], abs(unknowns[before]))

    def summarise(self, unknowns: Floats) -> Adjustment:
        jacobian = self._jacobian(unknowns)[:-1]  # the penalty on folding is no evidence
        rotations, translations = _poses(unknowns)
        squares = (self._misses_px(unknowns, rotations, translations) ** 2).sum(axis=1)
        gaps = self._table_gaps_mm(unknowns, rotations, translations)
        return Adjustment(
            shared=unknowns[:SHARED],
            covariance=np.linalg.inv(jacobian.T @ jacobian)[:SHARED, :SHARED],
            normals=rotations[:, :, 2],
            errors_px=np.sqrt(np.bincount(self.view_of, squares) / np.bincount(self.view_of)),
            table_gaps_mm=np.abs(gaps).max(axis=1),
            sag_mm=float(_bow_mm(unknowns, *np.mgrid[-1:2, -1:2].reshape(2, -1)).max()),
        )

    def _shape(self, unknowns: Floats) -> Floats:
        stretched = self.flat_corners * np.exp(unknowns[BOARD_STRETCH] * np.array([1, -1]))
        return np.column_stack([stretched, _bow_mm(unknowns, *(stretched / self.half_size).T)])

    def _misses_px(self, unknowns: Floats, rotations: Floats, translations: Floats) -> Points:
        placed = _placed(self._shape(unknowns), rotations, translations)
        x, y, z = placed[self.view_of, self.ids].T
        bent = Lens(unknowns[DISTORTION]).bend(np.column_stack([x / z, y / z]))
        focal = camera_matrix(unknowns).diagonal()[:2]
        projected = bent * focal + unknowns[CENTRE]
        return np.asarray(projected - self.seen_px, float)

    def _table_rims(self, rotations: Floats, translations: Floats) -> Floats:
        lying = slice(self.table_views)
        return _placed(self.rim, rotations[lying], translations[lying])

    def _table_gaps_mm(self, unknowns: Floats, rotations: Floats, translations: Floats) -> Floats:
        rims = self._table_rims(rotations, translations)
        return np.asarray(rims[..., 2] - rims[..., :2] @ unknowns[SLOPE] - unknowns[DEPTH], float)

    def _folding(self, unknowns: Floats) -> float:
        """A penalty on a distortion that would turn back on itself in or near the picture."""
        needed = 1.1 * corner_radius(camera_matrix(unknowns), self.views[0].image_size)
        return max(needed - Lens(unknowns[DISTORTION]).field, 0) / 0.02

    def _residuals(self, unknowns: Floats) -> Floats:
        poses = _poses(unknowns)
        return np.concatenate(
            [
                (self._misses_px(unknowns, *poses) / self.noise_px[:, None]).ravel(),
                self._table_gaps_mm(unknowns, *poses).ravel() / _TABLE_ROUGHNESS_MM,
                (unknowns[:SHARED] - self.expected) / self.spread,
                [self._folding(unknowns)],
            ]
        )

    def _jacobian(self, unknowns: Floats) -> Floats:
        residuals = self._residuals(unknowns)

        def slopes(which: int | slice) -> Floats:
            nudged = unknowns.copy()
            nudged[which] += _STEP
            return (self._residuals(nudged) - residuals) / _STEP

        jacobian = np.zeros((len(residuals), len(unknowns)))
        for index in range(SHARED):
            jacobian[:, index] = slopes(index)
        # No residual depends on two poses, so all the views can be nudged together.
        owners = np.concatenate([self.view_of.repeat(2), np.arange(self.table_views).repeat(4)])
        rows = np.arange(len(owners))
        for first in range(SHARED, SHARED + 6):
            jacobian[rows, first + 6 * owners] = slopes(slice(first, None, 6))[rows]
        return jacobian


def _bow_mm(unknowns: Floats, x: Floats, y: Floats) -> Floats:
    return np.asarray(unknowns[BOW] @ [x * x, x * y, y * y], float)


def _placed(points: Floats, rotations: Floats, translations: Floats) -> Floats:
    """Points of the board as they stand before the camera, in each pose."""
    return np.asarray(points @ rotations.transpose(0, 2, 1) + translations[:, None], float)


def _poses(unknowns: Floats) -> tuple[Floats, Floats]:
    poses = unknowns[SHARED:].reshape(-1, 6)
    return np.array([cv2.Rodrigues(pose[:3])[0] for pose in poses]), poses[:, 3:]

"""Blurred pictures, which would make wrinkled cloth look smooth.

Soft rumples are themselves blurry, so the evidence of focus is the cloth's threads: fine detail
that the pictures share, as they do not share sensor noise.
"""

import math

import cv2
import numpy as np

from hemlight.arrays import Floats
from hemlight.smoothness.filters import blurred
from hemlight.smoothness.sweep import Sweep

THREAD_MM = 0.7
EDGE_MM = 2.0
FAINTEST_THREADS = 0.0008  # as a contrast
SOFT_EDGE, SHARP_EDGE = 0.06, 0.2  # how much of an edge's contrast shows at the threads' scale
ROUNDING = 0.34  # in grey levels: a picture with less grain than this has lost even its noise
ODD_ONE_OUT = 0.35


class Focus:
    """How much fine detail the close-ups of a sweep hold."""

    def __init__(self, sweep: Sweep) -> None:
        self._angles = list(sweep.exposures)
        self._mm_per_px = sweep.close_up_mm_per_px
        pictures = [shot.close_up.astype(np.float32) for shot in sweep.exposures.values()]
        self._grain = np.array([_grain(picture) for picture in pictures])
        self._levels = np.array([picture.mean() + 1 for picture in pictures])

        fine, samples = self._band(pictures, THREAD_MM)
        self._fine = np.sqrt(fine.diagonal())
        self._threads = math.sqrt(np.abs(np.triu(fine, 1)).max())
        chance = self._fine.max() * math.sqrt(4 / math.sqrt(samples))

        self._edges = math.sqrt(self._band(pictures, EDGE_MM)[0].diagonal().max())
        self._soft_limit = max(FAINTEST_THREADS, SOFT_EDGE * self._edges, chance)

    @property
    def shows_threads(self) -> bool:
        """Whether threads are so plain that their absence from later pictures would mean blur."""
        return bool(self._threads > max(2 * FAINTEST_THREADS, self._soft_limit))

    def fault(self, expects_threads: bool) -> str | None:
        is_soft = self._threads < self._soft_limit
        is_crisp = self._threads > SHARP_EDGE * self._edges + ROUNDING / 2 / self._levels.min()
        if (expects_threads and is_soft) or (self._grain.max() < ROUNDING and not is_crisp):
            return "the pictures are out of focus: no fine detail shows"
        for index, angle in enumerate(self._angles):
            if self._is_odd_one_out(index):
                return f"the picture lit from {angle:g} degrees is blurred: keep the camera still"
        return None

    def _is_odd_one_out(self, index: int) -> bool:
        """Ribs show more under some lights than others, but equally under opposite ones."""
        opposite = (self._angles[index] + 180) % 360
        if opposite in self._angles:
            other = self._angles.index(opposite)
            contrasts = self._fine[index] / self._fine[other]
            in_levels = contrasts * self._levels[index] / self._levels[other]
            return bool(max(contrasts, in_levels) < ODD_ONE_OUT)
        return bool(self._grain[index] < min(ROUNDING, ODD_ONE_OUT * 2 * self._grain.max()))

    def _band(self, pictures: list[Floats], scale_mm: float) -> tuple[Floats, float]:
        """The covariance of the pictures' contrast at one scale, and how many samples it has."""
        sigma_px = max(scale_mm / self._mm_per_px, 0.7)
        while sigma_px > 3 and min(pictures[0].shape) > 32:
            pictures, sigma_px = [cv2.pyrDown(picture) for picture in pictures], sigma_px / 2
        rows = []
        for picture, level in zip(pictures, self._levels, strict=True):
            detail = blurred(picture, sigma_px / 2)
            for _ in range(2):  # twice, so that next to nothing of the coarser shading leaks in
                detail = detail - blurred(detail, sigma_px)
            border = min(int(3 * sigma_px), min(detail.shape) // 4)
            rows.append(detail[border:-border, border:-border].ravel() / level)
        contrasts = np.array(rows)
        count = contrasts.shape[1]
        return contrasts @ contrasts.T / count, count / (1 + 1.5 * sigma_px**2)


def _grain(picture: Floats) -> float:
    """The spread of what changes from one pixel to the next, in grey levels."""
    second_difference = np.array([1, -2, 1], np.float32)
    return float(cv2.sepFilter2D(picture, -1, second_difference, second_difference).std() / 6)

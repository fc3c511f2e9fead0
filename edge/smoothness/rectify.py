"""Lighting rectification: each picture as it would be under an even light."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyvander, polyvander2d

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.filters import TINY, shrunk
from hemlight.smoothness.optics import directions
from hemlight.smoothness.sweep import Sweep

BLOCK_MM = 5
MM_PER_DEGREE = 90  # a surface that bent faster would follow the rumples
HIGHEST_DEGREE = 3


@dataclass(frozen=True)
class Rectified:
    """A specimen's pictures on the grid, in order of angle.

    Attributes:
        angles: Where each light is, in degrees.
        pictures: Linear light, in which flat, plain cloth is 1.
        gradients: For each light, by what share the cloth brightens a millimetre along x and y.
        calibrated_gradients: The same for the flat field, if there is one.
    """

    angles: tuple[float, ...]
    pictures: Floats
    gradients: Floats
    calibrated_gradients: Floats | None

    @property
    def fall_off(self) -> float:
        return fall_off(self.angles, self.gradients)


def fall_off(angles: tuple[float, ...], gradients: Floats) -> float:
    """By what share the cloth brightens each millimetre towards the light.

    What all the pictures have in common is left out, since a print or a lens can cause that.
    """
    towards = directions(angles) - directions(angles).mean(axis=0)
    return float(np.sum(gradients * towards) / (np.sum(towards**2) + TINY))


def rectify(sweep: Sweep, readable: Flags) -> Rectified:
    """Subtract room light, then divide by the flat field and by a fitted smooth surface.

    The surface is fitted to logarithms, so whatever a print does to it, it does to every light's
    alike, and photometric stereo takes that for colour.
    """
    angles = tuple(sorted(sweep.exposures))
    surface = _Surface(readable)
    pictures = np.array([sweep.exposures[angle].light for angle in angles])
    if sweep.lights_off:
        pictures = np.maximum(pictures - sweep.lights_off.light, 0)
    logs = surface.logs(pictures)
    gradients, calibrated_gradients = surface.gradients(logs), None
    if (calibrated := sweep.calibrated_lights()) is not None:
        calibrated_gradients = surface.gradients(surface.logs(calibrated))
        pictures /= calibrated
        logs = surface.logs(pictures)
    for picture, own_logs in zip(pictures, logs, strict=True):
        picture *= np.exp(-surface.fitted(own_logs))
    return Rectified(angles, pictures, gradients, calibrated_gradients)


class _Surface:
    """Least-squares polynomials through the block means of a region."""

    def __init__(self, region: Flags) -> None:
        height, width = region.shape
        self._region = region.astype(np.float32)
        cover = shrunk(self._region, BLOCK_MM)
        self._blocks = cover > 0.25 * cover.max()
        self._cover = cover[self._blocks]
        self._side_mm = max(height, width)
        rows, columns = np.nonzero(self._blocks)
        y = ((rows + 0.5) * BLOCK_MM - height / 2) / self._side_mm
        x = ((columns + 0.5) * BLOCK_MM - width / 2) / self._side_mm

        degree = min(HIGHEST_DEGREE, 1 + self._side_mm // MM_PER_DEGREE)
        self._terms = np.add.outer(range(degree + 1), range(degree + 1)) <= degree
        self._design = polyvander2d(y, x, [degree, degree])[:, self._terms.ravel()]
        self._solver = np.linalg.pinv(self._design.T @ self._design)
        plane = np.column_stack([x, y, np.ones_like(x)])
        self._plane_solver = np.linalg.pinv(plane.T @ plane) @ plane.T
        self._down, self._across = (
            polyvander((np.arange(side) + 0.5 - side / 2) / self._side_mm, degree).astype("f4")
            for side in region.shape
        )

    def logs(self, pictures: Floats) -> Floats:
        sums = [shrunk(picture * self._region, BLOCK_MM)[self._blocks] for picture in pictures]
        means = np.array(sums) / self._cover
        # A block in shadow would drag the surface down. Its floor follows its dye, so dye cancels.
        return np.asarray(np.log(means + 0.02 * means.mean(axis=0) + TINY))

    def gradients(self, logs: Floats) -> Floats:
        return np.asarray(logs @ self._plane_solver[:2].T / self._side_mm)

    def fitted(self, logs: Floats) -> Floats:
        coefficients = np.zeros(self._terms.shape, np.float32)
        coefficients[self._terms] = self._solver @ (logs @ self._design)
        surface = self._down @ coefficients @ self._across.T
        return np.asarray(np.clip(surface, logs.min() - 1, logs.max() + 1, out=surface))

"""Height fields of wrinkled cloth.

A simulated grade is a definition, not an observer's opinion: the root mean square slope is 0.015
at SA-5 and doubles with each grade down to SA-1.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from hemlight.arrays import Floats

Shape = tuple[int, int]
SMOOTHEST_SLOPE = 0.015


def wrinkle_heights(
    grade: float, kind: str, shape: Shape, mm_per_px: float, random: Generator
) -> Floats:
    """Return heights in millimetres, for any grade and one of `KINDS`."""
    heights = _unit_slope(KINDS[kind](shape, mm_per_px, random), mm_per_px)
    return heights * np.float32(SMOOTHEST_SLOPE * 2 ** (5 - grade))


def smooth_noise(shape: Shape, sigma_px: float, random: Generator, stretch: float = 1) -> Floats:
    """Gaussian noise of unit spread, drawn out `stretch` times along a random direction."""
    step = max(1.0, sigma_px / 4)
    side = int(np.hypot(*shape) / step) + 8
    white = random.standard_normal((side, side), np.float32)
    coarse = cv2.GaussianBlur(white, (0, 0), stretch * sigma_px / step, sigmaY=sigma_px / step)
    placing = cv2.getRotationMatrix2D((side / 2, side / 2), random.uniform(0, 180), step)
    placing[:, 2] += (np.array(shape[::-1]) - side) / 2
    noise = cv2.warpAffine(coarse, placing, shape[::-1], flags=cv2.INTER_CUBIC)
    noise = cv2.GaussianBlur(noise, (0, 0), step / 2)  # hides the interpolation's facets
    return np.asarray((noise - noise.mean()) / noise.std())


def _unit_slope(heights: Floats, mm_per_px: float) -> Floats:
    down, across = np.gradient(heights, mm_per_px)
    return np.asarray(heights / np.sqrt(np.mean(down**2 + across**2)), np.float32)


def _rumples(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    """Soft, rounded unevenness."""
    sigma_px = random.uniform(4, 10) / mm_per_px
    return smooth_noise(shape, sigma_px, random, stretch=random.uniform(1, 2))


def _folds(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    """Waves that run mostly one way, as after wringing or hanging."""
    sigma_px = random.uniform(2.5, 6) / mm_per_px
    return smooth_noise(shape, sigma_px, random, stretch=random.uniform(4, 8))


def _crumple(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    """Facets that meet in sharp ridges, as after crushing."""
    sigma_px = random.uniform(8, 15) / mm_per_px
    layers = [np.abs(smooth_noise(shape, sigma_px, random, stretch=3)) for _ in range(3)]
    facets = layers[0] - layers[1] - layers[2]
    return np.asarray(cv2.GaussianBlur(facets, (0, 0), 0.7 / mm_per_px))


def _creases(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    """Separate sharp lines that bend and fade at their ends, with flat cloth between."""
    area_mm2 = shape[0] * shape[1] * mm_per_px**2
    heights = np.zeros(shape, np.float32)
    along = np.linspace(-1, 1, 25)
    for width_mm in random.uniform((1.2, 2), (2, 4)):
        spines = np.zeros(shape, np.float32)
        for _ in range(2 + int(area_mm2 / random.uniform(2000, 5000))):
            heading = np.exp(1j * random.uniform(0, np.pi)) * random.uniform(25, 80) / mm_per_px
            centre = complex(random.uniform(0, shape[1]), random.uniform(0, shape[0]))
            path = centre + heading * (along + 1j * random.normal(0, 0.2) * along**2)
            points = np.column_stack([path.real, path.imag]).round().astype(int).tolist()
            peak = random.choice([-1, 1, 1]) * random.uniform(0.5, 1)
            for start, end, rise in zip(points, points[1:], 1 - along**4, strict=False):
                cv2.line(spines, start, end, peak * rise)
        heights += cv2.GaussianBlur(spines, (0, 0), width_mm / mm_per_px) * np.float32(width_mm**2)
    return heights


def _patches(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    """Small puckers, strong in some places and faint in others."""
    strength = np.exp(0.45 * smooth_noise(shape, 25 / mm_per_px, random))
    puckers = smooth_noise(shape, random.uniform(2.5, 4) / mm_per_px, random, stretch=2)
    return np.asarray(strength * puckers)


def _laundered(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    """Creases over rumples."""
    share = random.uniform(0.3, 0.7)
    soft = _unit_slope(_rumples(shape, mm_per_px, random), mm_per_px)
    sharp = _unit_slope(_creases(shape, mm_per_px, random), mm_per_px)
    return share * soft + (1 - share) * sharp


KINDS: dict[str, Callable[[Shape, float, Generator], Floats]] = {
    "laundered": _laundered,
    "rumples": _rumples,
    "folds": _folds,
    "crumple": _crumple,
    "creases": _creases,
    "patches": _patches,
}

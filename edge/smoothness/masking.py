"""The multi-scale spatial masking feature (MS-SMF) of Wang and others.

docs/smoothness-method.md gives the formulas, and says which parts are reconstructed.
"""

import math
from collections.abc import Iterator

import numpy as np

from hemlight.arrays import Flags, Floats, Image
from hemlight.native.masking import mask_level
from hemlight.smoothness.filters import blurred
from hemlight.smoothness.sweep import SHARPNESS_MM

BASE_SIGMA_MM = 1.6
OCTAVES = 4
LEVELS = 3
POOLS = 3
FLAT_GREY = 128.0
FLAT_GRADIENT = 0.1  # in grey levels: below it a pixel has no orientation


def masking_features(picture: Floats, cloth: Flags) -> Floats:
    """Pool the masking map of each level of a rectified picture, whose flat cloth is 1.

    Returns:
        Shape (OCTAVES, LEVELS, POOLS): each map's mean, its standard deviation, and its
        fourth-power mean, which follows its upper tail.
    """
    grey = picture * np.float32(FLAT_GREY)
    grey[~cloth] = FLAT_GREY
    pooled = []
    for finer, coarser, inside in _pyramid(grey, cloth.view(np.uint8)):
        count, *sums = mask_level(finer, coarser, inside, FLAT_GRADIENT, np.empty_like(finer))
        mean, square, fourth = (total / max(count, 1) for total in sums)
        pooled.append((mean, math.sqrt(max(square - mean**2, 0)), fourth**0.25))
    return np.reshape(pooled, (OCTAVES, LEVELS, POOLS))


def _pyramid(grey: Floats, inside: Image) -> Iterator[tuple[Floats, Floats, Image]]:
    """Yield neighbouring Gaussian levels, whose differences are the DoG pyramid."""
    growth = 2 ** (1 / LEVELS)
    finer = blurred(grey, math.sqrt(BASE_SIGMA_MM**2 - SHARPNESS_MM**2))
    for _ in range(OCTAVES):
        for level in range(LEVELS):
            coarser = blurred(finer, BASE_SIGMA_MM * growth**level * math.sqrt(growth**2 - 1))
            yield finer, coarser, inside
            finer = coarser
        finer, inside = finer[::2, ::2].copy(), inside[::2, ::2].copy()

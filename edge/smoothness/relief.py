"""From slopes to wrinkles: where they are, and how severe."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.filters import blurred, mean_inside, shrunk
from hemlight.smoothness.seams import Sewn, find_sewn
from hemlight.smoothness.weave import without_ribs, wrinkle_energy

DRAPE_MM = 50  # slower changes of slope are the lie of the cloth, or of the light
DRAPE_BLOCK_MM = 10
FLATTEST = 0.005  # keeps the logarithm finite, and differences that nobody could see small


@dataclass(frozen=True)
class Relief:
    """Wrinkles on a grid of one pixel a millimetre.

    Attributes:
        slopes: Along x and y, without ribs or drape, and 0 where the cloth is not graded.
        energy: The squared slope that is due to wrinkles.
        graded: The cloth that counts.
        sewn: The seams and buttons that do not.
    """

    slopes: Floats
    energy: Floats
    graded: Flags
    sewn: Sewn

    @property
    def severity(self) -> float:
        """The base-2 logarithm of the wrinkles' root mean square slope."""
        return log_slope(mean_inside(self.energy, self.graded))

    @property
    def severity_with_folds(self) -> float:
        """The severity if each seam that could be a fold were one."""
        return log_slope(mean_inside(self.energy, self.graded | self.sewn.doubtful))


def log_slope(energy: float) -> float:
    return math.log2(max(energy, 0) + FLATTEST**2) / 2


def find_relief(
    slopes: Floats, readable: Flags, has_seams: bool = False, is_garment: bool = False
) -> Relief:
    """Keep the wrinkles among the slopes. Without `has_seams`, straight ridges are creases."""
    slopes = without_ribs(_without_drape(slopes, readable))
    energy = wrinkle_energy(slopes, readable)
    sewn = find_sewn(energy, readable, is_garment) if has_seams else Sewn.nothing(readable)
    graded = readable & ~sewn.marked
    return Relief(slopes * graded, energy, graded, sewn)


def _without_drape(slopes: Floats, readable: Flags) -> Floats:
    weight = readable.astype(np.float32)

    def broad(picture: Floats) -> Floats:
        return blurred(shrunk(picture, DRAPE_BLOCK_MM), DRAPE_MM / DRAPE_BLOCK_MM)

    cover = broad(weight) + 1e-3
    drape = [cv2.resize(broad(part * weight) / cover, weight.shape[::-1]) for part in slopes]
    return np.asarray((slopes - np.array(drape)) * weight)

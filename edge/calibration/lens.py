"""Lens distortion, in OpenCV's five-coefficient model, and its inverse.

A ray is the `[x, y]` at which it meets the plane one unit before the lens. A table of gains
inverts the model faster and more closely than `cv2.undistortPoints`.
"""

from functools import cached_property

import numpy as np

from hemlight.arrays import Floats, Points
from hemlight.native.distortion import bend, straighten

_SQUARED_RADII = np.linspace(0, 2, 8192) ** 2  # out to 63 degrees from the axis
_WIDEST_SQUARED = 4.0


class Lens:
    """Bends rays by the coefficients `k1, k2, p1, p2, k3`."""

    def __init__(self, distortion: Floats) -> None:
        self._distortion = np.array(distortion, float)
        k1, k2, _, _, k3 = distortion
        gains = np.polyval((k3, k2, k1, 1.0), _SQUARED_RADII)
        bent = _SQUARED_RADII * gains**2
        # Far enough out a polynomial turns back, and would fold the room into the picture.
        rising = np.logical_and.accumulate(np.diff(bent, prepend=-1.0) > 0)
        self._squared_reach = float(_SQUARED_RADII[rising][-1])
        self._bent_squared_radii, self._gains = bent[rising], gains[rising]

    @property
    def field(self) -> float:
        """The radius within which each bent ray comes from exactly one straight one."""
        return float(np.sqrt(self._bent_squared_radii[-1]))

    def bend(self, rays: Points) -> Points:
        return bend(rays, self._distortion, self._squared_reach)

    def straighten(self, bent: Points) -> Points:
        return straighten(bent, self._distortion, *self._inverse)

    @cached_property
    def _inverse(self) -> tuple[Floats, float]:
        squared_field = min(self.field**2, _WIDEST_SQUARED)
        steps = np.linspace(0, squared_field, len(_SQUARED_RADII))
        return np.interp(steps, self._bent_squared_radii, 1 / self._gains), squared_field


def corner_radius(camera_matrix: Floats, image_size: tuple[int, int]) -> float:
    """How far from the axis the bent ray at the picture's farthest corner is."""
    centre, focal = camera_matrix[:2, 2], camera_matrix.diagonal()[:2]
    return float(np.hypot(*np.maximum(centre, image_size - centre) / focal))

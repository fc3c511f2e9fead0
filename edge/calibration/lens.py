"""Lens distortion, in OpenCV's five-coefficient model, and its inverse.

A ray is `x + iy` where it meets the plane one unit before the lens. As complex numbers the model
takes a few array operations, and inverts faster and more closely than `cv2.undistortPoints`.
"""

import numpy as np
from numpy.typing import NDArray

from hemlight.arrays import Floats

Rays = NDArray[np.complexfloating]

_SQUARED_RADII = np.linspace(0, 2, 8192) ** 2  # out to 63 degrees from the axis
_DECENTRING_STEPS = 2  # each leaves about a hundredth of the error before it


class Lens:
    """Bends rays by the coefficients `k1, k2, p1, p2, k3`."""

    def __init__(self, distortion: Floats) -> None:
        k1, k2, p1, p2, k3 = distortion
        self._radial = (k3, k2, k1, 1.0)
        self._decentring = complex(p2, p1)
        gains = np.polyval(self._radial, _SQUARED_RADII)
        bent = _SQUARED_RADII * gains**2
        # Far enough out a polynomial turns back, and would fold the room into the picture.
        rising = np.logical_and.accumulate(np.diff(bent, prepend=-1.0) > 0)
        self._squared_reach = _SQUARED_RADII[rising][-1]
        self._bent_squared_radii = bent[rising]
        self._inverse_gains = 1 / gains[rising]

    @property
    def field(self) -> float:
        """The radius within which each bent ray comes from exactly one straight one."""
        return float(np.sqrt(self._bent_squared_radii[-1]))

    def bend(self, rays: Rays) -> Rays:
        gains = np.polyval(self._radial, np.minimum(_squared(rays), self._squared_reach))
        return rays * gains + self._decentred(rays)

    def straighten(self, bent: Rays) -> Rays:
        rays = self._undo_radial(bent)
        for _ in range(_DECENTRING_STEPS if self._decentring else 0):
            rays = self._undo_radial(bent - self._decentred(rays))
        return rays

    def _undo_radial(self, bent: Rays) -> Rays:
        return bent * np.interp(_squared(bent), self._bent_squared_radii, self._inverse_gains)

    def _decentred(self, rays: Rays) -> Rays:
        return rays * (2 * self._decentring * rays.conj() + self._decentring.conjugate() * rays)


def corner_radius(camera_matrix: Floats, image_size: tuple[int, int]) -> float:
    """How far from the axis the bent ray at the picture's farthest corner is."""
    centre, focal = camera_matrix[:2, 2], camera_matrix.diagonal()[:2]
    return float(np.hypot(*np.maximum(centre, image_size - centre) / focal))


def _squared(rays: Rays) -> Floats:
    return (rays * rays.conj()).real

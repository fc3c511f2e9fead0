"""Slopes from shading.

Under a low light from direction u, matt cloth with slopes s has the brightness
`colour * (1 - s . u / rise)`, where `rise` is the tangent of the light's elevation.
Slopes are arrays of shape (2, height, width): the rise for each unit along x, and along y.
"""

import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.native.photometric import solve
from hemlight.smoothness.optics import directions

LEAST_SPREAD = 0.2  # of the lights about any line: 0, 45 and 90 degrees are just enough


def separates_colour(angles: tuple[float, ...]) -> bool:
    """Whether these lights can tell relief from dye: three or more, and not bunched in two."""
    towards = directions(angles)
    return len(angles) >= 3 and bool(np.linalg.norm(towards - towards.mean(0), -2) > LEAST_SPREAD)


def plain_slopes(pictures: Floats, angles: tuple[float, ...], rise: float) -> Floats:
    """Read all shading as slope, as is right for cloth of one colour."""
    return np.tensordot(-rise * np.linalg.pinv(directions(angles), 0.1), pictures - 1, axes=1)


def stereo_slopes(
    pictures: Floats, angles: tuple[float, ...], rises: float | Floats, trust: Flags | bool = True
) -> tuple[Floats, Floats]:
    """Separate slopes from colour by photometric stereo, and return both.

    At each pixel a light counts for less if it leaves the pixel in shadow, or so bright that it
    may be shining.

    Args:
        pictures: Three or more rectified pictures.
        angles: Where their lights are, in degrees.
        rises: The tangent of the lights' elevation: one for all, or one for each.
        trust: For each pixel of each picture, False where it is blown out.
    """
    leans = (-directions(angles) / np.reshape(rises, (-1, 1))).astype(np.float32)
    trusted = np.ascontiguousarray(np.broadcast_to(trust, pictures.shape)).view(np.uint8)
    rows = len(angles), -1
    solved = solve(pictures.reshape(rows), trusted.reshape(rows), leans)
    solved = solved.reshape(3, *pictures.shape[1:])
    return solved[:2], solved[2]


def relit(slopes: Floats, angle: float, rise: float) -> Floats:
    """The relief as white cloth under an even light from `angle` degrees. Flat cloth is 1."""
    towards = directions((angle,))[0] / np.float32(rise)
    return np.asarray(np.maximum(1 - towards[0] * slopes[0] - towards[1] * slopes[1], 0))

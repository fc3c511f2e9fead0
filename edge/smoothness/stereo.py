"""Slopes from shading.

Under a low light from direction u, matt cloth with slopes s has the brightness
`colour * (1 - s . u / rise)`, where `rise` is the tangent of the light's elevation.
Slopes are arrays of shape (2, height, width): the rise for each unit along x, and along y.
"""

import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.filters import TINY
from hemlight.smoothness.optics import directions

LEAST_SPREAD = 0.2  # of the lights about any line: 0, 45 and 90 degrees are just enough
STEEPEST = 1.5
SHADOW, LIT = 0.1, 0.5  # shares of a pixel's mean brightness
LEAST_TRUST = 0.02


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
    design = np.ones((len(angles), 3), np.float32)
    design[:, 1:] = -directions(angles) / np.reshape(rises, (-1, 1))
    mean = pictures.mean(axis=0) + np.float32(TINY)
    relative = (pictures / mean).reshape(len(angles), -1)

    weights = np.clip((relative - SHADOW) * np.float32(1 / (LIT - SHADOW)), 0, 1)
    weights /= 1 + 4 * np.maximum(relative - 1.25, 0) ** 2
    weights *= np.reshape(trust, (len(angles), -1) if np.ndim(trust) else ())
    weights += LEAST_TRUST

    colour, *tilts = _weighted_fit(design, relative, weights).reshape(3, *mean.shape)
    colour = np.maximum(colour, 0.3)
    return np.clip(np.array(tilts) / colour, -STEEPEST, STEEPEST), colour * mean


def relit(slopes: Floats, angle: float, rise: float) -> Floats:
    """The relief as white cloth under an even light from `angle` degrees. Flat cloth is 1."""
    towards = directions((angle,))[0] / np.float32(rise)
    return np.asarray(np.maximum(1 - towards[0] * slopes[0] - towards[1] * slopes[1], 0))


def _weighted_fit(design: Floats, values: Floats, weights: Floats) -> Floats:
    """Solve a weighted least-squares problem in three unknowns for every pixel, by elimination."""
    first, second = np.triu_indices(3)
    aa, ab, ac, bb, bc, cc = (design[:, first] * design[:, second]).T @ weights
    av, bv, cv = design.T @ (weights * values)
    mean_b, mean_c = ab / aa, ac / aa
    bb, bc, cc = bb - ab * mean_b, bc - ab * mean_c, cc - ac * mean_c
    bv, cv = bv - av * mean_b, cv - av * mean_c
    determinant = np.maximum(bb * cc - bc * bc, TINY)
    b, c = (cc * bv - bc * cv) / determinant, (bb * cv - bc * bv) / determinant
    return np.array([av / aa - b * mean_b - c * mean_c, b, c])

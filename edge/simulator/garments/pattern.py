"""What all pattern pieces share. Lengths are millimetres, with y down the upright garment."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hemlight.arrays import Floats, Points


@dataclass(frozen=True)
class Half:
    """The right half of a garment, from the centre line outwards. Names have no side."""

    pieces: list[Points]
    landmarks: dict[str, Floats]
    seams: list[Points]
    """The first runs along the band at the hem or the waist."""


class Cut(Protocol):
    """A pattern in one size."""

    def flat_measures(self) -> dict[str, float]:
        """The true measures, taken from the pattern itself."""

    def lay_half(self, rng: Generator, sloppiness: float) -> Half:
        """One half as a worker might leave it. Ordinary care is a sloppiness of 1."""


def curve(*controls: ArrayLike) -> Points:
    """A smooth line from the first control point to the last, cutting the corners between."""
    points = np.array(controls, float)
    for _ in range(4):
        steps = np.diff(points, axis=0)
        cuts = np.stack([points[:-1] + steps / 4, points[1:] - steps / 4], axis=1).reshape(-1, 2)
        points = np.vstack([points[:1], cuts[1:-1], points[-1:]])
    return points


def arch(end: Floats, depth: float, power: float = 2.0) -> Points:
    """A neck, waist or hem line: from the centre, `depth` below its end, out to that end."""
    share = np.linspace(0, 1, 20)
    return np.column_stack([end[0] * share, end[1] + depth * (1 - share**power)])


def width_at(edge: Points, y: float) -> float:
    """The whole garment's width at one level, from a right edge that runs downwards."""
    return 2 * float(np.interp(y, edge[:, 1], edge[:, 0]))


def length_of(line: Points) -> float:
    return float(np.linalg.norm(np.diff(line, axis=0), axis=1).sum())


def ease(share: Floats) -> Floats:
    """Rise smoothly from 0 to 1 as `share` does."""
    share = np.clip(share, 0, 1)
    return share * share * (3 - 2 * share)


def sometimes(rng: Generator, chance: float, low: float, high: float) -> float:
    """A feature that only some cuts have: 0, or a size between the two limits."""
    return rng.uniform(low, high) if rng.random() < chance else 0.0

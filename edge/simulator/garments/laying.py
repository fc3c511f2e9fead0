"""A garment cut from a random pattern and laid on the table, upright, in millimetres."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import shapely
from numpy.random import Generator

from hemlight.arrays import Floats, Points
from hemlight.garment.types import GarmentType, starter_types
from hemlight.simulator.garments.bottoms import TrouserRanges, cut_skirt
from hemlight.simulator.garments.pattern import Cut
from hemlight.simulator.garments.tops import TopRanges

MIRROR = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class Offer:
    """A factory's range of one type of garment."""

    cut: Callable[[Generator], Cut]
    edge_height_mm: tuple[float, float]


RANGES = {
    "tshirt": Offer(
        TopRanges((1.05, 1.65), (0.24, 0.56), (24, 56), (0.8, 1), 0.15, 0, (0, 5)), (1, 4)
    ),
    "longsleeve": Offer(
        TopRanges((0.95, 1.6), (0.85, 1.42), (30, 56), (0.45, 0.8), 0.2, 0.4, (0, 7)), (1, 10)
    ),
    "jacket": Offer(
        TopRanges((1.0, 1.6), (1.0, 1.35), (35, 50), (0.6, 0.85), 0.97, 0.15, (4, 20)), (6, 20)
    ),
    "pants": Offer(TrouserRanges((0.95, 2.1), (0.2, 0.52), (1, 11), 0.25), (2, 8)),
    "shorts": Offer(TrouserRanges((0.1, 0.75), (0.38, 0.56), (5, 25), 0), (2, 8)),
    "skirt": Offer(cut_skirt, (1, 6)),
}


@dataclass(frozen=True)
class LaidGarment:
    """`on_outline` is where each landmark shows, which for a covered one is not where it is."""

    type: GarmentType
    cloth: shapely.Polygon
    landmarks: Points
    on_outline: Points
    seams: list[Points]
    truth_mm: dict[str, float]
    edge_height_mm: float
    crowded: list[int]
    """The landmarks of a limb that lies on another piece."""
    flap: shapely.Geometry | None = None
    """The cloth that a fold has laid on top."""
    hand: shapely.Geometry | None = None

    def moved(self, move: Callable[[Points], Points]) -> Self:
        cloth, flap, hand = shapely.transform([self.cloth, self.flap, self.hand], move)
        return replace(
            self,
            cloth=cloth,
            flap=flap,
            hand=hand,
            landmarks=move(self.landmarks),
            on_outline=move(self.on_outline),
            seams=[move(seam) for seam in self.seams],
        )


def lay_garment(
    type_name: str, rng: Generator, sloppiness: float = 1.0, cut: Cut | None = None
) -> LaidGarment:
    """Cut a garment and lay it. Ordinary care is a sloppiness of 1, and none at all about 4."""
    garment_type, offer = starter_types()[type_name], RANGES[type_name]
    cut = cut or offer.cut(rng)
    left, right = cut.lay_half(rng, sloppiness), cut.lay_half(rng, sloppiness)
    named = {f"{name}_right": point for name, point in right.landmarks.items()}
    named |= {f"{name}_left": point * MIRROR for name, point in left.landmarks.items()}
    landmarks = np.array([(right.landmarks | named)[name] for name in garment_type.landmarks])
    outlines = [piece * MIRROR for piece in left.pieces] + right.pieces
    pieces = [largest(shapely.make_valid(shapely.Polygon(piece))) for piece in outlines]
    on_outline, crowded = _uncover(garment_type, landmarks, pieces)
    rounding = rng.uniform(0.5, 3) * sloppiness**1.5
    cloth = shapely.union_all(shapely.buffer(pieces, 0.01, quad_segs=1))
    cloth = largest(cloth.buffer(-rounding, quad_segs=3).buffer(rounding, quad_segs=3))
    truth = cut.flat_measures()
    return LaidGarment(
        type=garment_type,
        cloth=cloth.segmentize(8),
        landmarks=landmarks,
        on_outline=on_outline,
        seams=[np.vstack([left.seams[0][::-1] * MIRROR, right.seams[0]])]
        + [seam * MIRROR for seam in left.seams[1:]]
        + right.seams[1:],
        truth_mm={name: float(truth[name]) for name in garment_type.measures},
        edge_height_mm=rng.uniform(*offer.edge_height_mm),
        crowded=crowded,
    ).moved(unflatten(rng, sloppiness))


def largest(geometry: shapely.Geometry) -> shapely.Polygon:
    return max(shapely.get_parts(shapely.get_parts(geometry)), key=lambda part: part.area)


def _uncover(
    garment_type: GarmentType, landmarks: Points, pieces: list[shapely.Polygon]
) -> tuple[Points, list[int]]:
    """Follow each armpit or crotch down to where the two pieces that meet there part company."""
    on_outline, crowded = landmarks.copy(), []
    meetings = {"crotch": pieces[:2], "armpit_left": pieces[:2], "armpit_right": pieces[2:]}
    for index, name in enumerate(garment_type.landmarks):
        if name not in meetings:
            continue
        one, other = (piece.buffer(0.01, quad_segs=1) for piece in meetings[name])
        overlap = shapely.get_coordinates(one & other)
        if not len(overlap):  # a sleeve that is twisted over itself
            continue
        notch = on_outline[index] = overlap[overlap[:, 1].argmax()]
        for neighbour in (index - 1, (index + 1) % len(landmarks)):
            if np.linalg.norm(landmarks[neighbour] - notch) < 8 or (one & other).covers(
                shapely.Point(landmarks[neighbour])
            ):
                crowded += [index, neighbour]
    return on_outline, crowded


def unflatten(rng: Generator, sloppiness: float) -> Callable[[Points], Points]:
    """Cloth is never quite flat: it shears in long waves, ripples, and loses some to creases."""
    wavelengths = np.array([1400, 900, 600, 350, 160, 90, 55]) * rng.uniform(0.8, 1.25, 7)
    heights = np.array([2.0, 1.0, 0.5, 0.25, 0.12, 0.08, 0.05]) * rng.normal(0, 0.7, 7)
    angles, phases = rng.uniform(0, 2 * np.pi, (2, 7))
    waves = np.array([np.cos(angles), np.sin(angles)]) * 2 * np.pi / wavelengths
    shifts = np.array([-np.sin(angles), np.cos(angles)]) * heights * sloppiness**1.5
    kept: Floats = 1 - rng.uniform(0, 0.002, 2) * sloppiness
    return lambda points: points * kept + np.sin(points @ waves + phases) @ shifts.T

"""Outlines from the simulator, as the mix of good, bad and foreign ones that teaches the most."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator
from shapely import affinity

from hemlight.arrays import Points
from hemlight.garment.faults import Fault
from hemlight.garment.segments import root_area
from hemlight.simulator.garments import mishaps, oddments
from hemlight.simulator.garments.bottoms import TrouserRanges
from hemlight.simulator.garments.laying import RANGES, LaidGarment, largest, lay_garment
from hemlight.simulator.garments.pattern import Cut
from hemlight.simulator.garments.tops import TopCut, TopRanges
from hemlight.training.garment.examples import UNKNOWN, Example, anchors_of, evenly

MIX = {
    "careful": 0.19,
    "patterned": 0.05,
    "careless": 0.25,
    "folded": 0.16,
    "touched": 0.05,
    "crumpled": 0.18,
    "odd": 0.12,
}
UNUSUAL_CUTS: dict[str, Callable[[Generator], Cut]] = {
    "tshirt": TopRanges((0.8, 1.8), (0.15, 0.7), (8, 60), (0.6, 1.05), 0.25, 0.1, (0, 8)),
    "longsleeve": TopRanges((0.75, 1.7), (0.72, 1.5), (16, 42), (0.5, 0.9), 0.25, 0.4, (10, 40)),
    "jacket": TopRanges((0.9, 1.9), (0.95, 1.5), (22, 45), (0.55, 0.85), 1, 0.15, (15, 38)),
    "pants": TrouserRanges((0.85, 1.9), (0.16, 0.75), (0, 16), 0.3),
    "shorts": TrouserRanges((0.02, 0.6), (0.42, 0.6), (3, 32), 0, shortest_leg_mm=22),
}
"""Beyond a factory's ordinary range: cap sleeves, full sleeves, wide legs, very short legs."""


def simulate_examples(count: int, rng: Generator) -> list[Example]:
    return [_example(kind, rng) for kind in rng.choice(list(MIX), count, p=list(MIX.values()))]


def spoiled(example: Example, rng: Generator) -> Example:
    """A real outline, folded or touched, so that looking real is not learned as looking sound."""
    assert example.type is not None
    assert example.landmarks is not None
    mm_per_px = rng.uniform(450, 750) / root_area(example.outline)
    cloth = largest(shapely.make_valid(shapely.Polygon(example.outline * mm_per_px)))
    landmarks = example.landmarks * mm_per_px
    laid = LaidGarment(example.type, cloth, landmarks, landmarks, [], {}, 0, [])
    if rng.random() < 0.25:
        labelled = _labelled(laid, laid, largest(cloth | _intruder(laid, rng)), Fault.TOUCHED)
    else:
        folded = mishaps.fold(laid, rng, (50, 160 if rng.random() < 0.6 else 450))
        labelled = _labelled(laid, folded, folded.cloth, Fault.FOLDED)
    return replace(labelled, buried=None)


def _example(kind: str, rng: Generator) -> Example:
    if kind == "odd":
        make = oddments.ODDMENTS[rng.integers(len(oddments.ODDMENTS))]
        return Example(_outline(make(rng)), None)
    careful = kind in ("careful", "patterned") or (kind == "folded" and rng.random() < 0.5)
    name = rng.choice(list(RANGES))
    cut = UNUSUAL_CUTS[name](rng) if name in UNUSUAL_CUTS and rng.random() < 0.4 else None
    if isinstance(cut, TopCut) and rng.random() < 0.5:
        cut = cut.restyled(rng)
    laid = lay_garment(name, rng, 1 if careful else rng.uniform(1.3, 4), cut)
    garment = laid
    if kind == "folded":
        garment = mishaps.fold(laid, rng, (20, 160 if rng.random() < 0.75 else 450))
    for _ in range(rng.choice([0, 1, 1, 2, 3]) if kind == "crumpled" else 0):
        garment = mishaps.fold(garment, rng, (15, 170))
    shape = garment.cloth.buffer(0)
    if kind == "patterned":  # which cuts corners off as a fold does, so it teaches no faults
        return replace(_labelled(laid, laid, _blunted(laid, rng), Fault.NONE), faults=None)
    if kind == "touched":
        shape = largest(shape | _intruder(garment, rng))
    if not careful and rng.random() < 0.6:  # shadow and bunched cloth blunt a notch
        radius = rng.exponential(5 if rng.random() < 0.7 else 14)
        shape = largest(shape.buffer(radius, quad_segs=4).buffer(-radius, quad_segs=4))
    fault = {"folded": Fault.FOLDED, "crumpled": Fault.FOLDED, "touched": Fault.TOUCHED}
    return _labelled(laid, garment, shape, fault.get(kind, Fault.NONE), rough=kind == "crumpled")


def _labelled(
    before: LaidGarment,
    after: LaidGarment,
    shape: shapely.Polygon,
    fault: Fault,
    *,
    rough: bool = False,
) -> Example:
    """The outline of `shape`, with the `fault` wherever it strays from the garment `before`."""
    outline = _outline(shape)
    anchors = anchors_of(outline, after.on_outline)
    faults = np.full(len(outline), UNKNOWN if rough else Fault.NONE, np.int8)
    if fault:
        faults[~shapely.dwithin(_prepared_edge(before), shapely.points(outline), 7)] = fault
    for anchor in anchors[after.crowded]:
        faults[np.arange(anchor - 8, anchor + 9) % len(faults)] = Fault.CROWDED
    landmarks = _targets(after, outline, outline[anchors])
    buried = np.linalg.norm(after.landmarks - landmarks, axis=1) / root_area(outline)
    return Example(outline, after.type, landmarks, anchors, faults, rough, buried)


def _targets(garment: LaidGarment, outline: Points, anchors: Points) -> Points:
    """A landmark belongs on the outline, unless a fold or the legs have carried it inside."""
    on_edge = shapely.shortest_line(shapely.LinearRing(outline), shapely.points(garment.on_outline))
    nearest = shapely.get_coordinates(on_edge)[::2]
    shown = np.where(
        np.linalg.norm(nearest - anchors, axis=1, keepdims=True) < 12, nearest, anchors
    )
    is_armpit = np.char.startswith(garment.type.landmarks, "armpit")
    covered = np.linalg.norm(garment.landmarks - garment.on_outline, axis=1) > 20
    return np.where((covered & ~is_armpit)[:, None], garment.landmarks, shown)


def _blunted(garment: LaidGarment, rng: Generator) -> shapely.Polygon:
    """As it seems if it has marks in the mat's colour, once they are bridged."""
    width = rng.uniform(6, 28)
    spots = garment.on_outline + rng.normal(0, 0.7 * width, garment.on_outline.shape)
    marks = shapely.buffer(shapely.points(spots[rng.random(len(spots)) < 0.5]), width, quad_segs=3)
    shown = largest(garment.cloth.buffer(0) - shapely.union_all(marks))
    radius = width * rng.uniform(0.5, 1.5)
    return largest(shown.buffer(radius, quad_segs=4).buffer(-radius, quad_segs=4))


def _intruder(garment: LaidGarment, rng: Generator) -> shapely.Geometry:
    if rng.random() < 0.65:
        view = garment.cloth.envelope.buffer(rng.uniform(40, 400), join_style="mitre")
        return view & mishaps.touch(garment, rng).hand
    thing = (oddments.slab if rng.random() < 0.6 else oddments.heap)(rng)
    thing = affinity.rotate(affinity.scale(thing, *[rng.uniform(0.35, 1)] * 2), rng.uniform(0, 360))
    spot = garment.cloth.exterior.interpolate(rng.random(), normalized=True)
    return affinity.translate(thing, spot.x - thing.centroid.x, spot.y - thing.centroid.y)


def _prepared_edge(garment: LaidGarment) -> shapely.LinearRing:
    edge = garment.cloth.exterior.simplify(1)
    shapely.prepare(edge)
    return edge


def _outline(shape: shapely.Polygon) -> Points:
    return evenly(shapely.get_coordinates(shape.exterior)[:-1])

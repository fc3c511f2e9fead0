"""Things on a table that are no known garment: hats, shoes, vests, heaps, keyboards, phones."""

import numpy as np
import shapely
from numpy.random import Generator
from shapely import affinity

from hemlight.simulator.garments.laying import largest
from hemlight.simulator.garments.pattern import curve, sometimes


def heap(rng: Generator) -> shapely.Polygon:
    lumps = [
        shapely.MultiPoint(rng.normal(rng.normal(0, 55, 2), 60, (5, 2))).convex_hull
        for _ in range(rng.integers(1, 7))
    ]
    return largest(shapely.union_all(lumps).buffer(rng.uniform(5, 45), quad_segs=4))


def slab(rng: Generator) -> shapely.Polygon:
    """A keyboard, a phone, a sheet of paper or a folded stack."""
    width = rng.uniform(120, 400)
    box = shapely.box(0, 0, width, width * rng.uniform(0.3, 1))
    return box.buffer(rng.uniform(0.5, 20), quad_segs=4)


def hat(rng: Generator) -> shapely.Polygon:
    """A beanie laid flat, with or without a bobble, or a peaked cap seen from above."""
    height, brim = rng.uniform(150, 290), rng.uniform(85, 115)
    side = curve(
        (0, -height),
        (rng.uniform(15, 85), -height * rng.uniform(0.88, 1)),
        (rng.uniform(80, 110), -height * rng.uniform(0.45, 0.8)),
        (100, -40),
        (brim, 0),
    )
    pieces = [shapely.Polygon(np.vstack([side, side[::-1] * (-1, 1)])).buffer(0)]
    if bobble := sometimes(rng, 0.3, 10, 40):
        pieces.append(shapely.Point(rng.normal(0, 5), -height - 0.7 * bobble).buffer(bobble))
    if turn_up := sometimes(rng, 0.35, 25, 70):
        pieces.append(shapely.box(-brim - 6, -turn_up, brim + 6, 0))
    peak = rng.uniform(3, 25) + sometimes(rng, 0.45, 20, 80)
    pieces.append(affinity.scale(shapely.Point(rng.normal(0, 6), -1).buffer(1), brim, peak))
    return _softened(shapely.union_all(pieces), rng.uniform(3, 30))


def knitted_hat(rng: Generator) -> shapely.Polygon:
    """A beanie whose crown is gathered flat. It has a skirt's outline, but for round shoulders."""
    height, crown = rng.uniform(150, 260), rng.uniform(35, 75)
    turn_up, step = rng.uniform(45, 85), sometimes(rng, 0.75, 2, 12)
    side = curve(
        (0, -height - rng.uniform(0, 10)),
        (0.7 * crown, -height),
        (crown, -height + rng.uniform(0, 12)),
        (rng.uniform(0.5, 1) * (100 - crown) + crown - step, -0.65 * height),
        (100 - step, -turn_up),
    )
    side = np.vstack([side, [(100, -turn_up), (100 + rng.normal(0, 4), 0), (0, rng.normal(2, 4))]])
    whole = shapely.Polygon(np.vstack([side, side[::-1] * (-1, 1)])).buffer(0)
    return _softened(whole, rng.uniform(4, 16))


def shoes(rng: Generator) -> shapely.Polygon:
    """One shoe or boot, or a pair side by side, from above or from the side."""
    heel, ball, shaft = rng.uniform(25, 50), rng.uniform(38, 58), sometimes(rng, 0.45, 40, 220)
    length, gap = rng.uniform(110, 220), rng.uniform(0.75, 1.05)
    shoe = (shapely.Point(0, 0).buffer(heel) | shapely.Point(0, length).buffer(ball)).convex_hull
    if shaft:
        leaning = shaft * rng.uniform(0, 1)
        shoe |= shapely.LineString([(0, 20), (shaft, -leaning)]).buffer(50, cap_style="flat")
    other = affinity.rotate(shoe, rng.normal(0, 9))
    other = affinity.translate(other, gap * (ball + heel), rng.normal(0, 12 + shaft / 3))
    return _softened(shoe if rng.random() < 0.2 else shoe | other, rng.uniform(2, 12))


def sleeveless(rng: Generator) -> shapely.Polygon:
    """A vest or a dress: a garment, but of none of the starter types."""
    neck, strap = rng.uniform(80, 140), rng.uniform(12, 95)
    armhole, chest = rng.uniform(130, 270), rng.uniform(200, 250)
    length = rng.uniform(520, 800) + sometimes(rng, 0.45, 100, 600)
    shoulder, hem = (neck + strap, 0.3 * strap), chest + sometimes(rng, 0.6, -10, 0.25 * length)
    neck_drop, waist = rng.uniform(10, 140), chest * rng.uniform(0.8, 1.05)
    half = np.vstack(
        [
            curve((0, neck_drop), (0.8 * neck, neck_drop), (neck, 0)),
            curve(shoulder, (shoulder[0] - rng.uniform(0, 30), 0.8 * armhole), (chest, armhole)),
            curve((chest, armhole), (waist, armhole + 200), (hem, length)),
            curve((hem, length), (hem / 2, bottom := length + rng.uniform(0, 60)), (0, bottom)),
        ]
    )
    whole = shapely.Polygon(np.vstack([half, half[::-1] * (-1, 1)]))
    return _softened(whole.buffer(0), rng.uniform(1, 5))


def _softened(shape: shapely.Geometry, radius: float) -> shapely.Polygon:
    return largest(shape.buffer(-radius, quad_segs=4).buffer(radius, quad_segs=4))


ODDMENTS = (heap, slab, *[hat] * 3, *[knitted_hat] * 2, *[shoes] * 2, *[sleeveless] * 2)

"""What goes wrong on the table: a fold, a tuck, a hand left on the garment."""

from dataclasses import replace

import numpy as np
import shapely
from numpy.random import Generator

from hemlight.arrays import Floats, Points
from hemlight.simulator.garments.laying import LaidGarment, largest

FAR_MM = 4000


def fold(
    garment: LaidGarment,
    rng: Generator,
    depth_mm: tuple[float, float] = (15, 150),
    *,
    under: bool = False,
) -> LaidGarment:
    """Fold the cloth along a straight line near its edge. A tuck folds it under, out of sight."""
    cloth = garment.cloth.buffer(0)
    edge = shapely.get_coordinates(cloth.convex_hull.exterior.segmentize(10))
    if rng.random() < 0.5:
        spot = edge[rng.integers(len(edge))]
    else:  # corners and the ends of limbs fold more often than their share of the edge
        corner = garment.landmarks[rng.integers(len(garment.landmarks))]
        spot = edge[np.linalg.norm(edge - corner, axis=1).argmin()]
    nearby = cloth & shapely.Point(spot).buffer(rng.uniform(120, 400))
    if nearby.is_empty:
        nearby = cloth
    outward = _heading(np.angle((spot - nearby.centroid.coords[0]) @ (1, 1j)) + rng.normal(0, 0.35))
    reach = (shapely.get_coordinates(nearby) - spot) @ outward
    origin = spot + outward * (reach.max() - min(rng.uniform(*depth_mm), 0.6 * np.ptp(reach)))

    along = outward[::-1] * (-1, 1)
    corners = np.array([[-1, 0], [1, 0], [1, 1], [-1, 1]]) @ np.array([along, outward])
    beyond = shapely.get_parts(cloth & shapely.Polygon(origin + FAR_MM * corners))
    lifted = min(beyond, key=shapely.Point(spot).distance).buffer(0.01, quad_segs=1)

    def turned(points: Points, times: float = 2) -> Points:
        return points - times * np.outer((points - origin) @ outward, outward)

    def carried(points: Points, times: float) -> Points:
        on_flap = shapely.distance(lifted, shapely.points(points)) < 8
        on_flap &= (points - origin) @ outward > 0
        return np.where(on_flap[:, None], turned(points, times), points)

    flap = shapely.transform(lifted, turned).buffer(0).buffer(0.05, quad_segs=1)
    return replace(
        garment,
        cloth=largest((cloth - lifted) | flap),
        landmarks=carried(garment.landmarks, 2),
        on_outline=carried(garment.on_outline, 1),
        flap=None if under else flap,
    )


def touch(garment: LaidGarment, rng: Generator) -> LaidGarment:
    """Rest a hand on the garment's edge, its arm reaching in from beyond the table."""
    edge = garment.cloth.exterior
    spot = np.array(edge.interpolate(rng.random(), normalized=True).coords[0])
    angle = np.angle((spot - garment.cloth.centroid.coords[0]) @ (1, 1j)) + rng.normal(0, 0.4)
    outward = _heading(angle)
    palm = spot + outward * rng.uniform(-80, 95)
    fingers = [
        shapely.LineString([palm, palm - _heading(angle + spread) * length]).buffer(9, quad_segs=3)
        for spread, length in ((-0.35, 105), (-0.12, 125), (0.1, 130), (0.3, 120), (1.0, 95))
    ]
    arm = shapely.LineString([palm, palm + outward * FAR_MM]).buffer(rng.uniform(28, 45))
    return replace(garment, hand=shapely.union_all([arm, shapely.Point(palm).buffer(46), *fingers]))


def _heading(angle: float) -> Floats:
    return np.array([np.cos(angle), np.sin(angle)])

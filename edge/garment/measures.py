"""From taped geometry to measures with intervals: the Lasso's correction, and each one's doubt."""

import functools
import math
from collections.abc import Mapping
from itertools import combinations

import numpy as np

from hemlight.arrays import Floats
from hemlight.garment.geometry import Taped, chords, length_of, tape_all
from hemlight.garment.landmarks import Layout
from hemlight.garment.model import Regression, TypeModel
from hemlight.garment.records import Measure
from hemlight.garment.types import Side, twin

LEAST_ERROR_MM = 0.6
"""Cloth never lies the same way twice."""
_WIDTH_SHARES = (0.25, 0.5, 0.75)
_SKEW_GAIN = 3.0


class Dimensions:
    """All that can be taped on one layout, for a Lasso to choose from."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.taped = tape_all(layout)

    def sides(self, measure: str) -> dict[Side | None, Taped]:
        return {side: taped for (name, side), taped in self.taped.items() if name == measure}

    def geometric(self, measure: str) -> Taped:
        """The mean of a measure's sides, or zeros for one that has no definition."""
        sides = self.sides(measure).values()
        count = max(len(sides), 1)
        length = sum(side.length_mm for side in sides) / count
        return Taped(length, math.hypot(*(side.error_mm for side in sides)) / count, [])

    @functools.cached_property
    def distances(self) -> dict[str, float]:
        """Between each two landmarks: all that the published method offers its Lasso."""
        points = self.layout.landmarks.view(complex)[:, 0].tolist()
        named = combinations(zip(self.layout.type.landmarks, points, strict=True), 2)
        return {f"{one} to {other}": abs(start - end) for (one, start), (other, end) in named}

    @functools.cached_property
    def all(self) -> dict[str, float]:
        """The distances, with the length of each edge, widths between twin edges, and measures."""
        garment_type = self.layout.type
        parts = zip(garment_type.parts, self.layout.parts, strict=True)
        edges = {name: part.view(complex)[:, 0] for name, part in parts}
        lengths = {f"along {name}": length_of(chords(edge)) for name, edge in edges.items()}
        widths = {
            f"across {name} at {share}": abs(_at(edge, share) - _at(edges[twin(name)], 1 - share))
            for name, edge in edges.items()
            if name < twin(name)
            for share in _WIDTH_SHARES
        }
        measures = {name: self.geometric(name).length_mm for name in garment_type.measures}
        return self.distances | lengths | widths | measures


def estimate(
    dimensions: Dimensions, model: TypeModel, slack_mm: float, scale_error: float
) -> dict[str, Measure]:
    """`slack_mm` is how far a fold too small to refuse may have put any measure out."""
    return {
        name: _measure(dimensions, name, regression, slack_mm, scale_error)
        for name, regression in model.regressions.items()
    }


def correction(dimensions: Dimensions, weights: Mapping[str, float]) -> float:
    return sum(weight * dimensions.all[name] for name, weight in weights.items())


def standard_error(taped: Taped) -> float:
    return math.hypot(taped.error_mm, LEAST_ERROR_MM)


def skew(layout: Layout) -> Floats:
    """How much each distance between landmarks differs from its mirror image, for unit area."""
    points = layout.landmarks.view(complex)
    distances = np.abs(points - points.T) / layout.root_area
    twins = layout.type.twins
    return np.asarray(np.abs(distances - distances[twins][:, twins]))


def unusual_skew(layout: Layout, model: TypeModel) -> float:
    """A tuck leaves a clean edge, and shows only as one side being unlike the other."""
    if model.usual_skew is None:
        return 0.0
    return _SKEW_GAIN * max(float((skew(layout) - model.usual_skew).max()), 0) * layout.root_area


def _measure(
    dimensions: Dimensions, name: str, regression: Regression, slack_mm: float, scale_error: float
) -> Measure:
    shift = regression.intercept_mm + correction(dimensions, regression.weights)

    def bounded(taped: Taped, sides: dict[str, Measure] | None = None) -> Measure:
        value = taped.length_mm + shift
        shares = regression.allowance + scale_error
        half = math.hypot(regression.reach * standard_error(taped), shares * value) + slack_mm
        return Measure(
            round(value, 2), round(max(value - half, 0), 2), round(value + half, 2), sides
        )

    if not regression.geometric:
        return bounded(Taped(0, 0, []))
    sides = {str(side): bounded(taped) for side, taped in dimensions.sides(name).items() if side}
    return bounded(dimensions.geometric(name), sides or None)


def _at(edge: Floats, share: float) -> complex:
    index, rest = divmod(share * (len(edge) - 1), 1)
    return complex(edge[int(index)] * (1 - rest) + edge[int(index) + 1] * rest)

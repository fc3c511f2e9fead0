"""Taping the garment as it lies: each measure by its definition, in millimetres.

Points are complex numbers, x + iy, so that turning into a measure's own frame is one product.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hemlight.arrays import Floats
from hemlight.garment.landmarks import Layout
from hemlight.garment.types import Definition

_CHORD_POINTS = 8
"""A tape spans small ripples, so an edge is taped in chords of this many outline points."""
_EDGE_REACH_MM = 60
_TAPER = 0.15
"""How fast a width may change where its edge cannot be seen, in mm for each mm."""


class Taped(NamedTuple):
    length_mm: float
    error_mm: float
    """The standard error that the landmarks' own errors cause."""
    line: list[complex]


def chords(edge: Floats) -> list[complex]:
    count = max(round(len(edge) / _CHORD_POINTS), 1)
    return [edge.item(index * (len(edge) - 1) // count) for index in range(count + 1)]


def length_of(line: list[complex]) -> float:
    return sum(abs(end - start) for start, end in pairwise(line))


class Tape:
    """Takes lengths from one garment as it lies."""

    def __init__(self, layout: Layout) -> None:
        self._type = layout.type
        self._landmarks: list[complex] = layout.landmarks.view(complex)[:, 0].tolist()
        self._errors: list[float] = layout.errors.tolist()
        edges = (part.view(complex)[:, 0] for part in layout.parts)
        self.edges = dict(zip(layout.type.parts, edges, strict=True))
        if layout.type.axis:
            top, bottom = (self.point(name)[0] for name in layout.type.axis)
            self.down = _unit(bottom - top)
        else:
            named = zip(layout.type.landmarks, self._landmarks, strict=True)
            sides = {"left": -1, "right": 1}
            self.down = _unit(
                1j * sum(at * sides.get(name.split("_")[-1], 0) for name, at in named)
            )

    def take(self, definition: Definition) -> Taped:
        if definition.across:
            return self._across(definition)
        if definition.down_to:
            return self._down_to(definition)
        (start, start_error), (end, end_error) = map(self.point, definition.points)
        line = self._along(*definition.along) if definition.along else [start, end]
        return Taped(length_of(line), math.hypot(start_error, end_error), line)

    def point(self, name: str) -> tuple[complex, float]:
        indices = self._type.points[name]
        if len(indices) == 1:
            return self._landmarks[indices[0]], self._errors[indices[0]]
        error = math.hypot(*(self._errors[index] for index in indices))
        return sum(self._landmarks[index] for index in indices) / len(indices), error / len(indices)

    def _along(self, start: str, end: str) -> list[complex]:
        first, last = (self._type.landmarks.index(name) for name in (start, end))
        names = (self._type.parts * 2)[first : first + (last - first) % len(self._type.parts)]
        return [point for name in names for point in chords(self.edges[name])]

    def _across(self, definition: Definition) -> Taped:
        origin, level_error = self.point(definition.at[0])
        origin += definition.share * (self.point(definition.at[-1])[0] - origin)
        down = self.heading(definition.square_to[0], origin) if definition.square_to else self.down
        origin += definition.down_mm * down
        ends = [_crossing(self.edges[part], origin, down) for part in definition.across]
        (one, one_slope, one_unseen), (other, other_slope, other_unseen) = ends
        taper = min(abs(one_slope - other_slope), 1) + _TAPER
        error = math.hypot(level_error * taper, _TAPER * (one_unseen + other_unseen))
        return Taped(abs(other - one), error, [one, other])

    def _down_to(self, definition: Definition) -> Taped:
        start, start_error = self.point(definition.at[0])
        end, _, unseen = _crossing(self.edges[definition.down_to[0]], start, self.down * 1j)
        # A landmark is least sure along the edge, which here runs mostly across the measure.
        return Taped(abs(end - start), math.hypot(0.5 * start_error, _TAPER * unseen), [start, end])

    def heading(self, part: str, beside: complex) -> complex:
        """The direction of an edge near a point, running away from the top of the garment."""
        edge = self.edges[part]
        nearest = int(np.abs(edge - beside).argmin())
        reach = max(round(_EDGE_REACH_MM * len(edge) / (abs(edge[-1] - edge[0]) + 1) / 2), 1)
        heading = _unit(edge[min(nearest + reach, len(edge) - 1)] - edge[max(nearest - reach, 0)])
        return heading if (heading / self.down).real > 0 else -heading


def _crossing(edge: Floats, origin: complex, normal: complex) -> tuple[complex, float, float]:
    """Where an edge crosses the line through `origin` that is square to `normal`.

    Also the edge's slope there, and how far it had to be extended to reach the line.
    """
    turned = (edge - origin) * normal.conjugate()
    nearest = int(np.abs(turned.real).argmin())
    local: list[complex] = turned[max(nearest - 2, 0) : nearest + 3].tolist()
    run = local[-1] - local[0]
    slope = run.imag / run.real if abs(run.real) > 0.3 * abs(run.imag) else 0.0
    at_end = nearest in (0, len(edge) - 1)
    middle = local[min(nearest, 2)] if at_end else sum(local) / len(local)
    aside = middle.imag - slope * max(min(middle.real, 10), -10)
    return origin + 1j * aside * normal, slope, abs(middle.real) if at_end else 0.0


def _unit(vector: complex) -> complex:
    return complex(vector / abs(vector)) if vector else 1j

"""Taping the garment as it lies: each measure by its definition, in millimetres.

Points are complex numbers, x + iy, so that turning into a measure's own frame is one product.
"""

import math
from typing import NamedTuple

from hemlight.garment.landmarks import Layout
from hemlight.garment.types import Definition
from hemlight.native.taping import chords, crossing, heading, length_of, point_at

_EDGE_REACH_MM = 60
_TOP_OF_EDGE = (0, 0.02, 0.15)
_CARRIED = 0.4
"""The share of its slope that an edge is taken to keep, once it is out of sight."""
_TAPER = 0.15
"""How fast a width may change where its edge cannot be seen, in mm for each mm."""


class Taped(NamedTuple):
    length_mm: float
    error_mm: float
    """The standard error that the landmarks' own errors cause."""
    line: list[complex]


class Tape:
    """Takes lengths from one garment as it lies."""

    def __init__(self, layout: Layout) -> None:
        self._type, self._root_area = layout.type, layout.root_area
        self._landmarks: list[complex] = layout.landmarks.view(complex)[:, 0].tolist()
        self._errors: list[float] = layout.errors.tolist()
        self.edges = dict(zip(layout.type.parts, layout.parts, strict=True))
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
        indices, landmarks, errors = self._type.points[name], self._landmarks, self._errors
        if len(indices) == 1:
            return landmarks[indices[0]], errors[indices[0]]
        place, variance = 0j, 0.0
        for index in indices:
            place, variance = place + landmarks[index], variance + errors[index] ** 2
        return place / len(indices), math.sqrt(variance) / len(indices)

    def _along(self, start: str, end: str) -> list[complex]:
        first, last = (self._type.landmarks.index(name) for name in (start, end))
        names = (self._type.parts * 2)[first : first + (last - first) % len(self._type.parts)]
        return [point for name in names for point in chords(self.edges[name])]

    def _across(self, definition: Definition) -> Taped:
        origin, level_error = self.point(definition.at[0])
        origin += definition.share * (self.point(definition.at[-1])[0] - origin)
        down = self.heading(definition.square_to[0], origin) if definition.square_to else self.down
        origin += definition.down_mm * down
        ends = [crossing(self.edges[part], origin, down) for part in definition.across]
        (one, one_slope, one_unseen), (other, other_slope, other_unseen) = ends
        taper = min(abs(one_slope - other_slope), 1) + _TAPER
        error = math.hypot(level_error * taper, _TAPER * (one_unseen + other_unseen))
        return Taped(abs(other - one), error, [one, other])

    def _down_to(self, definition: Definition) -> Taped:
        start, start_error = self.point(definition.at[0])
        end, _, unseen = crossing(self.edges[definition.down_to[0]], start, self.down * 1j)
        # A landmark is least sure along the edge, which here runs mostly across the measure.
        return Taped(abs(end - start), math.hypot(0.5 * start_error, _TAPER * unseen), [start, end])

    def carried_on(self, parts: tuple[str, ...], depth: float) -> float:
        """The width between two edges, where they run on up under whatever covers them.

        It is taken `depth` times the square root of the area below the top of the garment.
        """
        level = min((at / self.down).real for at in self._landmarks) + depth * self._root_area
        sides = []
        for part in parts:
            edge = self.edges[part]
            if (point_at(edge, 1) / self.down).real < (point_at(edge, 0) / self.down).real:
                edge = edge[::-1].copy()
            end, top, lower = (point_at(edge, share) / self.down for share in _TOP_OF_EDGE)
            slope = (lower - top).imag / max((lower - top).real, 1)
            straight_on = top.imag + slope * (level - top.real)
            sides.append(end.imag + _CARRIED * (straight_on - end.imag))
        return abs(sides[1] - sides[0])

    def heading(self, part: str, beside: complex) -> complex:
        """The direction of an edge near a point, running away from the top of the garment."""
        chord = _unit(heading(self.edges[part], beside, _EDGE_REACH_MM))
        return chord if (chord / self.down).real > 0 else -chord


def _unit(vector: complex) -> complex:
    return complex(vector / abs(vector)) if vector else 1j

"""All that can be taped on a garment, by name, for a Lasso to choose from."""

import functools
import math
from collections.abc import Callable
from itertools import combinations

from hemlight.garment.geometry import Tape, Taped
from hemlight.garment.landmarks import Layout
from hemlight.garment.types import GarmentType, Side, twin
from hemlight.native.taping import chords, length_of, point_at

_WIDTH_SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
_HIDDEN_DEPTHS = (0.3, 0.36, 0.42)


class Dimensions:
    """`dimensions["along hem"]` is taped when it is first asked for, since a Lasso needs few."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self._tape = layout, Tape(layout)
        self.taped = {run: self._tape.take(one) for run, one in layout.type.runs.items()}
        self._lengths = _lengths(layout.type)
        self._known: dict[str, float] = {}
        self._sides: dict[str | None, dict[Side | None, Taped]] = {}
        for (name, side), taped in self.taped.items():
            self._sides.setdefault(name, {})[side] = taped

    def __getitem__(self, name: str) -> float:
        if name not in self._known:
            take = self._lengths.get(name)
            self._known[name] = take(self._tape) if take else self.geometric(name).length_mm
        return self._known[name]

    def sides(self, measure: str | None) -> dict[Side | None, Taped]:
        return self._sides.get(measure, {})

    def geometric(self, measure: str | None) -> Taped:
        """The mean of a measure's sides. With no definition, 0 and the landmarks' usual error."""
        if not (sides := self.sides(measure).values()):
            return Taped(0, math.sqrt((self.layout.errors**2).mean()), [])
        lengths, errors, _ = zip(*sides, strict=True)
        return Taped(sum(lengths) / len(sides), math.hypot(*errors) / len(sides), [])


def distances(garment_type: GarmentType) -> list[str]:
    """Between each two landmarks: all that the published method offers its Lasso."""
    return [f"{one} to {other}" for one, other in combinations(garment_type.landmarks, 2)]


def on_offer(garment_type: GarmentType) -> list[str]:
    """Those, with heights, edges, widths between twin edges, and the type's own measures."""
    return [*_lengths(garment_type), *garment_type.measures]


def _lengths(garment_type: GarmentType) -> dict[str, Callable[[Tape], float]]:
    hidden = tuple(
        one.across
        for one in garment_type.measures.values()
        if one.hidden and one.across and not one.square_to
    )
    return _shapes(garment_type.landmarks, garment_type.parts, hidden)


@functools.cache
def _shapes(
    landmarks: tuple[str, ...], parts: tuple[str, ...], hidden: tuple[tuple[str, ...], ...]
) -> dict[str, Callable[[Tape], float]]:
    middles = [name for name in GarmentType("", landmarks, parts).points if name not in landmarks]
    # By name, since these are the names of stored weights, even for a type that is not symmetric.
    crossing = [part for part in parts if part == twin(part)]
    take = functools.partial
    return {
        **{f"{a} to {b}": take(_between, a, b) for a, b in combinations([*landmarks, *middles], 2)},
        **{f"{a} to the middle of {b}": take(_to_middle, a, b) for a in middles for b in crossing},
        **{
            f"middle of {a} to {b}": take(_middle_to_middle, a, b)
            for a, b in combinations(crossing, 2)
        },
        **{f"along {part}": take(_along, part) for part in parts},
        **{
            f"across {part} at {share}": take(_across, part, share)
            for part in parts
            if part < twin(part) and twin(part) in parts
            for share in _WIDTH_SHARES
        },
        **{
            f"{' to '.join(sides)} at depth {depth}": take(
                Tape.carried_on, parts=sides, depth=depth
            )
            for sides in hidden
            for depth in _HIDDEN_DEPTHS
        },
    }


def _between(one: str, other: str, tape: Tape) -> float:
    return abs(tape.point(one)[0] - tape.point(other)[0])


def _to_middle(point: str, part: str, tape: Tape) -> float:
    return abs(tape.point(point)[0] - point_at(tape.edges[part], 0.5))


def _middle_to_middle(one: str, other: str, tape: Tape) -> float:
    return abs(point_at(tape.edges[one], 0.5) - point_at(tape.edges[other], 0.5))


def _along(part: str, tape: Tape) -> float:
    return length_of(chords(tape.edges[part]))


def _across(part: str, share: float, tape: Tape) -> float:
    return abs(point_at(tape.edges[part], share) - point_at(tape.edges[twin(part)], 1 - share))

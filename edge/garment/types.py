"""Garment types: their landmarks, parts and measures, as data."""

import functools
import re
from itertools import starmap
from pathlib import Path
from typing import Literal, Self

import msgspec

MOST_LANDMARKS = 40
Side = Literal["left", "right"]
_SIDE = re.compile(r"(?<=_)(left|right)$")


def twin(name: str) -> str:
    """The name of the same landmark or part on the other side, or the name itself."""
    return _SIDE.sub(lambda side: "left" if side[0] == "right" else "right", name)


def in_words(part: str) -> str:
    """What a worker calls the region of a part: `sleeve_inner_left` is the "left sleeve"."""
    side = _SIDE.search(part)
    region = part.split("_")[0]
    return f"{side[0]} {region}" if side else region


def _part_between(start: str, end: str) -> str:
    """A name whose twin is the name of the mirrored part: `hem_to_waist_left`."""
    if start == twin(end):
        return _stem(start)
    sides = {side[0] for name in (start, end) if (side := _SIDE.search(name))}
    if sides == {"right"}:
        return f"{_stem(end)}_to_{_stem(start)}_right"
    return f"{_stem(start)}_to_{_stem(end)}" + "_left" * (sides == {"left"})


def _stem(name: str) -> str:
    return _SIDE.sub("", name).removesuffix("_")


class Definition(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Where a measure runs. See docs/garment-types.md.

    A point is a landmark, or the stem of a pair (`waist`), which means the middle of the two.
    """

    between: tuple[str, ...] = ()
    along: tuple[str, ...] = ()
    across: tuple[str, ...] = ()
    down_to: tuple[str, ...] = ()
    at: tuple[str, ...] = ()
    share: float = 0.0
    down_mm: float = 0.0
    square_to: tuple[str, ...] = ()
    hidden: bool = False

    def mirrored(self) -> Self:
        named = ("between", "along", "across", "down_to", "at", "square_to")
        twins = {field: tuple(map(twin, getattr(self, field))) for field in named}
        twins["along"] = twins["along"][::-1]  # a mirror turns clockwise into anticlockwise
        return msgspec.structs.replace(self, **twins)

    @property
    def is_whole(self) -> bool:
        """Whether it is of one kind, with as many different names as that kind needs."""
        named = (self.between, self.along, self.across, self.down_to, self.at)
        wholes = (
            (2, 0, 0, 0, 0),
            (0, 2, 0, 0, 0),
            (0, 0, 2, 0, 1),
            (0, 0, 2, 0, 2),
            (0, 0, 0, 1, 1),
        )
        counts = tuple(map(len, named))
        return counts in wholes and counts[:4] == tuple(len(set(names)) for names in named[:4])

    @property
    def points(self) -> tuple[str, ...]:
        return self.between + self.along + self.at

    @property
    def parts(self) -> tuple[str, ...]:
        return self.across + self.down_to + self.square_to

    @property
    def paired(self) -> bool:
        """Whether the measure lies on one side only, and so has a twin on the other."""
        return any(set(names) != set(map(twin, names)) for names in (self.points, self.parts))


class GarmentType(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """Landmarks go clockwise on the upright garment; part i runs from landmark i to the next."""

    name: str
    landmarks: tuple[str, ...]
    parts: tuple[str, ...] = ()
    """By default, each is named after the landmarks at its ends."""
    axis: tuple[str, ...] = ()
    """Two points, the upper first. By default, down is square to the lines between twins."""
    measures: dict[str, Definition] = {}
    alike: tuple[str, ...] = ()
    """Other types that an outline alone cannot tell from this one."""

    def __post_init__(self) -> None:
        count = len(self.landmarks)
        if not 3 <= count <= MOST_LANDMARKS or len(set(self.landmarks)) != count:
            raise ValueError(f"a type needs from 3 to {MOST_LANDMARKS} landmarks, each named once")
        if not self.parts:
            pairs = zip(self.landmarks, self.landmarks[1:] + self.landmarks[:1], strict=True)
            msgspec.structs.force_setattr(self, "parts", tuple(starmap(_part_between, pairs)))
        if not len(self.parts) == len(set(self.parts)) == count:
            raise ValueError("a type needs one part for each landmark, each named once")
        has_direction = any(one.across or one.down_to for one in self.measures.values())
        if len(self.axis) != 2 and (self.axis or (has_direction and not self.twins)):
            raise ValueError("the axis needs two points, the upper first")
        for name, measure in self.measures.items():
            if not measure.is_whole:
                raise ValueError(f"measure {name} must run between, along, across or down_to")
            if middles := set(measure.along) & (self.points.keys() - set(self.landmarks)):
                raise ValueError(
                    f"measure {name} cannot run along to {min(middles)}, which is a pair"
                )
        points = {point for measure in self.measures.values() for point in measure.points}
        parts = {part for measure in self.measures.values() for part in measure.parts}
        unknown = (points | set(self.axis)) - set(self.points) | parts - set(self.parts)
        if unknown:
            raise ValueError(f"{self.name} has no landmark or part named {min(unknown)}")

    @functools.cached_property
    def points(self) -> dict[str, list[int]]:
        """For each name that a definition may use as a point, the landmarks it is the mean of."""
        points: dict[str, list[int]] = {}
        for index, name in enumerate(self.landmarks):
            for alias in dict.fromkeys((name, _stem(name))):
                points.setdefault(alias, []).append(index)
        return points

    @functools.cached_property
    def twins(self) -> list[int]:
        """For each landmark, the index of its mirror image. Empty if the type is not symmetric."""
        if set(map(twin, self.landmarks)) != set(self.landmarks):
            return []
        twins = [self.landmarks.index(twin(name)) for name in self.landmarks]
        return twins if len({(k + at) % len(twins) for k, at in enumerate(twins)}) == 1 else []

    @functools.cached_property
    def crosswise(self) -> list[int]:
        """The parts that are their own mirror image, such as a hem."""
        return [
            part for part, twin in enumerate(self.twins) if twin == (part + 1) % len(self.parts)
        ]

    @functools.cached_property
    def runs(self) -> dict[tuple[str, Side | None], Definition]:
        """Every line to be taped: one for a single measure, two for a paired one."""
        runs: dict[tuple[str, Side | None], Definition] = {}
        for name, definition in self.measures.items():
            if not (self.twins and definition.paired):
                runs[name, None] = definition
                continue
            on_left = any(word.endswith("_left") for word in definition.points + definition.parts)
            left = definition if on_left else definition.mirrored()
            runs[name, "left"], runs[name, "right"] = left, left.mirrored()
        return runs


@functools.cache
def starter_types() -> dict[str, GarmentType]:
    """The types that the starter model is trained for, by name."""
    files = sorted((Path(__file__).parent / "starter_types").glob("*.toml"))
    types = [msgspec.toml.decode(file.read_bytes(), type=GarmentType) for file in files]
    return {garment_type.name: garment_type for garment_type in types}

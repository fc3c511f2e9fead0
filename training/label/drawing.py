"""Between clicks on one photo and a type's definitions."""

from collections.abc import Mapping, Sequence

import numpy as np

from hemlight.arrays import Points
from hemlight.errors import HemlightError
from hemlight.garment.geometry import Tape
from hemlight.garment.landmarks import Layout
from hemlight.garment.segments import root_area
from hemlight.garment.types import Definition, GarmentType, twin
from hemlight.training.garment.examples import POINTS, Example, evenly
from hemlight.training.label.landmarks_file import Point

_MOST_SLANT = 0.25
"""A line drawn within this many radians of level was meant to be level."""
_AT_A_POINT = 0.02
"""As a share of the square root of the area."""


def layout_of(example: Example) -> Layout:
    """The garment as its labels say that it lies, so that it can be taped."""
    assert example.type is not None
    assert example.landmarks is not None
    assert example.anchors is not None
    marks, count = example.landmarks, len(example.landmarks)
    parts = [
        np.vstack(
            [marks[index], example.outline[_inside(example, index)], marks[(index + 1) % count]]
        )
        for index in range(count)
    ]
    labels = ((np.arange(POINTS)[:, None] - example.anchors) % POINTS).argmin(axis=1)
    unit = root_area(example.outline)
    return Layout(example.type, marks, np.zeros(count), parts, unit, labels, np.inf)


def _inside(example: Example, part: int) -> list[int]:
    assert example.anchors is not None
    first, last = example.anchors[part], np.roll(example.anchors, -1)[part]
    return [(first + step) % POINTS for step in range(1, (last - first) % POINTS)]


def inserted(
    landmarks: Sequence[str], name: str, marks: Mapping[str, Point], outline: Points
) -> list[str]:
    """The landmarks with one more, in its place clockwise round the outline."""
    if not landmarks:
        return [name]
    even = evenly(outline)
    places = {one: np.linalg.norm(even - at, axis=1).argmin() for one, at in marks.items()}
    index = 1 + int(np.argmin([(places[name] - places[one]) % POINTS for one in landmarks]))
    return [*landmarks[:index], name, *landmarks[index:]]


def mirror_image(layout: Layout, point: Points) -> Points:
    """As far along the twin of the nearest part as the point is along that part."""
    part = _nearest_part(layout, point)
    edge, other = (
        layout.parts[part],
        layout.parts[layout.type.twins[(part + 1) % len(layout.parts)]],
    )
    share = np.linalg.norm(edge - point, axis=1).argmin() / (len(edge) - 1)
    return np.asarray(other[round((1 - share) * (len(other) - 1))])


def along(layout: Layout, one: str, other: str) -> Definition:
    """The shorter way round."""
    ways = Definition(along=(one, other)), Definition(along=(other, one))
    return min(ways, key=lambda way: Tape(layout).take(way).length_mm)


def down_to(layout: Layout, start: str, end: Points) -> Definition:
    _check_way_down(layout.type)
    return Definition(at=(start,), down_to=(layout.type.parts[_nearest_part(layout, end)],))


def across(layout: Layout, ends: Points, has_scale: bool) -> Definition:
    """Held at the landmark whose level is nearest: by millimetres, or else by a share."""
    _check_way_down(garment_type := layout.type)
    parts = tuple(garment_type.parts[_nearest_part(layout, end)] for end in ends)
    if parts[0] == parts[1]:
        raise HemlightError("both ends are on one edge: click two edges that face each other")
    tape, (start, end) = Tape(layout), ends @ (1, 1j)
    middle, down, square_to = (start + end) / 2, tape.down, parts[:0]

    def slant(heading: complex) -> float:
        return float(abs(((end - start) / heading).real) / abs(end - start))

    if slant(down) > _MOST_SLANT:
        square_to = (min(parts, key=lambda part: slant(tape.heading(part, middle))),)
        down = tape.heading(square_to[0], middle)
    # Across the whole garment it is held at a middle, and so stays one line rather than a pair.
    is_whole = parts[0] == twin(parts[1])
    bounds = {garment_type.parts.index(part) + step for part in parts for step in (0, 1)}
    points = [name for name in garment_type.points if name == twin(name)] if is_whole else []
    points = points or [garment_type.landmarks[at % len(layout.parts)] for at in sorted(bounds)]
    drops = {name: float(((middle - tape.point(name)[0]) / down).real) for name in points}
    nearest = min(drops, key=lambda name: abs(drops[name]))
    if abs(drops[nearest]) < _AT_A_POINT * layout.root_area:
        return Definition(across=parts, at=(nearest,), square_to=square_to)
    if has_scale:
        down_mm = 5.0 * round(drops[nearest] / 5)
        return Definition(across=parts, at=(nearest,), down_mm=down_mm, square_to=square_to)
    side = np.sign(drops[nearest])
    beyond = [name for name in drops if drops[name] * side < 0]
    if not beyond:
        raise HemlightError("with no scale, a line across must lie between two landmarks")
    other = min(beyond, key=lambda name: abs(drops[name]))
    share = round(drops[nearest] / (drops[nearest] - drops[other]), 2)
    return Definition(across=parts, at=(nearest, other), share=share, square_to=square_to)


def _nearest_part(layout: Layout, point: Points) -> int:
    return int(np.argmin([np.linalg.norm(edge - point, axis=1).min() for edge in layout.parts]))


def _check_way_down(garment_type: GarmentType) -> None:
    if not (garment_type.twins or garment_type.axis):
        raise HemlightError(
            'the landmarks are not in left and right pairs, so first draw "The way down"'
        )

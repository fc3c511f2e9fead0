"""Finding seams, pocket edges and buttons, which are relief but not wrinkles.

A crease taken for a seam would pass bad cloth, so the tests are strict. A seam is narrow, keeps
its height all along, and runs to an edge or to another seam. A crease fades away.
A packing fold passes those tests too, so only hems, pockets and buttons are sure to be sewn.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats, Image, Ints, Points
from hemlight.smoothness.filters import dilated, eroded, quantile_inside

LEAST_SLOPE = 0.07
PROMINENCE = 2.5  # in squared slope, over the rougher part of the cloth
SHORTEST_SEAM_MM = 40
MOST_CLIMB_MM = 8  # up one side of a seam and down the other
MOST_LINES = 40
BUTTON_MM = (8, 45)
BUTTON_SLOPES = (0.12, 0.2, 0.35, 0.6)  # at one of these a rim parts from the creases that touch it
REACH_MM = 6  # of a seam's shoulders and shadows
MEETING_MM = 14
HEM_MM = 35  # from the edge of the graded cloth to the far shoulder of a hem
LONGEST_POCKET_MM = 200


@dataclass(frozen=True)
class Sewn:
    """All that looks sewn, and the part of it that a fold could have left."""

    marked: Flags
    doubtful: Flags

    @classmethod
    def nothing(cls, cloth: Flags) -> "Sewn":
        return cls(np.zeros_like(cloth), np.zeros_like(cloth))


@dataclass(frozen=True)
class _Line:
    """An even, straight ridge, and for each end whether the cloth ends there too."""

    ends: Points
    at_edge: tuple[bool, ...]

    @property
    def run(self) -> complex:
        return complex(*(self.ends[1] - self.ends[0]))

    @property
    def is_pocket_side(self) -> bool:
        return not any(self.at_edge) and abs(self.run) < LONGEST_POCKET_MM

    def meets(self, other: "_Line") -> bool:
        """Whether an end lies on the other line, about square to it."""
        heading = other.run / abs(other.run)
        offsets = (self.ends - other.ends[0]) @ np.array([1, 1j]) / heading
        gaps = np.abs(offsets - np.clip(offsets.real, 0, abs(other.run)))
        return bool(gaps.min() < MEETING_MM and abs((self.run / heading).real) < abs(self.run) / 4)


def find_sewn(energy: Floats, cloth: Flags, is_garment: bool) -> Sewn:
    """Mark what is sewn. On a garment a seam may curve; on a flat specimen it follows the grain."""
    background = PROMINENCE * quantile_inside(energy, cloth, 0.8)
    steep = (energy > max(LEAST_SLOPE**2, background)) & cloth
    if np.count_nonzero(steep) < SHORTEST_SEAM_MM:
        return Sewn.nothing(cloth)
    slope = np.sqrt(np.maximum(energy, 0)) * cloth
    crest = np.asarray(cv2.dilate(slope, np.ones((5, 5), np.uint8)), np.float32)

    lines = _joined(_even_lines(slope, crest, steep, cloth), min(cloth.shape))
    if not (is_garment or _are_square(lines)):
        lines = []
    buttons = np.zeros(cloth.shape, np.uint8)
    for rim in _buttons(slope * steep):
        cv2.drawContours(buttons, [rim], 0, 1, cv2.FILLED)
    drawn = _with_lines(buttons, lines)
    if is_garment:
        drawn |= _curved_seams(slope, crest, steep, cloth)
    if not drawn.any():
        return Sewn.nothing(cloth)

    sewn = _with_shoulders(drawn, steep) & cloth
    rest = cloth & ~sewn
    # One of many like creases may pass every test by chance, but does not stand out.
    if not (
        0 < np.count_nonzero(sewn) < np.count_nonzero(rest)
        and quantile_inside(slope, sewn, 0.9) > 1.2 * quantile_inside(slope, rest, 0.97)
    ):
        return Sewn.nothing(cloth)
    if not is_garment:  # a specimen need have nothing sewn on it at all
        return Sewn(sewn, sewn)
    trimmings = _with_lines(buttons, _pockets(lines))
    return Sewn(sewn, _without_hems(sewn & ~_with_shoulders(trimmings, steep), cloth))


def _with_lines(marks: Image, lines: list[_Line]) -> Flags:
    ends = [line.ends.astype(np.int32) for line in lines]
    return np.asarray(cv2.polylines(marks.copy(), ends, False, 1, 3)).view(bool)


def _with_shoulders(marks: Flags, steep: Flags) -> Flags:
    return dilated(dilated(marks, REACH_MM) & steep, REACH_MM // 2)


def _pockets(lines: list[_Line]) -> list[_Line]:
    """Short lines that meet each other, clear of the edge. A fold would run on."""
    sides = [line for line in lines if line.is_pocket_side]
    return [side for side in sides if any(map(side.meets, sides))]


def _without_hems(seams: Flags, cloth: Flags) -> Flags:
    """The seams less those that keep to the edge. One that leaves it, even aslant, is whole."""
    inner = seams & (_distance_from(~np.pad(cloth, 1))[1:-1, 1:-1] > HEM_MM)
    return seams & (_distance_from(inner) <= 2 * HEM_MM)


def _distance_from(region: Flags) -> Floats:
    return np.asarray(cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, 3))


def _even_lines(slope: Floats, crest: Floats, steep: Flags, cloth: Flags) -> list[_Line]:
    ridges = steep & (slope > 0.85 * crest)
    found = cv2.HoughLinesP(ridges.view(np.uint8), 1, np.pi / 90, 30, None, SHORTEST_SEAM_MM, 3)
    if found is None:
        return []
    pixels = cv2.findNonZero(ridges.view(np.uint8)).reshape(-1, 2).astype(np.float32)
    segments = sorted(
        found.reshape(-1, 2, 2).astype(np.float64), key=lambda ends: -np.hypot(*(ends[1] - ends[0]))
    )
    seen = np.zeros(steep.shape, np.uint8)
    lines = []
    for segment in segments[:MOST_LINES]:
        x, y = segment.mean(axis=0).astype(int)
        if not seen[y, x] and (line := _followed(segment, pixels, slope, crest, cloth)):
            cv2.polylines(seen, [line.ends.astype(np.int32)], False, 1, 2 * REACH_MM)
            lines.append(line)
    return lines


def _followed(
    segment: Points, pixels: Points, slope: Floats, crest: Floats, cloth: Flags
) -> _Line | None:
    """Follow a ridge both ways from a piece of it. None if it is uneven, broad, or fades out."""
    middle, half = segment.mean(axis=0), np.hypot(*(segment[1] - segment[0])) / 2
    heading = (segment[1] - segment[0]) / (2 * half)
    for reach in (half, 2 * half):
        along, across = _axes(heading) @ (pixels - middle).T
        near = pixels[(np.abs(along) < reach) & (np.abs(across) < REACH_MM)]
        heading = cv2.fitLine(near, cv2.DIST_L2, 0, 0.01, 0.01).ravel()[:2]
        middle = near.mean(axis=0) - heading * ((near.mean(axis=0) - middle) @ heading)

    centre = sum(crest.shape)
    path = middle + np.arange(-centre, centre + 1)[:, None] * heading
    heights = _sampled(crest, path)
    plateau = np.median(heights[centre - int(half) : centre + int(half)])
    breaks = np.flatnonzero(heights < plateau / 2)
    first = breaks[breaks <= centre].max(initial=0) + 1
    last = breaks[breaks >= centre].min(initial=2 * centre) - 1
    if last - first < SHORTEST_SEAM_MM or np.mean(heights[first:last] < 0.75 * plateau) > 0.15:
        return None
    offsets = np.arange(-2 * REACH_MM, 2 * REACH_MM + 1)[:, None, None] * _axes(heading)[1]
    section = np.median(_sampled(slope, path[first:last:4] + offsets), axis=1)
    is_narrow = min(section[0], section[-1]) < plateau / 2 and section.sum() < MOST_CLIMB_MM
    at_edge = _sampled(cloth.view(np.uint8), path[[first, last]] + [[-5], [5]] * heading) == 0
    is_abrupt = heights[[first + 5, last - 5]] > 0.8 * plateau
    if not (is_narrow and (is_abrupt | at_edge).all()):
        return None
    return _Line(path[[first, last]], tuple(at_edge))


def _joined(lines: list[_Line], side_mm: int) -> list[_Line]:
    """The lines that cross most of the cloth, or end at its edge or at another line."""
    return [
        line
        for line in lines
        if all(line.at_edge) or abs(line.run) > 0.6 * side_mm or any(map(line.meets, lines))
    ]


def _are_square(lines: list[_Line]) -> bool:
    runs = np.array([line.run for line in lines])
    return bool(abs(np.sum(np.abs(runs) * np.exp(4j * np.angle(runs)))) > 0.85 * np.abs(runs).sum())


def _curved_seams(slope: Floats, crest: Floats, steep: Flags, cloth: Flags) -> Flags:
    """Narrow ridges of any shape that reach the garment's edge and nowhere fade."""
    count, pieces = cv2.connectedComponents(steep.view(np.uint8))
    rim = cloth & ~eroded(np.pad(cloth, 1), 2)[1:-1, 1:-1]
    is_seam = np.zeros(count, bool)
    sizes = np.bincount(pieces[steep], minlength=count)
    for label in np.unique(pieces[rim & steep]):
        if sizes[label] < 4 * SHORTEST_SEAM_MM:
            continue
        left, top, width, height = cv2.boundingRect((pieces == label).view(np.uint8))
        box = np.s_[top : top + height, left : left + width]
        piece = pieces[box] == label
        plateau = np.median(crest[box][piece])
        spine = piece & (slope[box] > 0.7 * plateau)
        tails = piece & (slope[box] > 0.2 * plateau) & ~dilated(spine, REACH_MM - 1)
        is_prominent = slope[box][piece].min() < 0.45 * plateau
        is_narrow = eroded(np.pad(spine, 1), REACH_MM).sum() < 0.05 * spine.sum()
        is_seam[label] = is_prominent and is_narrow and tails.sum() < 0.04 * sizes[label]
    return np.asarray(is_seam[pieces.astype(np.intp)])


def _buttons(slope: Floats) -> Iterator[Ints]:
    """The outlines of round things that are steep at the rim and level in the middle."""
    for level in BUTTON_SLOPES:
        steeper = (slope > level).view(np.uint8)
        for rim in cv2.findContours(steeper, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            (x, y), radius = cv2.minEnclosingCircle(rim)
            is_round = cv2.contourArea(rim, oriented=True) < -0.7 * np.pi * radius**2
            if is_round and BUTTON_MM[0] <= 2 * radius <= BUTTON_MM[1]:
                left, top, width, height = cv2.boundingRect(rim)
                steepest = slope[top : top + height, left : left + width].max()
                if slope[round(y), round(x)] < 0.7 * steepest:
                    yield rim.astype(np.int32)


def _axes(heading: Floats) -> Floats:
    return np.array([heading, [-heading[1], heading[0]]])


def _sampled(picture: Floats, points: Points) -> Floats:
    """The picture at each point, and 0 outside it."""
    places = points.reshape(-1, *points.shape[-2:]).astype(np.float32)
    values = np.asarray(cv2.remap(picture, places, None, cv2.INTER_NEAREST), np.float32)
    return values.reshape(points.shape[:-1])

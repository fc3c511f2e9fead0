"""A measurement, drawn on its photo."""

import cv2
import numpy as np
from anyascii import anyascii

from hemlight.arrays import Image, Points
from hemlight.garment.records import Measurement

Colour = tuple[int, int, int]

_LEAST_SIDE_PX = 1000
_SUBPIXEL_BITS = 4
_CELL = 4
"""The side of a cell in the map of where labels may go."""
_ON_CLOTH, _TAKEN = 60, 1e6
"""What it costs a label to cover a cell, beside a cost of 1 for each cell that it strays."""
_BLACK, _WHITE, _AMBER = (0, 0, 0), (255, 255, 255), (0, 190, 255)
# Okabe and Ito's colours, as BGR, which stay distinct for the colour-blind
_PART_COLOURS = [(0, 159, 230), (233, 180, 86), (115, 158, 0), (66, 228, 240), (167, 121, 204)]


def draw_overlay(photo: Image, measurement: Measurement, *, caption: bool = True) -> Image:
    """A BGR copy with the parts, landmarks and measure lines. A small photo is enlarged to read.

    Names are spelt in ASCII, since OpenCV's fonts lack most other letters.
    """
    canvas = _Canvas(photo)
    for index, edge in enumerate(measurement.parts.values()):
        canvas.line(edge, _PART_COLOURS[index % len(_PART_COLOURS)], 2.5)
    for lines in measurement.lines.values():
        for line in lines:
            canvas.line(line, _BLACK, 2.5)
            canvas.line(line, _WHITE, 1)
    for point in measurement.landmarks.values():
        canvas.dot(point)
    if measurement.parts:
        canvas.spare(np.vstack(list(measurement.parts.values())))
    if caption:
        title = ": ".join(filter(None, [measurement.type or "unknown", measurement.verdict]))
        canvas.caption([title, *measurement.reasons], _AMBER if measurement.reasons else _WHITE)
    for name, lines in measurement.lines.items():
        if measure := measurement.measures.get(name):
            values = (measure.sides or {name: measure}).values()
            for line, value in zip(lines, values, strict=False):
                canvas.label(f"{name.replace('_', ' ')} {value.value_mm:.0f}", line)
    return canvas.finished()


class _Canvas:
    """Takes points in pixels of the photo, and sizes in thousandths of its longer side."""

    def __init__(self, photo: Image) -> None:
        self._zoom = max(_LEAST_SIDE_PX / max(photo.shape[:2]), 1)
        picture = cv2.resize(photo, None, fx=self._zoom, fy=self._zoom)
        self._picture = picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
        self._unit: float = max(self._picture.shape[:2]) / 1000
        self._cell_px = _CELL * self._unit
        self._costs = np.zeros([int(side / self._cell_px) + 1 for side in picture.shape[:2]])
        self._texts: list[tuple[str, list[int], Colour]] = []

    def line(self, points: Points, colour: Colour, width: float) -> None:
        fixed = (self._placed(points) * 2**_SUBPIXEL_BITS).round().astype(np.int32)
        thickness = self._px(width)
        cv2.polylines(self._picture, [fixed], False, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def dot(self, point: tuple[float, float]) -> None:
        for colour, width in ((_BLACK, 10), (_WHITE, 6)):
            self.line(np.array([point, point]), colour, width)
        size = np.full(2, 6 * self._unit)
        self._costs[self._cells(self._placed(np.array(point)) - size / 2, size)] = _TAKEN

    def spare(self, outline: Points) -> None:
        """Keep labels that must leave their lines off the garment, where there is room."""
        cells = (self._placed(outline) / self._cell_px).astype(np.int32)
        self._costs += cv2.fillPoly(np.zeros_like(self._costs), [cells], (_ON_CLOTH,))

    def label(self, text: str, line: Points) -> None:
        """On its line if that has room, or else at the nearest free place, with a pointer."""
        size = np.array(self._size(text))
        shares = np.array([0.5, 0.35, 0.65, 0.2, 0.8]) * (len(line) - 1)
        spots = np.column_stack([np.interp(shares, range(len(line)), axis) for axis in line.T])
        corners = self._placed(spots) - size / 2
        is_long = np.hypot(*np.ptp(self._placed(line), axis=0)) > 1.5 * size[0]
        free = [corner for corner in corners if is_long and self._is_free(corner, size)]
        corner = free[0] if free else self._nearest_room(corners[0], size)
        if not free:
            pointer = np.array([spots[0], (corner + size / 2 + 0.5) / self._zoom - 0.5])
            self.line(pointer, _BLACK, 2.5)
            self.line(pointer, _AMBER, 1)
        self._write(text, corner, _WHITE)

    def caption(self, rows: list[str], colour: Colour) -> None:
        for index, row in enumerate(rows):
            self._write(row, np.array([0, index * self._size(row)[1]]), colour)

    def finished(self) -> Image:
        """Texts go on last, so that no pointer crosses one."""
        for text, (left, top), ground in self._texts:
            width, height = self._size(text)
            self._picture[top : top + height, left : left + width] = ground
            origin, weight = (left + self._px(4), top + self._px(14)), self._px(1)
            cv2.putText(self._picture, text, origin, *self._font(), _BLACK, weight, cv2.LINE_AA)
        return self._picture

    def _write(self, text: str, corner: Points, ground: Colour) -> None:
        self._texts.append((anyascii(text), corner.astype(int).tolist(), ground))
        self._costs[self._cells(corner, np.array(self._size(text)))] = _TAKEN

    def _is_free(self, corner: Points, size: Points) -> bool:
        is_inside = (corner >= 0).all() and (corner + size <= self._picture.shape[1::-1]).all()
        return bool(is_inside and (self._costs[self._cells(corner, size)] < _TAKEN).all())

    def _nearest_room(self, corner: Points, size: Points) -> Points:
        columns, rows = (size // self._cell_px + 2).astype(int).tolist()
        costs = cv2.blur(self._costs, (columns, rows), anchor=(0, 0))
        costs = costs[: max(len(costs) - rows, 1), : max(costs.shape[1] - columns, 1)]
        y, x = np.indices(costs.shape)
        strays = np.hypot(x - corner[0] / self._cell_px, y - corner[1] / self._cell_px)
        best = (costs + strays).argmin()
        return np.array([x.flat[best] * self._cell_px, y.flat[best] * self._cell_px])

    def _cells(self, corner: Points, size: Points) -> tuple[slice, slice]:
        """Those under a box, and a rim round it."""
        ends = np.array([corner / self._cell_px - 0.5, (corner + size) / self._cell_px + 1.5])
        (left, top), (right, bottom) = np.maximum(ends, 0).astype(int)
        return slice(top, bottom), slice(left, right)

    def _placed(self, points: Points) -> Points:
        return (points + 0.5) * self._zoom - 0.5

    def _px(self, size: float) -> int:
        return round(size * self._unit)

    def _font(self) -> tuple[int, float]:
        return cv2.FONT_HERSHEY_SIMPLEX, 0.5 * self._unit

    def _size(self, text: str) -> tuple[int, int]:
        width = cv2.getTextSize(anyascii(text), *self._font(), self._px(1))[0][0]
        return width + self._px(8), self._px(20)

"""A measurement, drawn on its photo."""

import cv2
import numpy as np

from hemlight.arrays import Image, Points
from hemlight.garment.records import Measurement

Colour = tuple[int, int, int]

_LEAST_SIDE_PX = 1000
_SUBPIXEL_BITS = 4
_BLACK, _WHITE, _AMBER = (0, 0, 0), (255, 255, 255), (0, 190, 255)
# Okabe and Ito's colours, as BGR, which stay distinct for the colour-blind
_PART_COLOURS = [(0, 159, 230), (233, 180, 86), (115, 158, 0), (66, 228, 240), (167, 121, 204)]


def draw_overlay(photo: Image, measurement: Measurement, *, caption: bool = True) -> Image:
    """A BGR copy with the parts, landmarks and measure lines. A small photo is enlarged to read."""
    canvas = _Canvas(photo)
    for index, edge in enumerate(measurement.parts.values()):
        canvas.line(edge, _PART_COLOURS[index % len(_PART_COLOURS)], 2.5)
    for lines in measurement.lines.values():
        for line in lines:
            canvas.line(line, _BLACK, 2.5)
            canvas.line(line, _WHITE, 1)
    for point in measurement.landmarks.values():
        canvas.dot(point)
    for name, lines in measurement.lines.items():
        if measure := measurement.measures.get(name):
            values = (measure.sides or {name: measure}).values()
            for line, value in zip(lines, values, strict=False):
                canvas.label(f"{name.replace('_', ' ')} {value.value_mm:.0f}", line)
    if caption:
        title = ": ".join(filter(None, [measurement.type or "unknown", measurement.verdict]))
        canvas.caption([title, *measurement.reasons], _AMBER if measurement.reasons else _WHITE)
    return canvas.picture


class _Canvas:
    """Takes points in pixels of the photo, and sizes in thousandths of its longer side."""

    def __init__(self, photo: Image) -> None:
        self._zoom = max(_LEAST_SIDE_PX / max(photo.shape[:2]), 1)
        picture = cv2.resize(photo, None, fx=self._zoom, fy=self._zoom)
        self.picture = picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
        self._unit = max(self.picture.shape[:2]) / 1000
        self._written = np.zeros(self.picture.shape[:2], bool)

    def line(self, points: Points, colour: Colour, width: float) -> None:
        fixed = (self._placed(points) * 2**_SUBPIXEL_BITS).round().astype(np.int32)
        thickness = max(round(width * self._unit), 1)
        cv2.polylines(self.picture, [fixed], False, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)

    def dot(self, point: tuple[float, float]) -> None:
        for colour, width in ((_BLACK, 10), (_WHITE, 6)):
            self.line(np.array([point, point]), colour, width)

    def label(self, text: str, line: Points) -> None:
        """Write on a line, as near to its middle as earlier labels allow."""
        width, height = self._size(text)
        shares = np.array([0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95]) * (len(line) - 1)
        x, y = (np.interp(shares, np.arange(len(line)), axis) for axis in self._placed(line).T)
        room = np.maximum(np.array(self.picture.shape[1::-1]) - (width, height), 0)
        corners = np.clip(np.column_stack([x - width / 2, y - height / 2]), 0, room).astype(int)
        left, top = min(
            corners.tolist(),
            key=lambda at: self._written[at[1] : at[1] + height, at[0] : at[0] + width].sum(),
        )
        self._write(text, left, top, _WHITE)

    def caption(self, rows: list[str], colour: Colour) -> None:
        for index, row in enumerate(rows):
            self._write(row, 0, index * self._size(row)[1], colour)

    def _placed(self, points: Points) -> Points:
        return (points + 0.5) * self._zoom - 0.5

    def _font(self) -> tuple[int, float]:
        return cv2.FONT_HERSHEY_SIMPLEX, 0.5 * self._unit

    def _size(self, text: str) -> tuple[int, int]:
        width = cv2.getTextSize(text, *self._font(), round(self._unit))[0][0]
        return width + round(8 * self._unit), round(20 * self._unit)

    def _write(self, text: str, left: int, top: int, ground: Colour) -> None:
        width, height = self._size(text)
        box = np.s_[top : top + height, left : left + width]
        self.picture[box], self._written[box] = ground, True
        origin = left + round(4 * self._unit), top + round(15 * self._unit)
        cv2.putText(
            self.picture, text, origin, *self._font(), _BLACK, round(self._unit), cv2.LINE_AA
        )

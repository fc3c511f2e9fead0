"""Markers fixed to the table, which show that the camera and the light are as they were."""

import statistics
from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Image
from hemlight.calibration.board import MARKER_IDS, table_markers
from hemlight.errors import HemlightError

FEWEST_SEEN = 3
MOST_SHIFT_MM = 0.75
_SEARCH_PX, _PATCH_PX = 2000, 48
_REACH_PX = 8
_LIKENESS = 0.9


@dataclass(frozen=True)
class Sighting:
    shifts_mm: list[float]
    """For each marker that shows, how far it is from its place."""
    brightness: float

    @property
    def bumped(self) -> bool:
        """One marker may have been knocked or be half covered. Two mean the camera."""
        return sum(shift > MOST_SHIFT_MM for shift in self.shifts_mm) >= 2

    @property
    def is_sure(self) -> bool:
        return sum(shift <= MOST_SHIFT_MM for shift in self.shifts_mm) >= FEWEST_SEEN


class Markers:
    """Finds the markers once, and afterwards matches only a small patch about each."""

    def __init__(self, reference: Image, mm_per_px: float) -> None:
        settings = cv2.aruco.DetectorParameters()
        settings.minMarkerPerimeterRate = 0.02
        # The search makes many copies of its picture, and needs to place a marker only roughly.
        zoom = max(reference.shape[1] // _SEARCH_PX, 1)
        small = cv2.resize(reference, None, fx=1 / zoom, fy=1 / zoom, interpolation=cv2.INTER_AREA)
        outlines, ids, _ = cv2.aruco.ArucoDetector(table_markers(), settings).detectMarkers(small)
        found = [
            (outline.reshape(4, 2) + 0.5) * zoom - 0.5
            for outline, marker in zip(outlines, np.ravel(ids), strict=False)
            if marker in MARKER_IDS
        ]
        self._mm_per_px = mm_per_px
        places = [_Place(reference, corners) for corners in found]
        self._places = [place for place in places if place.is_inside]
        if len(self._places) < len(MARKER_IDS):
            raise HemlightError(
                f"{len(self._places)} of the {len(MARKER_IDS)} markers show: fix one in each "
                "corner of the table, uncovered and well inside the picture"
            )

    def sight(self, frame: Image) -> Sighting:
        seen = [found for place in self._places if (found := place.look(frame))]
        return Sighting(
            [shift_px * self._mm_per_px for shift_px, _ in seen],
            statistics.median(level for _, level in seen) if seen else 0.0,
        )


class _Place:
    def __init__(self, reference: Image, corners: Image) -> None:
        side_px = float(np.ptp(corners, axis=0).max()) * 1.15  # with some of its white border
        self._zoom = max(round(side_px / _PATCH_PX), 1)
        half = (round(side_px / self._zoom / 2) + _REACH_PX) * self._zoom
        x, y = corners.mean(axis=0).round().astype(int).tolist()
        height, width = reference.shape[:2]
        self.is_inside = half <= x <= width - half and half <= y <= height - half
        self._window = np.s_[y - half : y + half, x - half : x + half]
        if self.is_inside:
            self._patch = self._view(reference)[_REACH_PX:-_REACH_PX, _REACH_PX:-_REACH_PX]

    def look(self, frame: Image) -> tuple[float, float] | None:
        """The marker's shift in pixels and its mean level, if it shows."""
        view = self._view(frame)
        match = cv2.matchTemplate(view, self._patch, cv2.TM_CCOEFF_NORMED)
        _, likeness, _, (x, y) = cv2.minMaxLoc(match)
        if likeness < _LIKENESS:
            return None
        shift = np.hypot(_peak(match[y], x) - _REACH_PX, _peak(match[:, x], y) - _REACH_PX)
        side = len(self._patch)
        return float(shift) * self._zoom, float(view[y : y + side, x : x + side].mean())

    def _view(self, frame: Image) -> Image:
        grey = cv2.cvtColor(frame[self._window], cv2.COLOR_BGR2GRAY)
        size = (len(grey) // self._zoom,) * 2
        return cv2.blur(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), (3, 3))


def _peak(scores: Image, index: int) -> float:
    if not 0 < index < len(scores) - 1:
        return index
    before, at, after = scores[index - 1 : index + 2].tolist()
    return index + float((after - before) / (2 * (2 * at - before - after) + 1e-9))

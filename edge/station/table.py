"""Watching the table on thumbnails: is it empty, is it still, is a hand in view."""

from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Image
from hemlight.errors import HemlightError
from hemlight.rig.camera import Frame
from hemlight.rig.faults import FaultError
from hemlight.station.markers import Markers

THUMBNAIL_PX = 256
USABLE_LIGHT = (0.8, 1.2)
"""In grey levels, as a share of the light in the picture of the empty table."""
HIDDEN_S = 3.0
_CHANGE_LEVELS = 22
_BLACK_LEVEL = 12
# As shares of the view
_MOTION = 0.001
_LEAST_THING = 0.008
_LEAST_ARM = 0.002
_SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Sight:
    at: float
    thumbnail: Image
    """As it would be in the light of the empty table's picture."""
    things: Image
    """A mask of what is not the empty table."""
    reached_into: bool
    """Whether something crosses the edge of the view, as any arm must."""
    still_s: float
    trusted: bool
    """Whether enough of the markers show, each in its place."""

    @property
    def cover(self) -> float:
        return _share(self.things)

    @property
    def empty(self) -> bool:
        return self.cover < _LEAST_THING

    def change_since(self, earlier: "Sight") -> float:
        """How much has changed, as a share of what then lay on the table."""
        return _share(_changes(self.thumbnail, earlier.thumbnail)) / max(
            earlier.cover, _LEAST_THING
        )


class Table:
    def __init__(self, markers: Markers, empty: Image) -> None:
        self._markers, self._empty = markers, thumbnail(empty)
        self._brightness = markers.sight(empty).brightness
        self._last: Sight | None = None
        self._gain = 1.0

    def look(self, frame: Frame) -> Sight:
        """Raises `FaultError` if the camera has moved or the light has changed too much."""
        picture, markers = thumbnail(frame.pixels), self._markers.sight(frame.pixels)
        if not markers.is_sure and np.quantile(picture[::8, ::8], 0.99) < _BLACK_LEVEL:
            raise FaultError("dark", "the picture is black")
        if markers.bumped:
            raise FaultError("bumped", f"the markers have moved by {max(markers.shifts_mm):.1f} mm")
        if markers.is_sure:
            self._gain = markers.brightness / self._brightness
        if not USABLE_LIGHT[0] < self._gain < USABLE_LIGHT[1]:
            raise FaultError("light", f"the picture is {self._gain:.0%} as bright as at set-up")
        picture = cv2.convertScaleAbs(picture, alpha=1 / self._gain)

        last, still_s = self._last, 0.0
        if last and _share(_changes(picture, last.thumbnail)) < _MOTION:
            still_s = last.still_s + frame.exposed_at - last.at
        things = cv2.morphologyEx(_changes(picture, self._empty), cv2.MORPH_OPEN, _SQUARE)
        self._last = Sight(
            frame.exposed_at,
            picture,
            things,
            _crosses_edge(things),
            still_s,
            markers.is_sure,
        )
        if still_s > HIDDEN_S and not markers.is_sure:
            raise FaultError("markers", f"{len(markers.shifts_mm)} of the markers show")
        return self._last


def check_bare(frame: Image) -> None:
    """Refuse a picture of the empty table that has something in its middle."""
    picture = thumbnail(frame)
    rows, columns = (side // 8 for side in picture.shape[:2])
    middle = cv2.blur(picture, (3, 3))[rows:-rows, columns:-columns]
    steps = cv2.morphologyEx(middle, cv2.MORPH_GRADIENT, _SQUARE)
    if _share(_changes(steps, np.zeros_like(steps))) > _LEAST_THING:
        raise HemlightError("the table is not bare: clear it, and use a plain mat")


def thumbnail(frame: Image) -> Image:
    height, width = frame.shape[:2]
    return cv2.resize(frame, (THUMBNAIL_PX, THUMBNAIL_PX * height // width))


def _changes(one: Image, other: Image) -> Image:
    return cv2.bitwise_not(cv2.inRange(cv2.absdiff(one, other), (0,) * 3, (_CHANGE_LEVELS,) * 3))


def _share(mask: Image) -> float:
    return cv2.countNonZero(mask) / mask.size


def _crosses_edge(things: Image) -> bool:
    if not (things[[0, -1]].any() or things[:, [0, -1]].any()):
        return False
    _, labels, stats, _ = cv2.connectedComponentsWithStats(things)
    at_edge = np.concatenate([labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()]).astype(int)
    return bool((stats[at_edge[at_edge > 0], cv2.CC_STAT_AREA] > _LEAST_ARM * things.size).any())

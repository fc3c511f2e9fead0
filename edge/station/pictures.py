"""Each inspection's pictures: drawn and written beside the loop, and kept under a cap."""

import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from hemlight.arrays import Image, Points
from hemlight.files import write_file
from hemlight.garment.overlay import draw_overlay
from hemlight.garment.records import Measurement
from hemlight.smoothness import Grading
from hemlight.station.entries import Inspection
from hemlight.station.inspector import Look
from hemlight.station.records import Records

KINDS = ("photo", "wrinkles")
SPARE_MB = 200
"""Left free on the disk, so that pictures never crowd out the records."""
_PHOTO_PX, _WRINKLES_PX = 1200, 480
_MARGIN = 0.06
_BATCH = 50


def picture_path(folder: Path, number: int, kind: str) -> Path:
    return folder / f"{number // 1000:06}" / f"{number}-{kind}.jpg"


def last_pictured(folder: Path) -> int:
    numbers = (path.name.partition("-")[0] for path in folder.glob("*/[0-9]*-*.jpg"))
    return max(map(int, filter(str.isdecimal, numbers)), default=0)


def as_jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


class Pictures:
    def __init__(self, folder: Path, cap_mb: float) -> None:
        self._folder, self._cap = folder, cap_mb * 1e6
        self._painter = ThreadPoolExecutor(1)
        self._pending: tuple[int, Future[dict[str, bytes]]] | None = None
        self._writing: Future[None] | None = None
        self._stored: int | None = None
        self.newest = 0
        """The last inspection whose pictures can be fetched."""

    def draw(self, inspection: Inspection, picture: Image, look: Look) -> None:
        """`picture` may be the camera's buffer: it is not used once this has returned."""
        drawing = self._painter.submit(_drawn, *_close_up(inspection, picture, look), look.grading)
        self._pending = inspection.number, drawing

    def store(self, records: Records, *, wait: bool = False) -> None:
        """Count what has been drawn, and have it written. Raises what went wrong with either."""
        if self._pending and (wait or self._pending[1].done()):
            (number, drawing), self._pending = self._pending, None
            files = drawing.result()
            self._finish_writing()
            size = sum(map(len, files.values()))
            self.make_room(records, size)
            records.add_picture(number, size)  # first, so that a crash leaves no file uncounted
            self._stored = (self._stored or 0) + size
            self._writing = self._painter.submit(self._write, number, files)
        if self._writing and (wait or self._writing.done()):
            self._finish_writing()

    def make_room(self, records: Records, needed: int = 0) -> None:
        if self._stored is None:
            self._stored = records.picture_bytes()
        spare = shutil.disk_usage(self._folder.parent).free - SPARE_MB * 1e6
        excess = needed - min(self._cap - self._stored, spare)
        while excess > 0 and (candidates := records.least_worth_keeping(_BATCH)):
            dropped = []
            for number, size in candidates:
                if excess <= 0:
                    break
                for kind in KINDS:
                    picture_path(self._folder, number, kind).unlink(missing_ok=True)
                dropped.append(number)
                excess, self._stored = excess - size, self._stored - size
            records.drop_pictures(dropped)

    def recount(self) -> None:
        self._stored = None

    def close(self) -> None:
        self._painter.shutdown()

    def _write(self, number: int, files: dict[str, bytes]) -> None:
        for kind, content in files.items():
            write_file(picture_path(self._folder, number, kind), content)
        self.newest = number

    def _finish_writing(self) -> None:
        writing, self._writing = self._writing, None
        if writing:
            writing.result()


def _drawn(photo: Image, shown: Measurement, grading: Grading | None) -> dict[str, bytes]:
    files = {"photo": as_jpeg(draw_overlay(photo, shown, caption=False))}
    if grading and grading.wrinkles:
        files["wrinkles"] = as_jpeg(shrunk(grading.wrinkles.draw(), _WRINKLES_PX))
    return files


def _close_up(inspection: Inspection, picture: Image, look: Look) -> tuple[Image, Measurement]:
    """The garment, close up, with the lines of the measures that its style has."""
    measurement, corner = look.measurement, np.zeros(2, int)
    if measurement.parts and not measurement.reasons:
        outline = np.concatenate(list(measurement.parts.values()))
        margin = _MARGIN * np.ptp(outline, axis=0).max()
        corner = np.maximum(outline.min(axis=0) - margin, 0).astype(int)
        right, bottom = (outline.max(axis=0) + margin).astype(int)
        picture = picture[corner[1] : bottom, corner[0] : right]
    small = shrunk(picture, _PHOTO_PX)

    def placed(points: Points) -> Points:
        return np.asarray((points - corner + 0.5) * len(small) / len(picture) - 0.5)

    wanted = inspection.terms.limits.keys() & measurement.lines.keys()
    shown = replace(
        measurement,
        landmarks={},
        parts={name: placed(part) for name, part in measurement.parts.items()},
        lines={name: list(map(placed, measurement.lines[name])) for name in sorted(wanted)},
        # The overlay writes millimetres, which would mislead beside a chart in another unit.
        measures=inspection.findings.measures if inspection.terms.unit == "mm" else {},
    )
    return small, shown


def shrunk(picture: Image, side_px: int) -> Image:
    """By interpolating, since averaging every pixel would keep a Pi's loop from the table."""
    zoom = min(side_px / max(picture.shape[:2]), 1)
    return cv2.resize(picture, None, fx=zoom, fy=zoom)

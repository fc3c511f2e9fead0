"""What set-up has found out about the camera, the table and the light."""

from functools import cached_property

import cv2
import numpy as np

from hemlight.arrays import Image
from hemlight.calibration.camera import Calibration, read_calibration
from hemlight.calibration.flat_field import FlatField
from hemlight.errors import HemlightError
from hemlight.files import read_file
from hemlight.garment.background import EmptyTable
from hemlight.photos import read_photo
from hemlight.rig.camera import Frame
from hemlight.rig.rig import Window
from hemlight.rig.wiring import Light
from hemlight.smoothness import Optics, Sweep
from hemlight.spec.style import Style
from hemlight.station.markers import Markers
from hemlight.station.names import digest
from hemlight.station.site import Folder
from hemlight.station.table import Table

EDGE_HEIGHT_MM = (2.0, 3.0)
"""A garment's edge above the table, and how far out that may be, unless a style knows better."""


class View:
    """The calibration, and the pictures that hold only as long as it does."""

    def __init__(self, folder: Folder, light: Light) -> None:
        if not folder.calibration.exists():
            raise HemlightError("the camera has not been calibrated")
        self._light = light
        self.calibration = read_calibration(folder.calibration)
        self.name = digest(read_file(folder.calibration, 1))
        home = folder.views / self.name
        self.markers_path, self.empty_path = home / "markers.png", home / "empty.png"
        self.flat_field_path = home / "flat-field.json"
        width, height = self.calibration.image_size
        across = self.calibration.to_mm(
            np.array([[width - 100, height], [width + 100, height]]) / 2
        )
        self.mm_per_px = float(np.linalg.norm(across[1] - across[0])) / 100

    @cached_property
    def empty(self) -> EmptyTable:
        return EmptyTable(self._empty_picture())

    @cached_property
    def markers(self) -> Markers:
        return Markers(read_photo(self.markers_path), self.mm_per_px)

    @cached_property
    def table(self) -> Table:
        empty = self._empty_picture()  # first, since its absence has the clearer message
        return Table(self.markers, empty)

    @cached_property
    def flat_field(self) -> FlatField:
        if not self.flat_field_path.exists():
            raise HemlightError("the flat fields have not been taken")
        return FlatField.load(self.flat_field_path)

    @cached_property
    def window(self) -> Window:
        """The graded area, in the middle of the picture."""
        sides = zip(self.calibration.image_size, self._light.graded_mm, strict=True)
        halves = [(side // 2, min(round(mm / self.mm_per_px), side) // 2) for side, mm in sides]
        columns, rows = (slice(middle - half, middle + half) for middle, half in halves)
        return rows, columns

    def graded_area(self) -> Image:
        """A mask of the window. An arm's light is even only within a circle."""
        height, width = (side.stop - side.start for side in self.window)
        if not self._light.arm:
            return np.ones((height, width), np.uint8)
        middle = (width // 2, height // 2)
        return cv2.ellipse(np.zeros((height, width), np.uint8), middle, middle, 0, 0, 360, (1,), -1)

    @property
    def optics(self) -> Optics:
        return Optics(self._light.elevation_degrees)

    def new_sweep(self, mask: Image) -> Sweep:
        return Sweep(self.mm_per_px, self.optics, mask, self.flat_field)

    def check(self, frame: Frame) -> None:
        """Refuse a frame of another size or sensor mode than the calibration's."""
        self.calibration.check_frame(*frame.pixels.shape[1::-1])
        self.calibration.check_sensor(frame.sensor)

    def calibration_for(self, style: Style | None) -> Calibration:
        if style and style.edge_height_mm:
            return self.calibration.with_edge_height(*style.edge_height_mm)
        return self.calibration

    def _empty_picture(self) -> Image:
        if not self.empty_path.exists():
            raise HemlightError("there is no picture of the empty table")
        return read_photo(self.empty_path)

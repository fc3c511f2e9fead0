"""Guided set-up: the board, the empty table, the flat fields and the replicas, in that order."""

import contextlib
from dataclasses import replace
from typing import Any

import numpy as np

from hemlight.arrays import Image
from hemlight.calibration.camera import SensorMode, write_calibration
from hemlight.calibration.fit import MAX_VIEWS, calibrate
from hemlight.calibration.flat_field import measure_flat_field
from hemlight.calibration.views import View, find_board
from hemlight.errors import HemlightError
from hemlight.photos import write_photo
from hemlight.smoothness import anchor, make_example
from hemlight.smoothness.grades import REPLICAS
from hemlight.smoothness.model import Example
from hemlight.station.markers import Markers
from hemlight.station.station import Station
from hemlight.station.table import check_bare
from hemlight.station.view import EDGE_HEIGHT_MM

REPLICA_MM = 300
"""The middle of a 380 mm replica, so that it need not be laid exactly."""


class SetUp:
    """Each public method is an action of the screen. Any step unchooses the style, so that the
    board and the replicas are not inspected as garments."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self._held: list[View] = []
        self._lying: list[View] = []
        self._replicas: dict[float, Example] = {}
        self._sensor: SensorMode | None = None

    def progress(self) -> dict[str, Any]:
        station = self._station
        station.choose(None)
        done = {"board": False, "empty_table": False, "flat_field": False, "replicas": False}
        with contextlib.suppress(HemlightError):
            done["replicas"] = not station.models.smoothness.settings.provisional
        with contextlib.suppress(HemlightError):
            done["empty_table"] = station.view.empty_path.exists()
            done["flat_field"] = station.view.flat_field_path.exists()
            done["board"] = True
        return {
            "done": done,
            "rakes": bool(station.settings.light.angles),
            "held": len(self._held),
            "lying": len(self._lying),
            "replicas": {f"{grade:g}": grade in self._replicas for grade in REPLICAS},
        }

    def board_view(self, lying: bool) -> None:
        """Take one view of the board, lying on the table or held tilted above it."""
        if (count := len(self._held) + len(self._lying)) >= MAX_VIEWS:
            raise HemlightError(f"{MAX_VIEWS} views are the most that can be used")
        view = find_board(self._picture(), self._station.settings.board.board, f"view {count + 1}")
        if not view.shows_board:
            raise HemlightError("the board was not found: hold it still, in view and free of glare")
        (self._lying if lying else self._held).append(view)

    def forget_board_views(self) -> None:
        self._held, self._lying = [], []

    def finish_board(self) -> list[str]:
        """Calibrate, and say how it went. The empty table and flat fields must be taken anew."""
        station = self._station
        fit = calibrate(station.settings.board.board, self._held, self._lying)
        calibration = replace(fit.calibration, sensor=self._sensor).with_edge_height(
            *EDGE_HEIGHT_MM
        )
        write_calibration(station.folder.calibration, calibration)
        station.reload("view")
        self.forget_board_views()
        bound_mm = 500 * calibration.relative_error
        return [f"500 mm will read within {bound_mm:.1f} mm", *fit.notes]

    def empty_table(self) -> None:
        """Learn the mat. The markers' places are learned only once for each calibration."""
        view, picture = self._station.view, self._picture()
        view.calibration.check_frame(*picture.shape[1::-1])
        check_bare(picture)
        if not view.markers_path.exists():
            Markers(picture, view.mm_per_px)
            write_calibration(view.markers_path.with_name("calibration.json"), view.calibration)
            write_photo(view.markers_path, picture)
        if not view.markers.sight(picture).is_sure:
            raise HemlightError(
                "the markers are covered or have moved: uncover them, or calibrate with the board"
            )
        write_photo(view.empty_path, picture)
        self._station.reload("view")

    def flat_field(self) -> None:
        """Learn how each light spreads, from a plain matt board over the graded area."""
        station = self._station
        pictures: dict[float | None, Image] = {}
        self._ready_lights()
        station.rig.sweep(station.view.window, pictures.__setitem__)
        lit = {angle: picture for angle, picture in pictures.items() if angle is not None}
        measure_flat_field(lit, pictures[None]).save(station.view.flat_field_path)
        station.reload("view")

    def replica(self, grade: float) -> None:
        """Take one replica. The sixth anchors the scale."""
        station, view = self._station, self._station.view
        if grade not in REPLICAS:
            raise HemlightError(f"there is no replica SA-{grade:g}")
        self._ready_lights()
        area, half = view.graded_area(), REPLICA_MM / 2 / view.mm_per_px
        rows, columns = (np.abs(np.arange(side) - side / 2) < half for side in area.shape)
        sweep = station.inspector.sweep(area * np.outer(rows, columns))
        self._replicas[grade] = make_example(f"SA-{grade:g}", grade, sweep, is_replica=True)
        if len(self._replicas) == len(REPLICAS):
            anchor(list(self._replicas.values()), view.optics).save(station.folder.smoothness_model)
            station.reload("models")
            self._replicas = {}

    def _picture(self) -> Image:
        self._station.choose(None)
        with self._station.rig.frame() as frame:
            self._sensor = frame.sensor
            return frame.pixels.copy()

    def _ready_lights(self) -> None:
        if not self._station.settings.light.angles:
            raise HemlightError("this box has no raking light")
        self._station.choose(None)
        self._station.rig.await_arm()

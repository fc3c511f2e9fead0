"""The data folder: what set-up has found out about this box, and its models."""

import contextlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import msgspec
import numpy as np

from hemlight.arrays import Image
from hemlight.calibration.camera import Calibration, read_calibration
from hemlight.calibration.flat_field import FlatField
from hemlight.errors import HemlightError
from hemlight.files import read_file
from hemlight.garment.background import EmptyTable
from hemlight.garment.model import SECTION as GARMENT
from hemlight.garment.model import GarmentModel, read_model
from hemlight.garment.reading import REVISION
from hemlight.garment.records import Measure
from hemlight.garment.weights import to_json
from hemlight.model.bundle import read_sections
from hemlight.photos import read_photo
from hemlight.rig.camera import Frame
from hemlight.rig.rig import Window
from hemlight.rig.wiring import Light
from hemlight.smoothness import Optics, SmoothnessModel, Sweep, load_model
from hemlight.smoothness.model import SECTION as SMOOTHNESS
from hemlight.spec.style import Style
from hemlight.station.markers import Markers
from hemlight.station.styles import digest
from hemlight.station.table import Table

EDGE_HEIGHT_MM = (2.0, 3.0)
"""A garment's edge above the table, and how far out that may be, unless a style knows better."""


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def calibration(self) -> Path:
        return self.root / "calibration.json"

    @property
    def garment_model(self) -> Path:
        return self.root / "model.zip"

    @property
    def smoothness_model(self) -> Path:
        return self.root / "smoothness.zip"

    @property
    def model_files(self) -> dict[str, Path]:
        """By the section of a bundle that each holds."""
        return {GARMENT: self.garment_model, SMOOTHNESS: self.smoothness_model}

    @property
    def records(self) -> Path:
        return self.root / "records.db"

    @property
    def pictures(self) -> Path:
        return self.root / "pictures"

    @property
    def styles(self) -> Path:
        return self.root / "styles"

    @property
    def supervisors(self) -> Path:
        return self.root / "supervisors.json"

    @property
    def teaching(self) -> Path:
        return self.root / "teaching"

    @property
    def keys(self) -> Path:
        """Where sshd looks, since the data folder is its user's home."""
        return self.root / ".ssh" / "authorized_keys"

    @property
    def updates(self) -> Path:
        return self.root / "updates"

    @property
    def ledger(self) -> Path:
        return self.updates / "ledger.json"

    @property
    def inbox(self) -> Path:
        return self.updates / "inbox"


class View:
    """The calibration, and the pictures that hold only as long as it does."""

    def __init__(self, folder: Folder, light: Light) -> None:
        if not folder.calibration.exists():
            raise HemlightError("the camera has not been calibrated")
        self._light = light
        self.calibration = read_calibration(folder.calibration)
        self.name = digest(read_file(folder.calibration, 1))
        home = folder.root / "views" / self.name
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
        empty = self._empty_picture()
        return Table(self.markers, empty)

    @cached_property
    def flat_field(self) -> FlatField | None:
        return FlatField.load(self.flat_field_path) if self.flat_field_path.exists() else None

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


class Models:
    """The weights of a box, or of a bundle, where it has any, and otherwise the starter's."""

    def __init__(self, source: Folder | Path) -> None:
        if isinstance(source, Folder):
            files = {section: path for section, path in source.model_files.items() if path.exists()}
        else:
            files = dict.fromkeys(read_sections(source) if source.exists() else (), source)
        self.garment: GarmentModel = read_model(files.get(GARMENT))
        self.smoothness: SmoothnessModel = load_model(files.get(SMOOTHNESS))
        self.smoothness_name = digest(b"".join(self.smoothness.members().values()))
        self.simulated_readings: dict[str, list[dict[str, Measure]]] = {}
        """Kept for forecasts, by `name_for`, since they take a Pi seconds to make."""
        shared = to_json(self.garment.shared)
        self.type_names = {
            name: digest(shared + to_json(one)) for name, one in self.garment.types.items()
        }
        """A digest of all the weights that each type reads."""

    def measures_of(self, type_name: str) -> list[str]:
        return list(self.garment.types[self.garment.type_named(type_name)].regressions)

    def garment_for(self, style: Style) -> GarmentModel:
        """The model, with the style's measures moved to its buyer's points."""
        name = self.garment.type_named(style.type)
        if not style.definitions:
            return self.garment
        replace, model = msgspec.structs.replace, self.garment.types[name]
        if unknown := style.definitions.keys() - model.regressions.keys():
            raise HemlightError(f"a {name} has no measure {min(unknown)} to move")
        fields = msgspec.structs.asdict(model.type)
        fields["measures"] = model.type.measures | style.definitions
        try:
            moved = replace(model, type=type(model.type)(**fields))
        except ValueError as error:
            raise HemlightError(f"style {style.name}: {error}") from error
        return replace(self.garment, types=self.garment.types | {name: moved})

    def check_style(self, style: Style) -> None:
        """Refuse one whose garments these weights could never pass."""
        try:
            self.garment_for(style)
            if lacking := style.binding_measures - set(self.measures_of(style.type)):
                raise HemlightError(f"the model has no {min(lacking)} for a {style.type}")
        except HemlightError as error:
            raise HemlightError(f"style {style.name} cannot be measured: {error}") from error

    def can_measure(self, style: Style) -> bool:
        with contextlib.suppress(HemlightError):
            self.check_style(style)
            return True
        return False

    def name_for(self, style: Style) -> str:
        """Changes whenever the same garment could give other numbers."""
        own = msgspec.json.encode([REVISION, style.definitions, style.edge_height_mm])
        return digest(self.type_names[self.garment.type_named(style.type)].encode() + own)

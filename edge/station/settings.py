"""The box's one configuration file. docs/configuration.md describes each key."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from hemlight.calibration.board import DICTIONARY, SQUARES, Board
from hemlight.rig.wiring import CameraSettings, Positive, Section, Wiring
from hemlight.station.documents import read_document

FORMAT = 1
CONFIGURATION = Path("/etc/hemlight/box.toml")
DATA = Path("/var/lib/hemlight")

Thickness = Annotated[float, Meta(ge=0, le=50)]


class BoardSettings(Section, frozen=True):
    printed_mm: tuple[Positive, Positive]
    thickness_mm: Thickness

    @property
    def board(self) -> Board:
        return Board(SQUARES, self.printed_mm, DICTIONARY, self.thickness_mm)


class Template(Section, frozen=True):
    size_mm: tuple[Positive, Positive]
    thickness_mm: Thickness
    tolerance_mm: Annotated[float, Meta(gt=0, le=10)] = 1.5
    every_hours: Positive = 12


class ScreenSettings(Section, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65_535)] = 8350
    messages: str | None = None
    usb: str = "/media"


class Storage(Section, frozen=True):
    pictures_mb: Positive = 4000
    teaching_mb: Positive = 4000


class Settings(Wiring, frozen=True, kw_only=True):
    format: int
    board: BoardSettings
    template: Template
    camera: CameraSettings = CameraSettings()
    screen: ScreenSettings = ScreenSettings()
    storage: Storage = Storage()


def read_settings(path: Path) -> Settings:
    return read_document(path, Settings, FORMAT)

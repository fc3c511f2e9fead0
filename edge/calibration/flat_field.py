"""How each light spreads over the table, from pictures of a flat, matt, plain sheet."""

import functools
from collections.abc import Mapping
from pathlib import Path

import cv2
import msgspec
import numpy as np

from hemlight.arrays import Image
from hemlight.errors import HemlightError
from hemlight.files import check_format, read_file, write_file

FORMAT = 1
MAX_MEGABYTES = 8
CELLS = 96  # along the frame's longer side
DARKEST, BRIGHTEST = 12, 250
MOST_DETAIL = 0.04  # a cell's usual difference from its neighbours, as a share of its brightness

Cells = list[list[float]]


class FlatField(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The sheet's grey level in a grid of cells over the frame, for each light's angle."""

    format: int
    width: int
    height: int
    lights: dict[float, Cells]
    lights_off: Cells | None = None

    def __post_init__(self) -> None:
        grids = [*self.lights.values(), *([] if self.lights_off is None else [self.lights_off])]
        levels = np.array(grids, float)
        if levels.ndim != 3 or levels.size == 0 or levels.min() < 0 or levels.max() > 255:
            raise ValueError("the grids must be of one size and hold grey levels")

    def save(self, path: Path) -> None:
        write_file(path, msgspec.json.encode(self))

    @classmethod
    def load(cls, path: Path) -> "FlatField":
        content = read_file(path, MAX_MEGABYTES)
        try:
            text = content.decode("utf-8-sig")
            check_format(msgspec.json.decode(text), FORMAT)
            return msgspec.json.decode(text, type=cls)
        except (ValueError, RecursionError, HemlightError) as error:
            raise HemlightError(f"{path} is not a usable flat field: {error}") from error


def measure_flat_field(
    pictures: Mapping[float, Image], lights_off: Image | None = None
) -> FlatField:
    """Make a flat field from one picture of the sheet for each light's angle, in degrees."""
    frames = [*pictures.values(), *([] if lights_off is None else [lights_off])]
    if not pictures or len({frame.shape[:2] for frame in frames}) != 1:
        raise HemlightError("a flat field needs pictures that are all of one size")
    lights = {float(angle % 360): _cells(picture) for angle, picture in pictures.items()}
    for angle, cells in lights.items():
        _check_sheet(np.array(cells), f"the sheet lit from {angle:g} degrees")
    height, width = frames[0].shape[:2]
    dark = None if lights_off is None else _cells(lights_off)
    return FlatField(FORMAT, width, height, lights, dark)


def strongest_channel(picture: Image) -> Image:
    """Make a picture grey by each pixel's brightest channel, where shine and noise matter least."""
    return functools.reduce(cv2.max, cv2.split(picture)) if picture.ndim == 3 else picture


def _cells(picture: Image) -> Cells:
    grey = strongest_channel(picture)
    height, width = grey.shape
    columns, rows = (max(2, CELLS * side // max(width, height)) for side in (width, height))
    cells = cv2.resize(grey.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
    return list(cells.astype(float).round(2).tolist())


def _check_sheet(cells: Image, name: str) -> None:
    if cells.max() > BRIGHTEST:
        raise HemlightError(f"{name} is blown out: shorten the exposure")
    if cells.min() < DARKEST:
        raise HemlightError(f"{name} is too dark in places: it must be lit, and fill the frame")
    if np.quantile(np.abs(cells / cv2.blur(cells, (5, 5)) - 1), 0.98) > MOST_DETAIL:
        raise HemlightError(f"{name} is not flat and plain: use a stiff, matt, unmarked board")

"""The photos' outlines, each found once."""

import functools
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from hemlight.arrays import Points
from hemlight.errors import HemlightError
from hemlight.garment.background import EmptyTable
from hemlight.garment.outline import Outline
from hemlight.garment.segments import root_area
from hemlight.garment.things import find_outlines
from hemlight.photos import read_photo
from hemlight.training.garment.suspects import outline_under

_CORNER_DEPTH = 0.012
"""As a share of the square root of the area."""


@dataclass(frozen=True)
class Shot:
    size: tuple[int, int]
    outlines: list[Outline]

    def outline(self, near: Points | None = None) -> Outline | None:
        """The largest thing in view, or the one that these points lie on."""
        if near is None or not len(near):
            return next(iter(self.outlines), None)
        return outline_under(near, self.outlines)


def shot_of(photo: Path, empty_table: Path | None) -> Shot:
    return _shot(_stamped(photo), _stamped(empty_table) if empty_table else None)


def corners_of(outline: Points) -> Points:
    depth = _CORNER_DEPTH * root_area(outline)
    return np.asarray(cv2.approxPolyDP(outline.astype(np.float32), depth, closed=True)[:, 0], float)


def _stamped(path: Path) -> tuple[Path, int]:
    """With its time, so that a photo that is taken again is read again."""
    try:
        return path, path.stat().st_mtime_ns
    except OSError as error:
        raise HemlightError(f"cannot read {path}: {error.strerror}") from error


@functools.lru_cache(2000)
def _shot(photo: tuple[Path, int], empty_table: tuple[Path, int] | None) -> Shot:
    image = read_photo(photo[0])
    outlines = find_outlines(image, _empty_table(empty_table) if empty_table else None)
    return Shot((image.shape[1], image.shape[0]), outlines)


@functools.lru_cache(1)
def _empty_table(photo: tuple[Path, int]) -> EmptyTable:
    return EmptyTable(read_photo(photo[0]))

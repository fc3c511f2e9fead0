"""A garment data set as it now stands on disk, which may be before its type is whole."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from hemlight.arrays import Points
from hemlight.errors import HemlightError
from hemlight.garment.outline import Outline
from hemlight.garment.types import GarmentType
from hemlight.spec.sheets import WORKBOOK_SUFFIXES
from hemlight.training.garment.examples import Example
from hemlight.training.garment.photo_names import PhotoNames
from hemlight.training.garment.suspects import fault_of, misplaced
from hemlight.training.garment.tape_sheet import read_tape_sheet
from hemlight.training.label.landmarks_file import LandmarksFile, Marks
from hemlight.training.label.shots import Shot, shot_of
from hemlight.training.label.tape_file import TapeFile
from hemlight.training.label.type_file import TypeFile


class GarmentFiles:
    """Read afresh for each request, so that what another program saved is never written over."""

    def __init__(self, folder: Path, known: Mapping[str, GarmentType]) -> None:
        self.folder, self.names = folder, PhotoNames(folder)
        self.photos = {path.relative_to(folder).as_posix(): path for path in self.names.photos}
        self.type_file = TypeFile(folder, known)
        self.type = self.type_file.type
        self.measures = self.type.measures if self.type else {}
        self.landmarks_file = LandmarksFile(folder, self.names)
        self.marks = self.landmarks_file.marks
        self.labelled = {
            photo: self.in_order(marks)
            for photo, marks in self.marks.items()
            if self.type and marks.keys() == set(self.type.landmarks)
        }
        self.sheet = TapeFile.place_in(folder)
        self.has_workbook = self.sheet.suffix.lower() in WORKBOOK_SUFFIXES
        self.tapes = {}
        if self.sheet.exists():
            self.tapes = read_tape_sheet(self.sheet, self.names, self.measures)

    def photo(self, name: str) -> Path:
        if name not in self.photos:
            raise HemlightError(f"there is no photo named {name}")
        return self.photos[name]

    def whole_type(self) -> GarmentType:
        if self.type is None:
            raise HemlightError("the type needs three landmarks first")
        return self.type

    def tape_file(self) -> TapeFile:
        if self.has_workbook:
            raise HemlightError(
                f"the tape values are in {self.sheet.name}, which this page does not change"
            )
        return TapeFile(self.sheet, self.names, self.measures)

    def in_order(self, marks: Marks) -> Points:
        return np.array([marks[name] for name in self.type_file.landmarks], float)

    def shot(self, photo: Path) -> Shot:
        return shot_of(photo, self.names.empty_table)

    def outline(self, photo: Path) -> Outline | None:
        return self.shot(photo).outline(np.array(list(self.marks.get(photo, {}).values())))

    def examples(self, most: int | None) -> Sequence[Example]:
        """The newest labelled outlines that training would accept."""
        found: list[Example] = []
        for photo, landmarks in reversed(self.labelled.items()):
            try:
                outline = self.outline(photo)
            except HemlightError:
                continue  # the page says why when that photo is opened
            if outline and not fault_of(outline):
                example = Example.labelled(outline.points, self.whole_type(), landmarks)
                found += [] if misplaced(example) else [example]
            if len(found) == most:
                break
        return found

"""What the page can do to a garment data set. Each public method is an action."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np

from hemlight.calibration.scale import Scale
from hemlight.errors import HemlightError
from hemlight.garment.model import GarmentModel
from hemlight.garment.types import Definition, twin
from hemlight.spec.lengths import Unit
from hemlight.training.garment.tape_sheet import read_tape_sheet
from hemlight.training.label import drawing
from hemlight.training.label.garment_files import GarmentFiles
from hemlight.training.label.garment_view import PhotoView, overview
from hemlight.training.label.journal import Journal, Move
from hemlight.training.label.landmarks_file import Marks, Point
from hemlight.training.label.names import as_landmark, as_name
from hemlight.training.label.proposals import Proposer
from hemlight.training.label.tape_file import TAPE_FILE, TapeFile, typed_length_mm
from hemlight.training.label.uploads import uploaded

Kind = Literal["between", "along", "across", "down_to"]
_MARGIN = 0.1
"""A landmark may be this share of the photo outside it."""


class Garments:
    def __init__(self, folder: Path, model: GarmentModel, scale: Scale | None) -> None:
        self._folder, self._model, self._scale = folder, model, scale
        self._proposer = Proposer(model)
        self.journal = Journal(self._files)
        if not self._files().photos:
            raise HemlightError(f"{folder} holds no photos")

    def state(self, item: str | None = None) -> dict[str, Any]:
        """The data set, and one photo of it: by default, the first that is not labelled."""
        files = self._files()
        if item not in files.photos:
            waiting = {
                name: path for name, path in files.photos.items() if path not in files.labelled
            }
            begun = [name for name, path in waiting.items() if files.marks.get(path)]
            item = [*begun, *waiting, *files.photos][0]
        shown: dict[str, Any] = {"name": item}
        try:
            shown |= self._view(files, files.photo(item)).shown()
        except HemlightError as error:
            shown["error"] = str(error)
        if files.type:
            self._proposer.keep_learning(files.type, len(files.labelled), files.examples)
        return overview(files) | {
            "kind": "garments",
            "known_types": list(self._model.types),
            "has_scale": self._scale is not None,
            "is_learning": self._proposer.is_learning,
            "item": shown,
        }

    def name_type(self, name: str) -> None:
        """Start a type: one that the model knows, or a new one."""
        files = self._files()
        if files.type_file.name:
            raise HemlightError(f"this data set is already of the type {files.type_file.name}")
        try:
            files.type_file.set("name", self._model.type_named(name))
        except HemlightError:
            files.type_file.set("name", as_name(name))
            files.type_file.set("landmarks", [])
        self.journal.record("name the type", "", files.type_file.rewritten())

    def add_landmark(self, item: str, name: str, point: Point) -> None:
        """Other photos keep their landmarks, and wait for this one."""
        files, name = self._files(), as_landmark(name)
        view, landmarks = self._view(files, files.photo(item)), files.type_file.landmarks
        if not files.type_file.name:
            raise HemlightError("name the type first")
        if view.outline is None:
            raise HemlightError("no outline was found in this photo: define the type on another")
        if missing := set(landmarks) - view.marks.keys():
            raise HemlightError(f"go on with the photo on which you placed {min(missing)}")
        if name in landmarks:
            raise HemlightError(
                f'there is already a landmark {name}: a pair is named as "hem left", "hem right"'
            )
        added = {name: point}
        if _keeps_pairs(files) and twin(name) != name:
            mirrored = drawing.mirror_image(view.layout(), view.to_mm(np.array([point]))[0])
            added[twin(name)] = view.to_px(mirrored[None])[0]
        _check_within(added, view.size)
        marks = view.marks | added
        for one in added:
            landmarks = drawing.inserted(landmarks, one, marks, view.outline.points)
        files.type_file.set_landmarks(landmarks)
        self._record_landmarks(f"add {name}", item, files, {files.photo(item): marks})

    def rename_landmark(self, item: str, name: str, typed: str) -> None:
        files, new = self._files(), as_landmark(typed)
        renamed = {name: new}
        if _keeps_pairs(files) and twin(name) != name:
            renamed[twin(name)] = twin(new)
        landmarks = [renamed.get(one, one) for one in files.type_file.landmarks]
        if len(set(landmarks)) < len(landmarks):
            raise HemlightError(f"that would make two landmarks named {new}")
        files.type_file.rename_landmarks(renamed)
        changed = {
            photo: {renamed.get(one, one): at for one, at in marks.items()}
            for photo, marks in files.marks.items()
        }
        self._record_landmarks(f"rename {name}", item, files, changed)

    def remove_landmark(self, item: str, name: str) -> None:
        files = self._files()
        gone = {name, twin(name)} if _keeps_pairs(files) else {name}
        files.type_file.set_landmarks([one for one in files.type_file.landmarks if one not in gone])
        changed = {
            photo: {one: at for one, at in marks.items() if one not in gone}
            for photo, marks in files.marks.items()
        }
        self._record_landmarks(f"remove {name}", item, files, changed)

    def place(self, item: str, marks: Marks) -> None:
        """Save these landmarks of a photo. With none, it is no longer labelled."""
        files = self._files()
        photo, landmarks = files.photo(item), files.type_file.landmarks
        if strangers := marks.keys() - {*landmarks, *files.marks.get(photo, ())}:
            raise HemlightError(f"the type has no landmark {min(strangers)}: load the page again")
        if marks:
            _check_within(marks, files.shot(photo).size)
        steps = files.landmarks_file.rewritten({photo: marks}, landmarks)
        self.journal.record(f"{'place' if marks else 'clear'} landmarks", item, *steps)

    def draw_measure(
        self, item: str, name: str, kind: Kind, ends: tuple[str | Point, str | Point]
    ) -> None:
        """Each end is the name of a point, or where an edge was clicked."""
        files, name = self._files(), as_name(name)
        if name in files.type_file.own_measures:
            raise HemlightError(f"{name} is already drawn: remove it first, or use another name")
        view = self._view(files, files.photo(item))
        files.type_file.set_measure(name, _drawn(view, kind, ends))
        self.journal.record(f"draw {name}", item, files.type_file.rewritten())

    def adjust_measure(
        self, item: str, name: str, down_mm: float, share: float, hidden: bool
    ) -> None:
        files = self._files()
        if name not in files.measures or not 0 <= share <= 1 or abs(down_mm) > 2000:
            raise HemlightError(f"{name} must be drawn, within 2000 mm and from 0 to 100%")
        changes = {"down_mm": down_mm, "share": share, "hidden": hidden}
        files.type_file.set_measure(name, msgspec.structs.replace(files.measures[name], **changes))
        self.journal.record(f"adjust {name}", item, files.type_file.rewritten())

    def rename_measure(self, item: str, name: str, typed: str) -> None:
        """Its tape values go with it."""
        files, new = self._files(), as_name(typed)
        sheet = files.tape_file()
        if name not in (names := {*files.measures, *sheet.columns}):
            raise HemlightError(f"there is no measure {name}: load the page again")
        if new == name:
            return
        if new in names:
            raise HemlightError(f"that would make two measures named {new}")
        if name in files.measures:
            files.type_file.rename_measure(name, new)
        steps = files.type_file.rewritten(), sheet.renamed(name, new)
        self.journal.record(f"rename {name}", item, *steps)

    def remove_measure(self, item: str, name: str) -> None:
        """Its tape values stay."""
        files = self._files()
        files.type_file.remove_measure(name)
        self.journal.record(f"remove {name}", item, files.type_file.rewritten())

    def draw_way_down(self, item: str, ends: tuple[str, str]) -> None:
        files = self._files()
        _check_points(ends, files.whole_type().points)
        files.type_file.set("axis", list(ends))
        self.journal.record("draw the way down", item, files.type_file.rewritten())

    def add_taped_measure(self, item: str, name: str, unit: Unit) -> None:
        """A measure with no line, which is learned from its tape values alone."""
        step = self._files().tape_file().rewritten({}, unit, added=[as_name(name)])
        self.journal.record(f"add {name}", item, step)

    def tape(self, item: str, name: str, text: str, unit: Unit) -> None:
        files = self._files()
        sheet = files.tape_file()
        if name not in (*files.measures, *sheet.columns):
            raise HemlightError(f"there is no measure {name}: load the page again")
        values = {files.photo(item): {name: typed_length_mm(text, unit)}}
        self.journal.record(f"tape {name}", item, sheet.rewritten(values, unit))

    def import_sheet(self, name: str, content: bytes, unit: Unit) -> str:
        files = self._files()
        sheet = files.tape_file()
        with uploaded(name, content) as path:
            tapes = read_tape_sheet(path, files.names, [*files.measures, *sheet.columns])
        cells = [(photo, measure) for photo, tape in tapes.items() for measure in tape]
        for measure in {measure for _, measure in cells} - {*files.measures, *sheet.columns}:
            as_name(measure)
        old = {cell: files.tapes.get(cell[0], {}).get(cell[1]) for cell in cells}
        replaced = sum(abs((mm or tapes[p][m]) - tapes[p][m]) > 0.01 for (p, m), mm in old.items())
        self.journal.record(f"import {name}", "", sheet.rewritten(tapes, unit))
        return f"Imported {len(cells)} values for {len(tapes)} photos; {replaced} replaced others."

    def leave_workbook(self, unit: Unit) -> str:
        """Saving a workbook would lose its formulas' results and pictures, so it is put aside."""
        files = self._files()
        if not files.has_workbook:
            raise HemlightError("the tape values are not in a workbook")
        aside = files.sheet.with_stem("tape (original)")
        sheet = TapeFile(self._folder / TAPE_FILE, files.names, files.measures)
        steps = Move(files.sheet, aside), sheet.rewritten(files.tapes, unit)
        self.journal.record(f"go on in {TAPE_FILE}", "", *steps)
        return f"The values are now in {TAPE_FILE}. The workbook is kept as {aside.name}."

    def _files(self) -> GarmentFiles:
        known = {name: own.type for name, own in self._model.types.items()}
        return GarmentFiles(self._folder, known)

    def _view(self, files: GarmentFiles, photo: Path) -> PhotoView:
        return PhotoView(files, photo, self._proposer, self._scale)

    def _record_landmarks(
        self, title: str, item: str, files: GarmentFiles, changed: dict[Path, Marks]
    ) -> None:
        steps = files.landmarks_file.rewritten(changed, files.type_file.landmarks)
        self.journal.record(title, item, files.type_file.rewritten(), *steps)


def _keeps_pairs(files: GarmentFiles) -> bool:
    """Measures rely on the symmetry, so once there are any, twins change together."""
    return bool(files.type and files.type.twins and files.measures)


def _check_within(marks: Marks, size: tuple[int, int]) -> None:
    for name, point in marks.items():
        if np.abs(np.divide(point, size) - 0.5).max() > 0.5 + _MARGIN:
            raise HemlightError(f"{name} is outside the photo")


def _check_points(names: tuple[str | Point, ...], allowed: Collection[str]) -> tuple[str, ...]:
    if len(set(names)) < len(names) or not set(names) <= set(allowed):
        raise HemlightError("each end must be a landmark of its own")
    return tuple(map(str, names))


def _drawn(view: PhotoView, kind: Kind, ends: tuple[str | Point, str | Point]) -> Definition:
    layout = view.layout()
    if kind == "between":
        return Definition(between=_check_points(ends, layout.type.points))
    if kind == "along":
        return drawing.along(layout, *_check_points(ends, layout.type.landmarks))
    on_edges = [end for end in ends[kind == "down_to" :] if not isinstance(end, str)]
    if len(on_edges) != 1 + (kind == "across"):
        raise HemlightError("that end must be on an edge")
    clicked = view.to_mm(np.array(on_edges))
    if kind == "across":
        return drawing.across(layout, clicked, view.has_scale)
    return drawing.down_to(layout, _check_points(ends[:1], layout.type.points)[0], clicked[0])

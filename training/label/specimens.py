"""What the page can do to a smoothness data set. Each public method is an action."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hemlight.errors import HemlightError
from hemlight.smoothness.grades import GRADES
from hemlight.specimens import Specimen, find_laying, find_specimens, grade_folder
from hemlight.training.label.grade_sheet import read_grade_sheet
from hemlight.training.label.journal import Journal, Move
from hemlight.training.label.uploads import uploaded


class Specimens:
    """To grade a specimen is to move its folder into the grade's.

    No grade is proposed: one that leans on the model could neither teach nor test it.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.journal = Journal(self._specimens)
        if not self._specimens():
            raise HemlightError(f"{folder} holds no folder of a specimen, with its light_000.png")

    def state(self, item: str | None = None) -> dict[str, Any]:
        """The data set, and one specimen of it: by default, the first with no grade."""
        specimens = self._specimens()
        if item not in specimens:
            item = min(specimens, key=lambda name: specimens[name].grade is not None)
        replicas = [one for one in find_specimens(self._folder) if one.is_replica]
        shown: dict[str, Any] = {"name": item, "grade": specimens[item].grade}
        try:
            shown["pictures"] = self._pictures(specimens[item])
            shown["replicas"] = [
                {"grade": one.grade, "pictures": self._pictures(one)}
                for one in sorted(replicas, key=lambda one: one.grade or 0)
            ]
        except HemlightError as error:
            shown["error"] = str(error)
        return {
            "kind": "specimens",
            "name": "smoothness",
            "grades": GRADES,
            "items": [
                {"name": name, "is_done": one.grade is not None, "grade": one.grade}
                for name, one in specimens.items()
            ],
            "item": shown,
        }

    def grade(self, item: str, grade: float | None) -> None:
        specimens = self._specimens()
        if item not in specimens or grade not in (None, *GRADES):
            raise HemlightError(f"there is no specimen {item}, or no grade {grade}")
        self.journal.record(f"grade {item}", item, *self._moves(specimens, {item: grade}))

    def import_sheet(self, name: str, content: bytes) -> str:
        specimens = self._specimens()
        with uploaded(name, content) as path:
            grades = read_grade_sheet(path, specimens)
        replaced = sum(specimens[one].grade not in (None, grade) for one, grade in grades.items())
        self.journal.record(f"import {name}", "", *self._moves(specimens, grades))
        return f"Imported {len(grades)} grades; {replaced} replaced others."

    def _specimens(self) -> dict[str, Specimen]:
        found: dict[str, Specimen] = {}
        for one in sorted(find_specimens(self._folder), key=lambda one: one.folder.name):
            if not one.is_replica and (first := found.setdefault(one.folder.name, one)) != one:
                raise HemlightError(f"{first.folder} and {one.folder} need names of their own")
        return found

    def _moves(
        self, specimens: dict[str, Specimen], grades: Mapping[str, float | None]
    ) -> list[Move]:
        return [
            Move(specimens[name].folder, grade_folder(self._folder, grade) / name)
            for name, grade in grades.items()
            if grade != specimens[name].grade
        ]

    def _pictures(self, specimen: Specimen) -> list[dict[str, Any]]:
        return [
            {"angle": angle, "path": path.relative_to(self._folder).as_posix()}
            for laying in specimen.layings
            for angle, path in sorted(find_laying(laying).lights.items())
        ]

"""A smoothness data set's folders: one for each grade, and the specimens that have none yet."""

import re
from dataclasses import dataclass
from pathlib import Path

from hemlight.cli.specimens import GRADE, UNGRADED, has_lights, subfolders
from hemlight.smoothness.grades import GRADES


@dataclass(frozen=True)
class Specimen:
    folder: Path
    grade: float | None
    layings: list[Path]
    """The folders that hold its pictures: its own, or one for each time that it was laid."""
    is_replica: bool = False


def grade_named(text: str) -> float | None:
    match = GRADE.fullmatch(text.strip())
    grade = float(re.sub("[,_]", ".", match[1])) if match else None
    return grade if grade in GRADES else None


def grade_folder(root: Path, grade: float | None) -> Path:
    """As the data set already spells it, if it does."""
    if grade is None:
        return root / UNGRADED
    spelt = (folder for folder in subfolders(root) if grade_named(folder.name) == grade)
    return next(spelt, root / f"SA-{grade:g}")


def find_specimens(root: Path) -> list[Specimen]:
    """A specimen with no grade lies in `ungraded`, or beside the grades' folders."""
    found = []
    for folder in subfolders(root):
        grade = grade_named(folder.name)
        if grade and has_lights(folder):
            found.append(Specimen(folder, grade, [folder], is_replica=True))
        for one in subfolders(folder) if grade or folder.name == UNGRADED else [folder]:
            if layings := list(filter(has_lights, [one, *subfolders(one)])):
                found.append(Specimen(one, grade, layings))
    return found

"""Folders of pictures under raking light, and archives of them with a folder for each grade."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hemlight.arrays import Image
from hemlight.calibration.flat_field import FlatField, strongest_channel
from hemlight.errors import HemlightError
from hemlight.files import read_file
from hemlight.photos import MAX_MEGABYTES, read_photo
from hemlight.smoothness import Optics, Sweep
from hemlight.smoothness.grades import GRADES
from hemlight.smoothness.sweep import MOST_LIGHTS

LIGHT = re.compile(r"light[_ -]?(-?\d+(?:[.,]\d+)?)")
LIGHTS_OFF = re.compile(r"lights?[_ -]?off")
GRADE = re.compile(r"(?:sa)?[_ -]?(\d(?:[.,_]\d+)?)", re.IGNORECASE)
UNGRADED = "ungraded"
SIDECARS = {".aae", ".json", ".txt", ".xmp"}


@dataclass(frozen=True)
class Laying:
    """The files of one folder: a picture for each light, and perhaps two more."""

    lights: dict[float, Path]
    lights_off: Path | None
    mask: Path | None

    def read(self) -> tuple[dict[float, Image], Image | None]:
        """The pictures by their lights' angles, and the one with the lights off."""
        pictures = {angle: read_photo(path) for angle, path in self.lights.items()}
        return pictures, read_photo(self.lights_off) if self.lights_off else None

    def digest(self) -> str:
        """Knows these pictures again, however they are named or measured."""
        digest = hashlib.sha256()
        for angle in sorted(self.lights):
            digest.update(read_file(self.lights[angle], MAX_MEGABYTES))
        return digest.hexdigest()[:12]


@dataclass(frozen=True)
class Specimen:
    folder: Path
    grade: float | None
    layings: list[Path]
    """The folders that hold its pictures: its own, or one for each time that it was laid."""
    is_replica: bool = False


def find_laying(folder: Path) -> Laying:
    """Sort a folder's files by their names. One that is nearly a light's is an error."""
    found: dict[float | str, Path] = {}
    for path in _entries(folder):
        if (role := _role(path)) is None:
            continue
        if role in found:
            raise HemlightError(f"{found[role]} and {path.name} are for the same picture: keep one")
        found[role] = path
    lights = {role: path for role, path in found.items() if isinstance(role, float)}
    if not lights:
        raise HemlightError(f"{folder} holds no pictures named like light_000.png")
    if len(lights) > MOST_LIGHTS:
        raise HemlightError(f"{folder} holds more than the limit of {MOST_LIGHTS} lights")
    return Laying(lights, found.get("off"), found.get("mask"))


def read_sweep(
    folder: Path, mm_per_px: float, optics: Optics, flat_field: FlatField | None
) -> Sweep:
    laying = find_laying(folder)
    mask = None
    if laying.mask:
        levels = strongest_channel(read_photo(laying.mask, behind="black"))
        mask = levels > levels.max() // 2  # saved as 0 and 1, as 0 and 255, or with JPEG's ripples
    return Sweep(mm_per_px, optics, mask, flat_field).filled(*laying.read())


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
    return [specimen for specimen in specimen_folders(root) if specimen.layings]


def specimen_folders(root: Path) -> Iterator[Specimen]:
    """Pictures in a grade's own folder are its replica's. Folders in it are specimens.

    A specimen with no grade lies in `ungraded`, or beside the grades' folders.
    """
    for folder in subfolders(root):
        grade = grade_named(folder.name)
        if grade and has_lights(folder):
            yield Specimen(folder, grade, [folder], is_replica=True)
        for one in subfolders(folder) if grade or folder.name == UNGRADED else [folder]:
            yield Specimen(one, grade, list(filter(has_lights, [one, *subfolders(one)])))


def _role(path: Path) -> float | str | None:
    stem = path.stem.strip().lower()
    if path.is_dir() or path.suffix.lower() in SIDECARS:
        return None
    if match := LIGHT.fullmatch(stem):
        return float(match[1].replace(",", ".")) % 360
    if LIGHTS_OFF.fullmatch(stem):
        return "off"
    if stem == "mask":
        return "mask"
    if stem.startswith(("light", "mask")):
        raise HemlightError(
            f"{path} is not named like light_090.png, lights_off.png or mask.png: rename it"
        )
    return None


def has_lights(folder: Path) -> bool:
    return any(isinstance(_role(path), float) for path in _entries(folder))


def subfolders(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.is_dir()]


def _entries(folder: Path) -> list[Path]:
    """A folder's contents, less what operating systems and archivers hide there."""
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__")))
    except OSError as error:
        raise HemlightError(f"cannot read the folder {folder}: {error.strerror}") from error

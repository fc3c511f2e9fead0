"""Folders of pictures under raking light, and the options that describe them."""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from hemlight.arrays import Image
from hemlight.calibration.flat_field import FlatField, strongest_channel
from hemlight.cli.parallel import attempts
from hemlight.errors import HemlightError
from hemlight.photos import read_photo
from hemlight.smoothness import Optics, Sweep, make_example
from hemlight.smoothness.grades import GRADES
from hemlight.smoothness.model import Example
from hemlight.smoothness.optics import TONES
from hemlight.smoothness.survey import Habits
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


def add_picture_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mm-per-px", type=float, required=True, metavar="X")
    add_light_arguments(parser)


def add_light_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--light-elevation",
        type=float,
        metavar="DEGREES",
        help=f"above the table (default: the model's, or {Optics().elevation:g})",
    )
    parser.add_argument(
        "--tone", choices=TONES, help="the camera's curve (default: the model's, or gamma)"
    )
    parser.add_argument(
        "--flat-field", type=Path, metavar="FILE", help="from `hemlight flat-field`"
    )


def chosen_flat_field(arguments: argparse.Namespace) -> FlatField | None:
    return FlatField.load(arguments.flat_field) if arguments.flat_field else None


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
        levels = strongest_channel(read_photo(laying.mask))
        mask = levels > levels.max() // 2  # saved as 0 and 1, as 0 and 255, or with JPEG's ripples
    return Sweep(mm_per_px, optics, mask, flat_field).filled(*laying.read())


def read_examples(
    root: Path, arguments: argparse.Namespace, optics: Optics, usual: Habits | None = None
) -> list[Example]:
    """Measure all that lies under `root`, naming every folder that cannot be used."""
    flat_field = chosen_flat_field(arguments)

    def measured(folder: Path, name: str, grade: float, is_replica: bool) -> Example:
        sweep = read_sweep(folder, arguments.mm_per_px, optics, flat_field)
        return make_example(name, grade, sweep, is_replica, usual)

    found = list(_graded_folders(root))
    examples, problems = [], []
    for (folder, *_), result in zip(
        found, attempts(lambda one: measured(*one), found), strict=True
    ):
        if isinstance(result, HemlightError):
            problems.append(f"{folder}: {result}")
        else:
            examples.append(result)
    if problems:
        raise HemlightError("\n".join(["these cannot be used:", *problems]))
    return examples


def _graded_folders(root: Path) -> Iterator[tuple[Path, str, float, bool]]:
    """Pictures in a grade's own folder are its replica's. Folders in it are specimens."""
    if not (folders := subfolders(root)):
        raise HemlightError(f"{root} holds no folders named for grades, such as SA-3.5")
    for folder in folders:
        if folder.name == UNGRADED:
            continue
        match = GRADE.fullmatch(folder.name.strip())
        grade = float(re.sub("[,_]", ".", match[1])) if match else 0
        if grade not in GRADES:
            raise HemlightError(
                f"{folder} is not named for one of the grades SA-1, SA-1.5, ... SA-5"
            )
        if has_lights(folder):
            yield folder, f"SA-{grade:g}", grade, True
        for specimen in subfolders(folder):
            layings = [specimen] * has_lights(specimen) + subfolders(specimen)
            for laying in layings or [specimen]:
                yield laying, specimen.name, grade, False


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

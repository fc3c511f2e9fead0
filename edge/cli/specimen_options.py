"""The options that describe pictures under raking light, and measuring an archive by them."""

import argparse
from pathlib import Path

from msgspec.structs import replace

from hemlight.calibration.flat_field import FlatField
from hemlight.cli.parallel import attempts
from hemlight.errors import HemlightError
from hemlight.smoothness import Optics, make_example
from hemlight.smoothness.model import Example
from hemlight.smoothness.optics import TONES
from hemlight.smoothness.survey import Habits
from hemlight.specimens import UNGRADED, Specimen, find_laying, read_sweep, specimen_folders


def add_picture_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--mm-per-px", type=float, required=True, metavar="X", help="the scale")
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


def read_examples(
    root: Path, arguments: argparse.Namespace, optics: Optics, usual: Habits | None = None
) -> list[Example]:
    """Measure all that lies under `root`, naming every folder that cannot be used."""
    flat_field = chosen_flat_field(arguments)

    def measured(folder: Path, specimen: Specimen) -> Example:
        if specimen.grade is None:
            raise HemlightError("it is not named for one of the grades SA-1, SA-1.5, ... SA-5")
        name = f"SA-{specimen.grade:g}" if specimen.is_replica else specimen.folder.name
        sweep = read_sweep(folder, arguments.mm_per_px, optics, flat_field)
        example = make_example(name, specimen.grade, sweep, specimen.is_replica, usual)
        return replace(example, digest=find_laying(folder).digest())

    layings = {
        folder: specimen
        for specimen in specimen_folders(root)
        if specimen.folder.parent != root / UNGRADED
        for folder in (specimen.grade and specimen.layings) or [specimen.folder]
    }
    if not layings:
        raise HemlightError(f"{root} holds no pictures in folders named for grades, such as SA-3.5")
    examples, problems = [], []
    for folder, result in zip(layings, attempts(measured, layings, layings.values()), strict=True):
        if isinstance(result, HemlightError):
            problems.append(f"{folder}: {result}")
        else:
            examples.append(result)
    if problems:
        raise HemlightError("\n".join(["these cannot be used:", *problems]))
    return examples

"""`hemlight grade`: the smoothness of each folder of pictures."""

import argparse
import functools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from hemlight.cli.output import Status, print_json, report_each
from hemlight.cli.parallel import attempts
from hemlight.cli.specimen_options import add_picture_arguments, chosen_flat_field
from hemlight.errors import HemlightError
from hemlight.photos import write_photo
from hemlight.smoothness import Grading, grade_sweep, load_model
from hemlight.specimens import read_sweep

FIELDS = ("grade", "score", "low", "high", "provisional", "reasons")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        nargs="+",
        type=Path,
        metavar="FOLDER",
        help="holds light_000.png, light_090.png, ...",
    )
    add_picture_arguments(parser)
    parser.add_argument("--model", type=Path, metavar="FILE", help="default: the starter model")
    parser.add_argument("--map", type=Path, metavar="DIR", help="save a map of each one's wrinkles")
    parser.add_argument(
        "--no-seams", action="store_true", help="count every straight ridge as a crease"
    )
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each folder")


def run(arguments: argparse.Namespace) -> Status:
    folders = arguments.folders
    names = [one.resolve().name if one.name in ("", "..") else one.name for one in folders]
    report = _report_json if arguments.json else _report
    start = functools.partial(_gradings, arguments, names)
    return report_each("specimen", names, start, report, as_json=arguments.json)


def _gradings(arguments: argparse.Namespace, names: list[str]) -> Iterator[Grading | HemlightError]:
    model = load_model(arguments.model)
    optics = model.settings.optics.changed(arguments.light_elevation, arguments.tone)
    flat_field = chosen_flat_field(arguments)

    def graded(folder: Path, map_name: str) -> Grading:
        sweep = read_sweep(folder, arguments.mm_per_px, optics, flat_field)
        grading = grade_sweep(sweep, model, has_seams=not arguments.no_seams)
        if arguments.map and grading.wrinkles:
            write_photo(arguments.map / map_name, grading.wrinkles.draw())
        return replace(grading, wrinkles=None)

    return attempts(graded, arguments.folders, _map_names(names))


def _map_names(names: Iterable[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield f"{name} ({seen[name]}).png" if seen[name] > 1 else f"{name}.png"


def _report_json(name: str, grading: Grading) -> Status:
    print_json({"specimen": name} | {field: getattr(grading, field) for field in FIELDS})
    return Status.RECHECK if grading.reasons else Status.OK


def _report(name: str, grading: Grading) -> Status:
    print(f"{name}: {_in_words(grading)}")
    return Status.RECHECK if grading.reasons else Status.OK


def _in_words(grading: Grading) -> str:
    if grading.reasons:
        return f"no grade: {'; '.join(grading.reasons)}"
    note = ", provisional until `hemlight anchor` has seen your replicas"
    return (
        f"SA-{grading.grade:g} (score {grading.score:.2f}, "
        f"from SA-{grading.low:g} to SA-{grading.high:g}){note if grading.provisional else ''}"
    )

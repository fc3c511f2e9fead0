"""`hemlight grade`: the smoothness of each folder of pictures."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from hemlight.cli.output import Status, print_json, worst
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
    model = load_model(arguments.model)
    optics = model.settings.optics.changed(arguments.light_elevation, arguments.tone)
    flat_field = chosen_flat_field(arguments)

    def graded(folder: Path, map_name: str) -> Grading:
        sweep = read_sweep(folder, arguments.mm_per_px, optics, flat_field)
        grading = grade_sweep(sweep, model, has_seams=not arguments.no_seams)
        if arguments.map and grading.wrinkles:
            write_photo(arguments.map / map_name, grading.wrinkles.draw())
        return replace(grading, wrinkles=None)

    names = [
        one.resolve().name if one.name in ("", "..") else one.name for one in arguments.folders
    ]
    results = attempts(graded, arguments.folders, _map_names(names))
    return worst(
        _report(name, result, as_json=arguments.json)
        for name, result in zip(names, results, strict=True)
    )


def _map_names(names: Iterable[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        yield f"{name} ({seen[name]}).png" if seen[name] > 1 else f"{name}.png"


def _report(name: str, result: Grading | HemlightError, *, as_json: bool) -> Status:
    if isinstance(result, HemlightError):
        print(f"hemlight: {name}: {result}", file=sys.stderr)
        if as_json:
            print_json({"specimen": name, "error": str(result)})
        return Status.ERROR
    if as_json:
        print_json({"specimen": name} | {field: getattr(result, field) for field in FIELDS})
    else:
        print(f"{name}: {_in_words(result)}")
    return Status.RECHECK if result.reasons else Status.OK


def _in_words(grading: Grading) -> str:
    if grading.reasons:
        return f"no grade: {'; '.join(grading.reasons)}"
    note = ", provisional until `hemlight anchor` has seen your replicas"
    return (
        f"SA-{grading.grade:g} (score {grading.score:.2f}, "
        f"from SA-{grading.low:g} to SA-{grading.high:g}){note if grading.provisional else ''}"
    )

"""`hemlight grade`: the smoothness of each folder of pictures."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from hemlight.cli.output import Status, print_json, worst
from hemlight.cli.specimens import add_picture_arguments, chosen_flat_field, read_sweep
from hemlight.errors import HemlightError
from hemlight.photos import write_photo
from hemlight.smoothness import Grading, grade_sweep, load_model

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
    seen: Counter[str] = Counter()
    statuses = []
    for folder in arguments.folders:
        name = folder.resolve().name if folder.name in ("", "..") else folder.name
        seen[name] += 1
        try:
            sweep = read_sweep(folder, arguments.mm_per_px, optics, flat_field)
            grading = grade_sweep(sweep, model, has_seams=not arguments.no_seams)
            if arguments.map and grading.wrinkles:
                repeat = f" ({seen[name]})" if seen[name] > 1 else ""
                write_photo(arguments.map / f"{name}{repeat}.png", grading.wrinkles.draw())
        except HemlightError as error:
            print(f"hemlight: {name}: {error}", file=sys.stderr)
            if arguments.json:
                print_json({"specimen": name, "error": str(error)})
            statuses.append(Status.ERROR)
            continue
        if arguments.json:
            print_json({"specimen": name} | {field: getattr(grading, field) for field in FIELDS})
        else:
            print(f"{name}: {_in_words(grading)}")
        statuses.append(Status.RECHECK if grading.reasons else Status.OK)
    return worst(statuses)


def _in_words(grading: Grading) -> str:
    if grading.reasons:
        return f"no grade: {'; '.join(grading.reasons)}"
    note = ", provisional until `hemlight anchor` has seen your replicas"
    return (
        f"SA-{grading.grade:g} (score {grading.score:.2f}, "
        f"from SA-{grading.low:g} to SA-{grading.high:g}){note if grading.provisional else ''}"
    )

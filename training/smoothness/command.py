"""`hemlight refine`: improve a smoothness model with graded specimens."""

import argparse
from pathlib import Path
from typing import get_args

from hemlight.cli.output import Status, print_json
from hemlight.cli.specimens import add_picture_arguments, read_examples
from hemlight.errors import HemlightError
from hemlight.smoothness import Optics, load_model
from hemlight.smoothness.features import Method
from hemlight.training.smoothness.refine import refine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, help="holds a folder for each grade, such as SA-3.5, of specimens"
    )
    add_picture_arguments(parser)
    parser.add_argument("--model", type=Path, metavar="FILE", help="the model to add them to")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE")
    parser.add_argument(
        "--method", choices=get_args(Method), default="relief", help="`paper` is the published one"
    )
    parser.add_argument("--json", action="store_true", help="print the result as a line of JSON")


def run(arguments: argparse.Namespace) -> Status:
    earlier = load_model(arguments.model) if arguments.model else None
    if earlier and not earlier.examples:
        raise HemlightError(f"{arguments.model} was not anchored at a site: leave out --model")
    optics = earlier.settings.optics if earlier else Optics()
    optics = optics.changed(arguments.light_elevation, arguments.tone)
    added = read_examples(arguments, optics, earlier.settings.habits if earlier else None)
    # A specimen that comes again, perhaps under a new grade, replaces what was known of it.
    names = {example.name for example in added}
    kept = [each for each in (earlier.examples if earlier else ()) if each.name not in names]
    model, suspects = refine(kept + added, optics, arguments.method)
    model.save(arguments.out)

    count = len({each.name for each in model.examples if not each.is_replica})
    margin = model.settings.margin
    if arguments.json:
        print_json(
            {
                "model": str(arguments.out),
                "specimens": count,
                "margin": margin,
                "suspects": suspects,
            }
        )
        return Status.OK
    print(f"Wrote {arguments.out}, from {count} specimens. Scores are good to +/-{margin:.2f}.")
    for each in suspects:
        print(
            f"Grade again: {each.specimen} is given SA-{each.given:g} "
            f"but looks like SA-{each.likely:g} (doubt {each.doubt:.0%})"
        )
    return Status.OK

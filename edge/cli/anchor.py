"""`hemlight anchor`: tie the smoothness scale to a site's six replicas."""

import argparse
import zipfile
from dataclasses import replace
from pathlib import Path

from hemlight.cli.output import Status
from hemlight.cli.specimen_options import add_picture_arguments, read_examples
from hemlight.errors import HemlightError
from hemlight.model.bundle import read_sections
from hemlight.smoothness import Optics, anchor, load_model
from hemlight.smoothness.model import SECTION, Example


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="FOLDER", help="holds SA-1, SA-2, SA-3, SA-3.5, SA-4 and SA-5"
    )
    add_picture_arguments(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="the bundle to write, or to add to"
    )


def run(arguments: argparse.Namespace) -> Status:
    optics = Optics().changed(arguments.light_elevation, arguments.tone)
    replicas = read_examples(arguments.folder, arguments, optics)
    if specimens := [each.name for each in replicas if not each.is_replica]:
        raise HemlightError(
            f"{specimens[0]} is a specimen's folder: a replica's pictures lie directly in the "
            "folder of its grade, and `hemlight train` learns from specimens"
        )
    model = anchor(replicas, optics)
    archive = _specimens_in(arguments.out)
    replace(model, examples=(*model.examples, *archive)).save(arguments.out)
    for replica in sorted(replicas, key=lambda each: each.grade):
        print(f"{replica.name:7} mean slope {2**replica.severity:.1%}")
    print(f"Wrote {arguments.out}.")
    if archive:
        print("It keeps its graded specimens: run `hemlight train` to learn from them again.")
    if not model.settings.habits.threads_mm_per_px:
        print("No threads show in these pictures: make sure that they are in focus.")
    return Status.OK


def _specimens_in(bundle: Path) -> list[Example]:
    """Their pictures may be long gone, so a new scale must not cost them."""
    if not (zipfile.is_zipfile(bundle) and SECTION in read_sections(bundle)):
        return []
    return [each for each in load_model(bundle).examples if not each.is_replica]

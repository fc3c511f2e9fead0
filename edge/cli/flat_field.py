"""`hemlight flat-field`: record how each raking light spreads over the table."""

import argparse
from pathlib import Path

from hemlight.calibration.flat_field import measure_flat_field
from hemlight.cli.output import Status
from hemlight.specimens import find_laying


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="FOLDER", help="a plain, matt board as light_000.png and so on"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON to write")


def run(arguments: argparse.Namespace) -> Status:
    pictures, lights_off = find_laying(arguments.folder).read()
    measure_flat_field(pictures, lights_off).save(arguments.out)
    print(f"Wrote {arguments.out}, for lights at {', '.join(f'{a:g}' for a in sorted(pictures))}.")
    return Status.OK

"""`hemlight label`: label, tape or grade a data set, on a page in the browser."""

import argparse
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

from hemlight.cli.output import Status
from hemlight.garment.model import read_model
from hemlight.pages import served
from hemlight.training.data_sets import (
    add_data_set_arguments,
    data_set_folder,
    data_set_scale,
    holds_specimens,
)
from hemlight.training.label.garments import Garments
from hemlight.training.label.server import make_app
from hemlight.training.label.specimens import Specimens


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_set_arguments(parser)
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="whose types to offer; default: the starter"
    )
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(arguments: argparse.Namespace) -> Status:
    folder = data_set_folder(arguments)
    actions = (
        Specimens(folder)
        if holds_specimens(folder)
        else Garments(folder, read_model(arguments.model), data_set_scale(arguments))
    )
    # A plain sleep, since Ctrl+C interrupts no other wait on Windows.
    with served(make_app(folder, actions), arguments.port) as address, suppress(KeyboardInterrupt):
        print(f"Labelling {folder} at {address}", flush=True)
        print("Each change is saved at once. Press Ctrl+C here to stop.", flush=True)
        if not arguments.no_browser:
            webbrowser.open(address)
        while True:
            time.sleep(3600)
    return Status.OK

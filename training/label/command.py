"""`hemlight label`: label, tape or grade a data set, on a page in the browser."""

import argparse
import logging
import webbrowser
from pathlib import Path
from typing import Any

from waitress.server import create_server

from hemlight.cli.output import Status
from hemlight.cli.scale_options import add_scale_options
from hemlight.errors import HemlightError
from hemlight.garment.model import read_model
from hemlight.training.data_sets import data_set_scale, holds_specimens
from hemlight.training.label.garments import Garments
from hemlight.training.label.server import MAX_REQUEST_BYTES, make_app
from hemlight.training.label.specimens import Specimens


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset", type=Path, metavar="DATASET", help="a folder of photos, or of specimens"
    )
    add_scale_options(parser)
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="whose types to offer; default: the starter"
    )
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(arguments: argparse.Namespace) -> Status:
    folder: Path = arguments.dataset
    if not folder.is_dir():
        raise HemlightError(f"{folder} is not a folder")
    if not 0 <= arguments.port < 2**16:
        raise HemlightError("--port must be from 0 to 65535")
    actions = (
        Specimens(folder)
        if holds_specimens(folder)
        else Garments(folder, read_model(arguments.model), data_set_scale(arguments))
    )
    try:
        server: Any = create_server(
            make_app(folder, actions),
            host="127.0.0.1",
            port=arguments.port,
            max_request_body_size=MAX_REQUEST_BYTES,
            threads=8,  # more than a browser's six connections, so that pictures never block a save
        )
    except OSError as error:
        raise HemlightError(f"cannot use port {arguments.port}: {error.strerror}") from error
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    address = f"http://127.0.0.1:{server.effective_port}/"
    print(f"Labelling {folder} at {address}", flush=True)
    print("Each change is saved at once. Press Ctrl+C here to stop.", flush=True)
    if not arguments.no_browser:
        webbrowser.open(address)
    server.run()
    return Status.OK

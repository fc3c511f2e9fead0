"""`hemlight benchmark`: time a box on the garment that lies on its table, and weigh its memory."""

import argparse
import contextlib
import os
import platform
import tempfile
from pathlib import Path

from msgspec import Struct

from hemlight.cli.hardware import add_rig_options, data_folder, open_rig
from hemlight.cli.output import Status, print_json
from hemlight.errors import HemlightError
from hemlight.rig.faults import StuckError
from hemlight.simulator.rig.world import Scene, Shirt, World
from hemlight.station import host
from hemlight.station.lock import sole_use
from hemlight.station.models import Models
from hemlight.station.site import Folder
from hemlight.station.station import Station
from hemlight.station.stopwatch import Stopwatch, Timing, peak_mb
from hemlight.station.view import View


class Figures(Struct):
    simulated: bool
    machine: str
    camera: tuple[int, int]
    idle_share: float
    size: Timing
    size_and_smoothness: Timing | None
    peak_mb: float
    camera_buffers_mb: float


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rig_options(parser)
    parser.add_argument(
        "--count",
        type=int,
        choices=range(1, 1001),
        default=10,
        metavar="N",
        help="inspections of each kind, and seconds of idling (default: %(default)s)",
    )
    parser.add_argument("--json", action="store_true", help="print the figures as one line")


def run(arguments: argparse.Namespace) -> Status:
    folder, count = data_folder(arguments), arguments.count
    settings, rig = open_rig(arguments)
    host.keep_heap_lean()
    try:
        with contextlib.ExitStack() as stack:
            stack.enter_context(sole_use(folder))
            view, models = View(Folder(folder), settings.light), Models(Folder(folder))
            if arguments.simulate:
                World.of(folder).lay(Scene(Shirt()))
            # On the box's own card, whose speed is part of the cycle.
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix=".", dir=folder))
            station = Station(settings, Folder(Path(scratch)), rig, bool(arguments.simulate))
            stack.callback(station.close)
            station.view, station.models, stopwatch = view, models, Stopwatch(station)
            figures = Figures(
                station.simulated,
                f"{os.cpu_count()} cores of {platform.machine()}",
                settings.camera.size,
                stopwatch.idle_share(count),
                stopwatch.timing(count, None),
                stopwatch.timing(count, lowest_grade=1) if settings.light.angles else None,
                peak_mb(),
                rig.camera.buffers_mb,
            )
    except StuckError as error:
        raise HemlightError(f"{error}: restart the Pi") from error
    except OSError as error:
        raise HemlightError(f"cannot use {folder}: {error.strerror}") from error
    print_json(figures) if arguments.json else _print(figures)
    return Status.OK


def _print(figures: Figures) -> None:
    rig = "A simulated rig" if figures.simulated else "This box"
    print("{}, at {}x{}, on {}".format(rig, *figures.camera, figures.machine))
    print(f"{'Watching the table':<21}{figures.idle_share:.1%} of one core")
    for name, timing in (
        ("Size", figures.size),
        ("Size and smoothness", figures.size_and_smoothness),
    ):
        if timing:
            print(
                f"{name:<21}{timing.median_s:.2f} s from the trigger to the record, "
                f"{timing.worst_s:.2f} s at worst; {timing.cpu_s:.2f} s of computing"
            )
    print(
        f"{'Most memory':<21}{figures.peak_mb:.0f} MB, "
        f"and {figures.camera_buffers_mb:.0f} MB of camera buffers"
    )

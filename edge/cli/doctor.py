"""`hemlight doctor`: test each part of a box, and say what to fix."""

import argparse
import contextlib

from hemlight.cli.hardware import add_rig_options, data_folder, open_rig
from hemlight.cli.output import Status
from hemlight.errors import HemlightError
from hemlight.rig.faults import StuckError
from hemlight.station.doctor import Doctor
from hemlight.station.lock import sole_use
from hemlight.station.site import Folder
from hemlight.station.station import Station


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rig_options(parser)
    parser.add_argument(
        "--attended",
        action="store_true",
        help="also test the lamps, pedal, guard and scanner; this raises the PLC's outputs",
    )


def run(arguments: argparse.Namespace) -> Status:
    folder = data_folder(arguments)
    settings, rig = open_rig(arguments)
    status = Status.OK
    if arguments.simulate:
        print("This rig is simulated.")
    try:
        with sole_use(folder):
            station = Station(settings, Folder(folder), rig, simulated=bool(arguments.simulate))
            with contextlib.closing(station):
                for finding in Doctor(station, print if arguments.attended else None).findings():
                    print(f"{finding.result:<8}{finding.part:<14}{finding.detail}", flush=True)
                    status = Status.FAIL if finding.result == "FAILED" else status
    except StuckError as error:
        raise HemlightError(f"{error}: restart the Pi") from error
    return status

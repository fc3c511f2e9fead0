"""Opens the real rig or, only when told to, the simulated one."""

import argparse
import importlib
from pathlib import Path

from hemlight.cli.places import add_config_option, add_data_option
from hemlight.errors import HemlightError
from hemlight.rig.camera import Camera
from hemlight.rig.clock import SystemClock
from hemlight.rig.pins import PinProcess
from hemlight.rig.rig import Rig
from hemlight.simulator.rig import world
from hemlight.station.settings import Settings, read_settings


def add_rig_options(parser: argparse.ArgumentParser) -> None:
    add_config_option(parser)
    add_data_option(parser)
    parser.add_argument(
        "--simulate",
        type=Path,
        metavar="DIR",
        help="use no hardware, and the folder that `hemlight demo --keep` left",
    )


def data_folder(arguments: argparse.Namespace) -> Path:
    folder: Path = arguments.simulate or arguments.data
    if not arguments.simulate and (folder / world.FILE).exists():
        raise HemlightError(f"{folder} holds a simulated box's calibration and records")
    return folder


def open_rig(arguments: argparse.Namespace) -> tuple[Settings, Rig]:
    """No device is touched until the rig is first used."""
    if arguments.simulate:
        from hemlight.simulator.rig.assembly import real_time_rig, simulated_settings

        settings = simulated_settings(arguments.simulate)
        return settings, real_time_rig(settings, arguments.simulate)
    settings = read_settings(arguments.config)
    try:
        picamera2 = importlib.import_module("picamera2")
    except Exception as error:  # a numpy that does not suit it raises ValueError
        raise HemlightError(
            f"picamera2 cannot be imported ({error}): install with deploy/install.sh on a "
            "Raspberry Pi, or try `hemlight demo`"
        ) from error
    camera = Camera(settings.camera, picamera2)
    return settings, Rig(settings.light, camera, PinProcess(settings), SystemClock())

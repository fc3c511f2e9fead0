"""A simulated box's folder, made into a rig. This loads nothing that the real box would not."""

from pathlib import Path

import msgspec

from hemlight.errors import HemlightError
from hemlight.rig.camera import Camera
from hemlight.rig.clock import SystemClock
from hemlight.rig.pins import PinProcess
from hemlight.rig.rig import Rig
from hemlight.simulator.rig.picamera2 import stand_in
from hemlight.simulator.rig.sensor import SensorProcess
from hemlight.simulator.rig.world import FILE, World
from hemlight.station.settings import CONFIGURATION, Settings, read_settings


def simulated_settings(folder: Path) -> Settings:
    """Those of a simulated box's own folder, whose `usb` stands for a stick."""
    if not (folder / FILE).exists():
        raise HemlightError(f"{folder} is no simulated box: make one with `hemlight demo --keep`")
    settings = read_settings(folder / CONFIGURATION.name)
    screen = msgspec.structs.replace(settings.screen, usb=str(folder / "usb"))
    return msgspec.structs.replace(settings, screen=screen)


def real_time_rig(settings: Settings, folder: Path) -> Rig:
    """With the keeper in its own process, as on a Pi."""
    clock, pins = SystemClock(), PinProcess(settings, ("hemlight.simulator.rig.pins", str(folder)))
    library = stand_in(World.of(folder), SensorProcess(settings.camera.size, folder), clock)
    return Rig(settings.light, Camera(settings.camera, library), pins, clock)

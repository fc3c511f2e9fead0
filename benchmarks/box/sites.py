"""Simulated boxes that are ready for work."""

import contextlib
from pathlib import Path

from numpy.random import Generator

from hemlight.simulator.rig.box import CONFIGURATION, SimulatedBox
from hemlight.simulator.rig.line import Line

_USUAL = CONFIGURATION.read_text() + "[screen]\nport = 0\n"
SMALL, FULL_SIZE = (_USUAL.replace("2304, 1296", size) for size in ("1536, 864", "4608, 2592"))
SIZES_ONLY = Line(lowest_grade=None)


def commission(folder: Path, configuration: str, line: Line, rng: Generator) -> None:
    with contextlib.closing(SimulatedBox(folder, configuration)) as box:
        box.commission(line, rng)

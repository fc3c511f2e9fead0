"""Killing the simulated box at random moments, and running it for a long time. Linux only."""

import argparse
import contextlib
import shutil
import tempfile
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from hemlight.simulator.rig.apart import RunningBox
from hemlight.simulator.rig.box import BARCODE, CONFIGURATION, SimulatedBox
from hemlight.simulator.rig.line import Line
from hemlight.simulator.rig.world import Scene
from hemlight.station.records import Records

SMALL = CONFIGURATION.read_text().replace("2304, 1296", "1536, 864")
SMALL += "[screen]\nport = 0\n[storage]\npictures_mb = 10\n"
LINE = Line(lowest_grade=None)


def kill(folder: Path, times: int, rng: np.random.Generator) -> None:
    """One garment is laid in each life, so it may have one record, and must if a lamp lit."""
    shown = unrecorded = twice = left_on = 0
    for shirt in islice(LINE.shirts(rng), times):
        with contextlib.closing(RunningBox(folder)) as box:
            world, plc = box.world, box.settings.plc
            pins = (plc.passed, plc.failed, plc.recheck)
            box.worker.clear(0)
            box.scan(BARCODE)
            box.worker.wait(20, lambda box=box: box.banner == "lay_garment")
            rises, before = sum(world.rises[pin] for pin in pins), last_number(folder)
            world.lay(Scene(shirt))
            box.worker.wait(rng.uniform(0.45, 0.85))
        box.worker.wait(0.5)
        lit, written = sum(world.rises[pin] for pin in pins) > rises, last_number(folder) - before
        shown, unrecorded, twice = (
            shown + lit,
            unrecorded + (lit and not written),
            twice + (written > 1),
        )
        left_on += any(world.levels[pin] for pin in pins)
    print(
        f"Killed {times} times: {shown} after the verdict showed; {unrecorded} shown but not on "
        f"record; {twice} on record twice; {left_on} left an output on; the database always opened"
    )


def last_number(folder: Path) -> int:
    with contextlib.closing(Records(folder / "records.db")) as records:
        return records.last_number


def soak(folder: Path, cycles: int, rng: np.random.Generator) -> None:
    print("  cycles  memory (MB)  handles  pictures (MB)  records (MB)")
    with contextlib.closing(SimulatedBox(folder)) as box:
        box.worker.clear()
        box.desk.scan(BARCODE)
        for cycle, shirt in enumerate(islice(LINE.shirts(rng), cycles), 1):
            if box.station.shift.check_is_due(box.station.view.name):
                box.start_shift()
            box.inspect(Scene(shirt))
            box.worker.clear(0.2)
            if cycle % max(cycles // 5, 1) == 0:
                memory = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6
                handles = len(list(Path("/proc/self/fd").iterdir()))
                pictures, records = (
                    sum(path.stat().st_size for path in folder.glob(pattern)) / 1e6
                    for pattern in ("pictures/*/*.jpg", "records.db")
                )
                print(f"{cycle:8} {memory:12.0f} {handles:8} {pictures:14.1f} {records:13.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--cycles", type=int, default=20_000)
    arguments, rng = parser.parse_args(), np.random.default_rng(1000)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        with contextlib.closing(SimulatedBox(Path(scratch, "soaked"), SMALL)) as box:
            box.commission(LINE, rng)
        kill(shutil.copytree(box.folder, Path(scratch, "killed")), arguments.kills, rng)
        soak(box.folder, arguments.cycles, rng)


if __name__ == "__main__":
    main()

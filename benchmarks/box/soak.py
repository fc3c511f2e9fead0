"""A month of garments through one simulated box, in virtual time. Linux only.

A few garments are rendered once and laid over and over, so nearly all the time is the box's own.
The screen is read after each; some are taped, some graded, and now and then the camera hangs.
"""

import argparse
import contextlib
import logging
import tempfile
import threading
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.box.sites import SIZES_ONLY, SMALL, commission
from hemlight.simulator.rig.box import BARCODE, SimulatedBox
from hemlight.simulator.rig.line import NOMINAL_MM
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.drafts import Draft
from hemlight.station.screen.server import Screen

BRISK = SMALL.replace("pedal = 4", "pedal = 4\nstill_s = 0.1")
BRISK = BRISK.replace("[lamps]", "frames_per_second = 8\n[lamps]")
BRISK = BRISK.replace("[template]", "[template]\nevery_hours = 0.25")
BRISK += "[storage]\npictures_mb = 20\nteaching_mb = 20\n"
GRADED_EVERY, HANGS_EVERY, REPORTS = 100, 500, 10
_ON_THE_LIMIT = Shirt({"chest": SIZES_ONLY.tolerances_mm["chest"]})
SHIRTS = [Shirt(), Shirt(dye="navy"), Shirt({"length": 40}), Shirt(seed=1), _ON_THE_LIMIT]


def one_cycle(box: SimulatedBox, number: int, shirt: Shirt) -> str:
    """Return the verdict that the PLC's pins showed."""
    station, worker, plc = box.station, box.worker, box.settings.plc
    if number % HANGS_EVERY == 0:
        box.world.camera_hangs = True
        worker.wait(3)
        box.world.camera_hangs = False
        worker.wait(10, lambda: not station.state.fault)
    if station.state.prompt == "lay_template":
        box.start_shift()
    is_graded = number % GRADED_EVERY == 0
    box.desk.scan("CLOTH" if is_graded else BARCODE)
    box.world.lay(Scene(shirt))
    worker.wait(10, lambda: station.state.prompt in ("take_off", "lay_template"))
    pins = {"pass": plc.passed, "fail": plc.failed, "recheck": plc.recheck}
    instead = f"none, for {station.state.fault or station.state.prompt}"
    shown = next((verdict for verdict, pin in pins.items() if box.world.levels[pin]), instead)
    if shown == "recheck" and shirt is _ON_THE_LIMIT and number % 50 == 49:
        box.desk.settle(station.state.last.number, {"chest": f"{NOMINAL_MM['chest'] + 12}"})
    worker.clear(0.01)
    return shown


def usage(folder: Path) -> str:
    memory = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6
    handles = len(list(Path("/proc/self/fd").iterdir()))
    sizes = {path: path.stat().st_size / 1e6 for path in folder.rglob("*") if path.is_file()}
    records = sizes.pop(folder / "records.db")
    others = sum(sizes.values())
    return f"{memory:11.1f} {handles:8} {threading.active_count():8} {records:13.1f} {others:17.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cycles", type=int, default=20_000)
    cycles, verdicts = parser.parse_args().cycles, Counter[str]()
    cv2.setNumThreads(1)
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        commission(Path(folder), BRISK, SIZES_ONLY, np.random.default_rng(1000))
        with contextlib.closing(SimulatedBox(Path(folder))) as box:
            box.office.save_style(
                Draft("Cloth", "tshirt", barcodes={"CLOTH": "any"}, lowest_grade=3)
            )
            box.office.release("Cloth")
            box.worker.clear()
            screen = Screen(box.station).app.test_client()
            print("  cycles memory (MB)  handles  threads  records (MB)  other files (MB)")
            for number, shirt in enumerate(islice(cycle(SHIRTS), cycles), 1):
                verdicts[one_cycle(box, number, shirt)] += 1
                screen.get("/state")
                if number % max(cycles // REPORTS, 1) == 0:
                    print(f"{number:8} {usage(box.folder)}", flush=True)
    print(f"Verdicts on the pins: {dict(verdicts)}")


if __name__ == "__main__":
    main()

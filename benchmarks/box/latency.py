"""From the pedal to the lamp, in real time: `hemlight run` and its keeper on the simulated rig.

The camera is a 12-megapixel one at 14 frames a second. Each garment is inspected once untimed, so
that the simulator has rendered it, and then timed.
"""

import argparse
import contextlib
import os
import signal
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.box.sites import FULL_SIZE, commission
from hemlight.simulator.rig.apart import RunningBox
from hemlight.simulator.rig.box import BARCODE, CONFIGURATION
from hemlight.simulator.rig.line import Line
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.records import Records

ARM = FULL_SIZE.replace("pedal = 4", "pedal = 4\nautomatic = false")
STRIPS = (
    ARM[: ARM.index("[light.arm]")] + "strips = [13, 16, 19, 20]\n" + ARM[ARM.index("[board]") :]
)
WIDE_MM = {"chest": 40.0, "length": 40.0, "hem": 40.0}
CASES = {
    "size alone": (ARM, Line(WIDE_MM, None)),
    "size and four arm positions": (ARM, Line(WIDE_MM)),
    "size and four fixed strips": (STRIPS, Line(WIDE_MM)),
}


def pedal_to_lamp_s(box: RunningBox, records: Records) -> float:
    """The PLC's outputs switch with the lamps, and do not flash."""
    plc, world, before = box.settings.plc, box.world, records.last_number
    pressed_at, world.pedal_down = time.monotonic(), True
    box.worker.wait(0.06)
    world.pedal_down = False
    if not box.worker.wait(20, lambda: records.last_number > before):
        raise SystemExit(f"No inspection: the screen says {box.banner}")
    pins = (plc.passed, plc.failed, plc.recheck)

    def lit_at() -> float:
        return max(world.changed_at[pin] * world.levels[pin] for pin in pins)

    box.worker.wait(5, lambda: lit_at() > pressed_at)
    return lit_at() - pressed_at if lit_at() > pressed_at else np.inf


def freeze_to_dark_s(box: RunningBox, records: Records) -> list[float]:
    """How long green outlasts a frozen loop."""
    green, delays = box.settings.lamps.green, []
    box.world.lay(Scene(Shirt()))
    for _ in range(10):
        box.worker.wait(1)
        pedal_to_lamp_s(box, records)
        box.worker.wait(np.random.default_rng().uniform(0.1, 0.3))
        if box.world.levels[green]:
            box.process.send_signal(signal.SIGSTOP)
            stopped_at = time.monotonic()
            box.worker.wait(5, lambda: not box.world.levels[green])
            delays.append(box.world.changed_at[green] - stopped_at)
            box.process.send_signal(signal.SIGCONT)
    return delays


def run_case(name: str, count: int, folder: Path) -> None:
    (configuration, line), rng = CASES[name], np.random.default_rng(1000)
    commission(folder, configuration.replace("false", "true"), line, rng)
    (folder / CONFIGURATION.name).write_text(configuration)
    with (
        contextlib.closing(RunningBox(folder).start()) as box,
        contextlib.closing(Records(folder / "records.db", read_only=True)) as records,
    ):
        box.scan(BARCODE)
        box.worker.wait(6)
        times = []
        for shirt in islice(line.shirts(rng, bad_share=0), count):
            box.world.lay(Scene(shirt))
            box.worker.wait(2)
            pedal_to_lamp_s(box, records)
            for _ in range(3):
                box.worker.wait(rng.uniform(0.7, 0.8))
                times.append(pedal_to_lamp_s(box, records))
        print(
            f"{name:<29} median {np.median(times):.3f} s, 95% {np.quantile(times, 0.95):.3f} s, "
            f"worst {max(times):.3f} s, of {len(times)}; {box.world.lost_steps} steps lost"
        )
        if line.lowest_grade is None:
            delays = freeze_to_dark_s(box, records)
            print(f"{'frozen loop to green off':<29} worst {max(delays):.3f} s, of {len(delays)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=8, help="garments, each timed three times")
    arguments = parser.parse_args()
    for name in CASES:
        with tempfile.TemporaryDirectory() as folder:
            run_case(name, arguments.count, Path(folder))
    print(f"Simulated rig, on {os.cpu_count()} cores under a load of {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()

"""Killing the real `hemlight run` at random moments, on the simulated rig. Linux only."""

import argparse
import contextlib
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.box.sites import SIZES_ONLY, SMALL, commission
from hemlight.simulator.rig.apart import RunningBox
from hemlight.simulator.rig.box import BARCODE
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.records import Records

PATIENCE_S = 60
WRITING_S = 0.004
"""Half of the kills fall this soon after the record's first byte, and the rest anywhere."""


class Trial:
    def __init__(self, folder: Path, shirts: Iterator[Shirt], rng: np.random.Generator) -> None:
        self._box, self._shirts, self._rng = RunningBox(folder), shirts, rng
        plc = self._box.settings.plc
        self._pins = {"pass": plc.passed, "fail": plc.failed, "recheck": plc.recheck}
        self._starting_s = 1.0
        self.tally: Counter[str] = Counter()

    def kill_at_work(self) -> None:
        """The garment of the last life still lies there, and must not be counted again."""
        box, rng, began = self._box, self._rng, time.monotonic()
        with contextlib.ExitStack() as last_garment:
            before = len(self._lamps_on_record())
            with contextlib.closing(box.start()):
                self._starting_s = time.monotonic() - began
                box.scan(BARCODE)
                self._await("take_off", "lay_garment")
                box.worker.wait(0.6)
                self.tally["on record twice"] += len(self._lamps_on_record()) - before
                with self._garment() as laid_at:
                    box.worker.wait(PATIENCE_S, self._lit)
                    lamp_s = max(box.world.changed_at[pin] for pin in self._pins.values()) - laid_at
                last_garment.enter_context(self._garment())
                if rng.random() < 0.5:
                    self._await_writing()
                    time.sleep(rng.uniform(0, WRITING_S))
                else:
                    time.sleep(rng.uniform(0, 1.3 * lamp_s))
            self.tally["kills at work"] += 1
            self.tally["outputs left on"] += not box.worker.wait(5, lambda: not self._lit())

    def kill_while_starting(self) -> None:
        with subprocess.Popen(self._box.command, stdout=subprocess.DEVNULL) as process:
            time.sleep(self._rng.uniform(0.5, 2) * self._starting_s)
            process.kill()
        self._lamps_on_record()
        self.tally["kills while starting"] += 1

    @contextlib.contextmanager
    def _garment(self) -> Iterator[float]:
        """Lay one, and afterwards hold what the pins showed against what is on record."""
        box = self._box
        box.world.lay(Scene())
        self._await("lay_garment")
        before, rises = len(self._lamps_on_record()), list(box.world.rises)
        box.world.lay(Scene(next(self._shirts)))
        yield time.monotonic()
        shown = [lamp for lamp, pin in self._pins.items() if box.world.rises[pin] > rises[pin]]
        written = self._lamps_on_record()[before:]
        self.tally["verdicts shown"] += len(shown)
        self.tally["killed between the record and the lamp"] += bool(written and not shown)
        self.tally["shown but not on record"] += bool(shown and shown != written[:1])
        self.tally["on record twice"] += len(written) > 1

    def _await_writing(self) -> None:
        log, limit = self._box.folder / "records.db-wal", time.monotonic() + PATIENCE_S
        written_at = log.stat().st_mtime_ns
        while log.stat().st_mtime_ns == written_at and time.monotonic() < limit:
            time.sleep(0.0005)

    def _lit(self) -> bool:
        return any(self._box.world.levels[pin] for pin in self._pins.values())

    def _await(self, *banners: str) -> None:
        if not self._box.worker.wait(PATIENCE_S, lambda: self._box.banner in banners):
            raise SystemExit(f"The box says {self._box.screen['banner']}")

    def _lamps_on_record(self) -> list[str]:
        """Read only, so that recovering from each kill is left to the box."""
        with contextlib.closing(
            Records(self._box.folder / "records.db", read_only=True)
        ) as records:
            records.check()
            return [one.lamp for one in records.of_lot("Lot 1")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200)
    count, rng = parser.parse_args().count, np.random.default_rng(1000)
    with tempfile.TemporaryDirectory() as folder:
        commission(Path(folder), SMALL, SIZES_ONLY, rng)
        trial = Trial(Path(folder), SIZES_ONLY.shirts(rng), rng)
        for number in range(1, count + 1):
            if number % 10 == 5:
                trial.kill_while_starting()
            else:
                trial.kill_at_work()
    for finding, times in trial.tally.items():
        print(f"{times:6} {finding}")
    print("The database opened and was sound after every kill.")


if __name__ == "__main__":
    main()

"""The real `hemlight run`, with a worker who waits as long as a busy machine needs."""

import contextlib
import struct
from pathlib import Path

from hemlight.simulator.rig.apart import RunningBox
from hemlight.simulator.rig.box import BARCODE
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.records import Records

PATIENCE_S = 90
GOOD, BAD = Scene(Shirt()), Scene(Shirt({"length": 90}))
GRADED = "GRADED"
"""The barcode of a style that needs the raking light."""


class Drill(RunningBox):
    def __init__(self, folder, mishaps_library):
        super().__init__(folder)
        self._library, self._mishaps = mishaps_library, folder.with_name("mishaps")
        self._mishaps.write_bytes(bytes(16))
        self.process = None

    def start(self, *launcher):
        preload = (f"MISHAPS={self._mishaps}", f"LD_PRELOAD={self._library}")
        return super().start(*launcher, "env", *preload)

    @property
    def is_running(self):
        return self.process and self.process.poll() is None

    def suffer(self, disk_errno=0, date_jump_s=0):
        """See mishaps.c."""
        with self._mishaps.open("r+b") as file:
            file.write(struct.pack("qq", disk_errno, date_jump_s))

    def child(self, module):
        pid = self.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return next(int(n) for n in children if module in Path(f"/proc/{n}/cmdline").read_text())

    def eventually(self, condition):
        assert self.worker.wait(PATIENCE_S, condition), self.is_running and self.screen["banner"]

    def says(self, key):
        self.eventually(lambda: self.banner == key)

    def is_lit(self, colour):
        return self.world.levels[getattr(self.settings.lamps, colour)]

    def times_lit(self, colour):
        return self.world.rises[getattr(self.settings.lamps, colour)]

    def records(self):
        with contextlib.closing(Records(self.folder / "records.db", read_only=True)) as records:
            return records.of_lot("Lot 1")

    def get_ready(self, barcode=BARCODE):
        self.world.lay(Scene())
        self.scan(barcode)
        self.says("lay_garment")

    def start_shift(self):
        self.world.lay(Scene())
        self.scan("OP:Operator 1")
        self.act("desk/start_shift")
        self.says("lay_template")
        self.world.lay(Scene("template"))
        self.eventually(lambda: self.banner in ("take_off", "open_lot"))
        self.world.lay(Scene())
        self.scan("LOT:Lot 1")
        self.get_ready()

    def get_pins_read(self):
        """Wait until the keeper has looked at its inputs, as it does between heartbeats."""
        rises, pin = self.world.rises, self.settings.lamps.heartbeat
        beats = rises[pin]
        self.eventually(lambda: rises[pin] > beats + 1)

    def shows_fault_lamp(self):
        red, amber = self.times_lit("red"), self.times_lit("amber")
        self.eventually(lambda: self.times_lit("red") > red and self.times_lit("amber") > amber)
        assert not self.world.levels[self.settings.plc.healthy]
        assert not self.is_lit("green")

    def stops_with(self, advice):
        self.eventually(lambda: self.screen["banner"]["text"] == advice)
        self.shows_fault_lamp()

    def gives(self, verdict):
        """Wait for a verdict on the pins, and return its record."""
        pin = {"pass": self.settings.plc.passed, "fail": self.settings.plc.failed}[verdict]
        for _ in range(PATIENCE_S // 5):
            if self.worker.wait(5, lambda: self.world.levels[pin]):
                record = self.records()[-1]
                assert record.lamp == verdict, record
                return record
            # A loop that was starved for seconds rightly keeps the lamp dark, so ask once more.
            if (shown := self.screen)["banner"]["key"] == "take_off" and shown["last"]:
                self.worker.press_pedal()
        raise AssertionError(f"no {verdict}: {self.screen['banner']}")

    def judges(self, scene, verdict):
        self.get_ready()
        self.world.lay(scene)
        return self.gives(verdict)

    @contextlib.contextmanager
    def counting(self, garments):
        """That many garments must be put on record meanwhile."""
        before = len(self.records())
        yield
        assert len({one.garment for one in self.records()[before:]}) == garments

    @contextlib.contextmanager
    def never_green(self):
        before = self.times_lit("green")
        yield
        assert self.times_lit("green") == before, "it lit green"

"""Timing a box on the garment that lies on its table. No verdict is shown, and none is kept."""

import os
import statistics
import threading
import time
import tracemalloc
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from hemlight.errors import HemlightError
from hemlight.garment.reading import measure
from hemlight.spec.style import Style, chart_of_sample
from hemlight.station.loop import Loop
from hemlight.station.screen.server import Screen
from hemlight.station.station import Station

_POLL_S = 0.12
"""As screen.js does."""
_SIZE = "any"


class Timing(Struct, frozen=True):
    """From the trigger until the verdict is on the disk."""

    median_s: float
    worst_s: float
    cpu_s: float
    """Of all the box's threads and its keeper, with the drawing of the pictures afterwards."""
    allocated_mb: float
    """The most that one inspection holds at once, in arrays and objects."""


class Stopwatch:
    """`station` must have a folder of its own, for records that are then thrown away."""

    def __init__(self, station: Station) -> None:
        self._station, self._rig = station, station.rig

    def idle_share(self, seconds: float) -> float:
        """Of one core, while the table is watched and a page is shown."""
        loop, done = Loop(self._station), threading.Event()
        if self._rig.light.angles:
            self._rig.await_arm()
        loop.step()
        with Screen(self._station).served() as address:
            page = _Page(address, done)
            page.start()
            start, cpu_s = time.monotonic(), _cpu_s()
            while time.monotonic() < start + seconds and not self._station.state.fault:
                loop.step()
            done.set()
            page.join()
            share = (_cpu_s() - cpu_s - page.cpu_s) / (time.monotonic() - start)
        if fault := self._station.state.fault:
            raise fault
        return share

    def timing(self, count: int, lowest_grade: float | None) -> Timing:
        style = self._style(lowest_grade)
        self._inspect(style)  # which loads what it needs
        cpu_s, times_s = _cpu_s(), [self._inspect(style) for _ in range(count)]
        cpu_s = (_cpu_s() - cpu_s) / count
        tracemalloc.start()
        self._inspect(style)
        allocated = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        self._inspect(style, is_held=True)  # as an amber garment is, which takes the most memory
        self._station.teaching.let_go()
        return Timing(statistics.median(times_s), max(times_s), cpu_s, allocated / 1e6)

    def _style(self, lowest_grade: float | None) -> Style:
        view, model = self._station.view, self._station.models.garment
        with self._rig.frame() as frame:
            sample = measure(
                frame.pixels, calibration=view.calibration, model=model, empty_table=view.empty
            )
        if sample.reasons or not sample.type:
            raise HemlightError(f"lay a garment in the middle of the table: {sample.reasons[0]}")
        chart = chart_of_sample(sample.measures, _SIZE, 10, "mm")
        return Style(name="Timing", type=sample.type, chart=chart, lowest_grade=lowest_grade)

    def _inspect(self, style: Style, is_held: bool = False) -> float:
        station, inspector = self._station, self._station.inspector
        self._rig.show("busy")
        if inspector.sweeps(style):
            self._rig.await_arm()
        start = self._rig.clock.now()
        with self._rig.camera.frame(after=start) as frame:
            terms = inspector.terms(style, _SIZE, station.simulated, update="")
            look = inspector.inspect(style, frame.pixels, station.view.table.look(frame))
            fields = {"first": None, "lot": "", "purpose": "trial", "terms": terms}
            inspection = station.record(style, look.findings, **fields)
            seconds = self._rig.clock.now() - start
            station.pictures.draw(inspection, frame.pixels, look)
            if is_held:
                station.teaching.hold(inspection, frame.pixels, look)
        station.pictures.store(station.shift.records, wait=True)
        if look.findings.mislaid:
            raise HemlightError(f"lay the garment again: {look.findings.mislaid[0]}")
        return seconds


def peak_mb() -> float:
    """The most memory that the loop and the keeper have had, apart from the camera's buffers."""
    total_kb = 0
    for process in (Path("/proc/self"), *_keepers()):
        fields = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        peak_kb, shared_kb = (int(fields[name].split()[0]) for name in ("VmHWM", "RssShmem"))
        total_kb += peak_kb - shared_kb
    return total_kb * 1024 / 1e6


class _Page(threading.Thread):
    """Asks for the state as a browser does. Its own time is not the box's."""

    def __init__(self, address: str, done: threading.Event) -> None:
        super().__init__(daemon=True)
        self._link, self._done, self.cpu_s = HTTPConnection(urlsplit(address).netloc), done, 0.0

    def run(self) -> None:
        while not self._done.wait(_POLL_S):
            self._link.request("GET", "/state")
            self._link.getresponse().read()
        self._link.close()
        self.cpu_s = time.thread_time()


def _cpu_s() -> float:
    """Of this process and its keeper."""
    stats = [(keeper / "stat").read_text().rpartition(")")[2].split() for keeper in _keepers()]
    ticks = sum(int(user) + int(system) for user, system in (fields[11:13] for fields in stats))
    return time.process_time() + ticks / os.sysconf("SC_CLK_TCK")


def _keepers() -> list[Path]:
    children = Path("/proc/thread-self/children").read_text().split()
    processes = (Path("/proc", child) for child in children)
    return [process for process in processes if b"rig.pins" in (process / "cmdline").read_bytes()]

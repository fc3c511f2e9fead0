"""Tests of each part of a box, with what to do about a failure."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeVar

import numpy as np

from hemlight.errors import HemlightError
from hemlight.rig.scanner import Scanner
from hemlight.rig.signals import Signal
from hemlight.station import host
from hemlight.station.entries import timestamp
from hemlight.station.pictures import SPARE_MB
from hemlight.station.station import Station

PATIENCE_S = 15.0
_FRAMES = 10
_LEVELS = (25, 235)
_MOST_FLICKER = 0.02
_MOST_LEAK = 0.6
_LAMPS: dict[Signal, str] = {
    "pass": "steady green",
    "fail": "red, with short gaps",
    "recheck": "two short flashes of amber, or of red if there is no amber",
}

Seen = TypeVar("Seen")


@dataclass(frozen=True)
class Finding:
    part: str
    result: Literal["ok", "FAILED", "skipped"]
    detail: str


class _SkippedError(Exception):
    """The part is not there, or cannot be tested as things are."""


class Doctor:
    """`tell` asks things of whoever stands at the box. Without it, those tests are skipped."""

    def __init__(self, station: Station, tell: Callable[[str], None] | None) -> None:
        self._station, self._rig, self._tell = station, station.rig, tell

    def findings(self) -> Iterator[Finding]:
        tests = {
            "disk": (self._disk, "free some space, or replace the card"),
            "models": (self._models, "restore or delete the file"),
            "pins": (self._pins, "install python3-lgpio, and put this user in the gpio group"),
            "camera": (self._camera, "power off, reseat the ribbon, and check [camera]"),
            "exposure": (self._exposure, "change exposure_us or gain, and use a DC supply"),
            "top light": (self._top_light, "check light.top and its driver, and the hood"),
            "arm": (self._arm, "close the guard; check the switches, the belt and `reversed`"),
            "set-up": (self._set_up, "use Set-up on the screen"),
            "raking light": (self._raking_light, "check each strip, its driver and its supply"),
            "lamps": (self._lamps, "check [lamps]"),
            "pedal": (self._pedal, "wire it between its pin and ground, open at rest"),
            "guard": (self._guard, "wire it between its pin and ground, closed when safe"),
            "scanner": (self._scanner, "name it from /dev/input/by-id, and join the input group"),
            "screen": (self._screen, "correct it, or connect the box to its network"),
            "clock": (self._clock, ""),
        }
        for part, (test, remedy) in tests.items():
            try:
                yield Finding(part, "ok", test())
            except _SkippedError as why:
                yield Finding(part, "skipped", str(why))
            except (HemlightError, OSError) as error:
                yield Finding(part, "FAILED", f"{error}. To fix it: {remedy}.")

    def _disk(self) -> str:
        self._station.shift.records.check()
        self._station.shift.records.remember("tested", timestamp())
        if (free_mb := shutil.disk_usage(self._station.folder.root).free / 1e6) < SPARE_MB:
            raise HemlightError(f"only {free_mb:.0f} MB are free")
        return f"the records are sound and can be written, and {free_mb:.0f} MB are free"

    def _models(self) -> str:
        if self._station.styles.unreadable:
            raise HemlightError(self._station.styles.unreadable[0])
        types = ", ".join(self._station.models.garment.types)
        return f"{types}; styles: {len(self._station.styles.by_name)}"

    def _pins(self) -> str:
        self._rig.show("busy")
        return f"{len(self._station.settings.outputs)} outputs are open"

    def _camera(self) -> str:
        times = [time for time, _ in self._watch()]
        rate = 1 / min(later - earlier for earlier, later in pairwise(times))
        if rate < 0.9 * (wanted := self._station.settings.camera.frames_per_second):
            raise HemlightError(f"it gives {rate:.1f} frames a second, not {wanted:g}")
        return f"{rate:.1f} frames a second, with the exposure locked"

    def _exposure(self) -> str:
        levels = np.array([level for _, level in self._watch()])
        if not _LEVELS[0] < levels.mean() < _LEVELS[1]:
            raise HemlightError(f"the picture's mean level is {levels.mean():.0f} of 255")
        if (flicker := np.ptp(levels) / levels.mean()) > _MOST_FLICKER:
            raise HemlightError(f"the picture flickers by {flicker:.0%}")
        return f"mean level {levels.mean():.0f} of 255, steady to {flicker:.1%}"

    def _top_light(self) -> str:
        if self._station.settings.light.top is None:
            raise _SkippedError("it is not switched")
        levels = []
        for lighting in ("dark", "top"):
            with self._rig.frame(lighting) as frame:
                levels.append(float(frame.pixels[::16, ::16].mean()))
        found = "level {:.0f} when off and {:.0f} when on".format(*levels)
        if levels[0] > _MOST_LEAK * levels[1] or levels[1] < _LEVELS[0]:
            raise HemlightError(found)
        return found

    def _arm(self) -> str:
        if not self._station.settings.light.arm:
            raise _SkippedError("there is none")
        self._rig.await_arm()
        return "it found its switches, and lost no steps between them"

    def _set_up(self) -> str:
        station = self._station
        with self._rig.frame() as frame:
            station.view.check(frame)
            if not station.view.table.look(frame).trusted:
                raise HemlightError("the corner markers are covered, or the camera has moved")
        if station.settings.light.angles:
            station.view.new_sweep(station.view.graded_area())  # which needs the flat fields
            if station.models.smoothness.settings.provisional:
                raise HemlightError("the replicas have not been taken")
        return f"the markers are in their places, at {station.view.mm_per_px:.2f} mm a pixel"

    def _raking_light(self) -> str:
        if not (angles := self._station.settings.light.angles):
            raise _SkippedError("there is none, so the box does sizes only")
        self._rig.test_lights()
        return f"light came from {', '.join(f'{angle:g}' for angle in angles)} degrees"

    def _lamps(self) -> str:
        for signal, looks in _LAMPS.items():
            self._ask(f"Watch the lamps: they should now show {looks}.", 3, lambda: False, signal)
        raise _SkippedError("each was lit, but only you can say whether it showed")

    def _pedal(self) -> str:
        if self._station.settings.trigger.pedal is None:
            raise _SkippedError("there is none")
        since = self._rig.clock.now()
        if not self._ask("Press the pedal.", PATIENCE_S, lambda: self._rig.status.pedal_at > since):
            raise HemlightError("no press was seen")
        return "a press was seen"

    def _guard(self) -> str:
        if not self._station.settings.light.arm:
            raise _SkippedError("there is no arm")
        if not self._rig.status.guard_closed:
            raise HemlightError("it reads as open")
        if not self._ask("Open the guard.", PATIENCE_S, lambda: not self._rig.status.guard_closed):
            raise HemlightError("it never read as open")
        return "it was seen to open"

    def _scanner(self) -> str:
        if not (device := self._station.settings.trigger.scanner):
            raise _SkippedError("there is none")
        scanner = Scanner(device)
        try:
            scanner.scanned()
            if not scanner.connected:
                raise HemlightError(f"{device} cannot be opened")
            if not (codes := self._ask("Scan a barcode.", PATIENCE_S, scanner.scanned)):
                raise HemlightError("no barcode came, or it did not end with Enter")
        finally:
            scanner.close()
        return f"it read {codes[0]!r}; if that is wrong, set it to a US keyboard"

    def _screen(self) -> str:
        if fault := host.address_fault(address := self._station.settings.screen.host):
            raise HemlightError(fault)
        return f"the box has its address, {address}"

    def _clock(self) -> str:
        if not host.date_is_trusted():
            raise _SkippedError(
                "it is not set from a network, so records say their dates may be wrong"
            )
        return timestamp()

    def _watch(self) -> list[tuple[float, float]]:
        """Some frames' times and mean levels."""
        seen = []
        for _ in range(_FRAMES):
            with self._rig.frame() as frame:
                seen.append((frame.exposed_at, float(frame.pixels[::16, ::16].mean())))
        return seen

    def _ask(
        self, request: str, seconds: float, done: Callable[[], Seen], signal: Signal = "busy"
    ) -> Seen | None:
        if self._tell is None:
            raise _SkippedError("it needs someone at the box")
        self._tell(request)
        clock = self._rig.clock
        limit = clock.now() + seconds
        while clock.now() < limit:
            self._rig.show(signal, clock.now())
            if seen := done():
                return seen
            clock.sleep(0.05)
        self._rig.show("busy")
        return None

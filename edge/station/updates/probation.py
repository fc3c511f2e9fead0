"""Watching a new model on its first garments, for signs that the last one should come back."""

import contextlib
from typing import TYPE_CHECKING

from hemlight.arrays import Image
from hemlight.errors import HemlightError
from hemlight.rig.faults import blamed_on
from hemlight.spec.ruling import SMOOTHNESS
from hemlight.spec.style import Style
from hemlight.station.inspector import Inspector, Look
from hemlight.station.models import Models
from hemlight.station.table import Sight
from hemlight.station.updates.ledger import Ledger
from hemlight.station.updates.messages import Event

if TYPE_CHECKING:
    from hemlight.station.station import Station

GUARDED_S = 60.0
"""A crash this soon after the switch, or after a garment on probation, is blamed on the update.
Later the model is idle, and the box was most likely switched off at the wall."""
MOST_MISSES = 3
"""Garments that the new model cannot measure and the last one can."""


class Probation:
    def __init__(self, station: "Station", ledger: Ledger) -> None:
        self._station, self._ledger = station, ledger
        self._guarded_until = 0.0
        self._excused = ""

    def begin(self, name: str) -> Event:
        """Return the guard for an update. A fault that it finds there is not held against it."""
        self._excused = str(self._station.state.fault or "")
        return self._guard(name)

    def inspect(self, style: Style, picture: Image, sight: Sight) -> Look:
        station, ledger, inspector = self._station, self._ledger, self._station.inspector
        used = {style.type} | ({SMOOTHNESS} if inspector.sweeps(style) else set())
        if not (watched := used & ledger.page.unproven.keys()):
            return inspector.inspect(style, picture, sight)
        with blamed_on("disk"):
            ledger.set_guard(self._guard(ledger.page.in_service))
        look, step = inspector.inspect(style, picture, sight), ledger.page.steps[-1]
        if not look.findings.mislaid:
            left = {name: count - (name in watched) for name, count in step.unproven.items()}
            step.unproven = {name: count for name, count in left.items() if count}
        elif look.measurement.reasons and station.cycle.first is None:  # once for each garment
            step.misses += self._was_readable(style, picture)
        with blamed_on("disk"):
            ledger.save()
        return look

    def failure(self) -> Event | None:
        """Why the last update should be undone now, if it should."""
        page, fault = self._ledger.page, self._station.state.fault
        if fault and fault.trouble in ("model", "software") and str(fault) != self._excused:
            is_unreadable = page.unproven and not self._loads()
            if page.guard or is_unreadable:
                return Event("returned", f"{page.in_service} failed: {fault}")
        if page.steps and page.steps[-1].misses >= MOST_MISSES:
            return Event(
                "returned",
                f"{page.in_service} could not measure {MOST_MISSES} garments "
                "that the model before it could",
            )
        return None

    @property
    def is_quiet(self) -> bool:
        return self._station.rig.clock.now() >= self._guarded_until

    def _guard(self, name: str) -> Event:
        self._guarded_until = self._station.rig.clock.now() + GUARDED_S
        return Event("returned", f"{name} was on probation when the box crashed or lost power")

    def _loads(self) -> bool:
        with contextlib.suppress(HemlightError):
            return bool(self._station.models)
        return False

    def _was_readable(self, style: Style, picture: Image) -> bool:
        station, step = self._station, self._ledger.page.steps[-1]
        if station.folder.garment_model.name not in step.files:
            return False
        with contextlib.suppress(HemlightError):  # the last model may not know the type
            before = Inspector(station.rig, station.view, Models(self._ledger.earlier(step)))
            return not before.measure(style, picture).reasons
        return False

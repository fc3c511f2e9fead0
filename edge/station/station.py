"""A box at work: its parts, what has been chosen, and what it shows. The `loop` drives it."""

import contextlib
import logging
from functools import cached_property
from typing import Any, Literal

from hemlight.errors import HemlightError
from hemlight.rig.faults import FaultError, blamed_on
from hemlight.rig.rig import Rig
from hemlight.rig.signals import Signal
from hemlight.spec.ruling import Findings, rule
from hemlight.spec.style import Style
from hemlight.station import host
from hemlight.station.cycle import Cycle
from hemlight.station.entries import Inspection, timestamp
from hemlight.station.errands import Errands
from hemlight.station.inspector import Inspector
from hemlight.station.models import Models
from hemlight.station.pictures import Pictures
from hemlight.station.settings import Settings
from hemlight.station.shift import Shift
from hemlight.station.site import Folder
from hemlight.station.state import Choice, Prompt, State
from hemlight.station.styles import Styles
from hemlight.station.table import Sight
from hemlight.station.teaching import Teaching
from hemlight.station.updates.updater import Updater
from hemlight.station.view import View

log = logging.getLogger("hemlight")


class Station:
    """For the loop's thread alone. Others may read `state`, and send `errands`."""

    def __init__(self, settings: Settings, folder: Folder, rig: Rig, simulated: bool) -> None:
        self.settings, self.folder, self.rig, self.simulated = settings, folder, rig, simulated
        self.styles = Styles(folder.styles)
        self.cycle = Cycle(settings.trigger)
        self.pictures = Pictures(folder.pictures, settings.storage.pictures_mb)
        self.errands = Errands()
        self.state = State()
        self.sight: Sight | None = None
        self.choice: Choice | None = None
        self.unknown_barcode: str | None = None
        self.last: tuple[Inspection, Style] | None = None
        self.repeats: list[Inspection] | None = None
        """The layings so far, during a check of repeatability."""
        self.notices: dict[str, str | None] = {}
        """For the screen, by what they are about."""
        self.retry_at = 0.0
        """After a fault, the loop rests until then."""
        self.teaching, self.updates = Teaching(self), Updater(self)

    # Each of these is loaded when first needed, and again after `reload`.

    @cached_property
    def shift(self) -> Shift:
        return Shift(self.folder, self.settings.template, self.rig.clock)

    @cached_property
    def models(self) -> Models:
        with blamed_on("model"):
            return Models(self.folder)

    @cached_property
    def view(self) -> View:
        with blamed_on("set_up"):
            return View(self.folder, self.settings.light)

    @property
    def inspector(self) -> Inspector:
        return Inspector(self.rig, self.view, self.models)

    def reload(self, *parts: Literal["shift", "models", "view"]) -> None:
        for part in parts:
            if isinstance(loaded := vars(self).pop(part, None), Shift):
                loaded.records.close()
        self.retry_at = 0.0

    def choose(self, choice: Choice | None) -> None:
        self.teaching.stop()
        if choice != self.choice:
            self.cycle.lamp, self.repeats = "off", None
        if not (choice and self.last and choice.style.name == self.last[1].name):
            self.cycle.forget()
        self.choice, self.unknown_barcode = choice, None

    def renew_choice(self) -> bool:
        """Take up the chosen style as its file now stands, and say whether it had changed."""
        self.styles.refresh()
        if has_changed := (choice := self.styles.renewed(self.choice)) != self.choice:
            self.choose(choice)
        return has_changed

    def record(self, style: Style, findings: Findings, **fields: Any) -> Inspection:
        """Rule on what was found and write it down. Its lamp may then be lit."""
        ruling = rule(style, fields["terms"].size, findings)
        is_withheld = ruling.verdict == "pass" and fields["purpose"] != "production"
        inspection = Inspection(
            at=timestamp(),
            date_trusted=host.date_is_trusted(),
            operator=self.shift.operator,
            lamp="recheck" if is_withheld else ruling.verdict,
            findings=findings,
            ruling=ruling,
            **fields,
        )
        with blamed_on("disk"):
            self.last = self.shift.record(inspection), style
        return self.last[0]

    def show(self, signal: Signal, prompt: Prompt) -> None:
        """On the lamps and on the screen."""
        seen_at = self.sight.at if self.sight else 0.0
        self.rig.show(signal, seen_at)
        if self.state.fault:
            log.info("the fault has gone")
        shift = self.shift
        self.state = State(
            signal=signal,
            prompt=prompt,
            choice=self.choice,
            last=self.last and self.last[0],
            pictured=self.pictures.newest,
            lot=shift.lot,
            operator=shift.operator,
            counts=dict(shift.counts),
            cause_of_ambers=shift.cause_of_ambers(self.choice.style.name) if self.choice else None,
            repeats=None if self.repeats is None else tuple(self.repeats),
            warnings=(*filter(None, self.notices.values()), *self.styles.unreadable),
            seen_at=seen_at,
        )

    def pause(self) -> None:
        """Put out the lamp, before work during which the table goes unwatched."""
        self.cycle.lamp = "off"
        if self.state.fault is None:
            self.show("busy", "busy")

    def close(self) -> None:
        self.updates.close()
        self.teaching.close()
        with contextlib.suppress(FaultError):
            self.rig.show("off")
        with contextlib.suppress(HemlightError, OSError):
            self.pictures.store(self.shift.records, wait=True)
        self.pictures.close()
        self.reload("shift")
        self.rig.close()

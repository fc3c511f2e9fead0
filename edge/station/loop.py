"""The inspection loop: watch the table, and inspect what is laid on it."""

import contextlib
import traceback

from hemlight.arrays import Image
from hemlight.errors import HemlightError
from hemlight.rig.camera import Frame
from hemlight.rig.faults import FaultError, StuckError, blamed_on
from hemlight.rig.scanner import Scanner
from hemlight.station import host
from hemlight.station.audit import Audit
from hemlight.station.desk import Desk, to_tape
from hemlight.station.entries import Purpose
from hemlight.station.prompts import WANTS_TEMPLATE, next_step, refuses, waits_for_arm, wanted
from hemlight.station.recovery import Recovery
from hemlight.station.repeatability import LAYINGS
from hemlight.station.station import Station, log
from hemlight.station.table import Sight
from hemlight.station.template import template_errors_mm


class Loop:
    def __init__(self, station: Station, scanner: Scanner | None = None) -> None:
        self._station, self._scanner, self._recovery = station, scanner, Recovery(station)
        self._audit = Audit(station.folder.records)
        self._audit.start()

    def step(self) -> None:
        """Look at one frame and do what it calls for. Only `StuckError` gets out."""
        host.notify("WATCHDOG=1")
        self._station.errands.run()
        try:
            self._take_barcodes()
            if not self._recovery.rests():
                self._station.updates.tend()
                self._work()
        except StuckError:
            raise
        except FaultError as fault:
            self._recovery.stop(fault)
        except Exception as error:  # whatever it was, the line must see a fault and not a pass
            log.error("%s", traceback.format_exc())
            self._recovery.stop(FaultError("software", f"{type(error).__name__}: {error}"))

    def _take_barcodes(self) -> None:
        if scanner := self._scanner:
            for barcode in scanner.scanned():
                with contextlib.suppress(HemlightError):  # it shows as unknown
                    Desk(self._station).scan(barcode)
            notice = None if scanner.connected else "The scanner is not connected"
            self._station.notices["scanner"] = notice

    def _work(self) -> None:
        station, cycle = self._station, self._station.cycle
        station.rig.show(station.state.signal, station.state.seen_at)
        self._recovery.prove_repairs()
        self._audit.report()
        with blamed_on("disk"):
            station.pictures.store(station.shift.records)
        want = wanted(station)
        # The work is done in the camera's own buffer, with no copy before the lamp lights.
        with station.rig.frame() as frame:
            sight = self._watch(frame)
            is_ready = want in WANTS_TEMPLATE or not (want or waits_for_arm(station))
            if is_ready and cycle.fires(sight, station.rig.status.pedal_at):
                station.show("busy", "busy")
                if want:
                    self._check_template(frame.pixels, sight)
                elif station.teaching.name:
                    station.teaching.take(frame.pixels, sight)
                elif not station.renew_choice():
                    self._inspect(frame.pixels, sight)
                want, sight = wanted(station), station.sight or sight
        is_refused = want and refuses(station, want, sight)
        station.show("fault" if is_refused else cycle.lamp, want or next_step(station, sight))

    def _watch(self, frame: Frame) -> Sight:
        station = self._station
        with blamed_on("set_up"):
            station.view.check(frame)
            station.sight = sight = station.view.table.look(frame)
        station.cycle.see(sight)
        station.rig.tend_arm()
        if station.rig.status.pedal_stuck:
            raise FaultError("pedal", "the pedal has been down for too long")
        return sight

    def _inspect(self, picture: Image, sight: Sight) -> None:
        station, cycle, repeats = self._station, self._station.cycle, self._station.repeats
        assert station.choice
        station.teaching.let_go()
        style, first = station.choice.style, cycle.first
        with blamed_on("model"):
            terms = station.inspector.terms(
                style, station.choice.size, station.simulated, station.updates.in_service
            )
        look = station.updates.probation.inspect(style, picture, sight)
        purpose: Purpose = "production" if terms.release else "trial"
        if repeats is not None and len(repeats) < LAYINGS:
            purpose, first = "repeat", repeats[0].number if repeats else None
        inspection = station.record(
            style, look.findings, first=first, lot=station.shift.lot, purpose=purpose, terms=terms
        )
        station.sight = look.sight
        cycle.fired(look.sight, station.rig.clock.now())
        cycle.recorded(inspection.garment, inspection.lamp, inspection.ruling.advice == "lay_again")
        if purpose != "repeat":
            station.repeats = None
        elif repeats is not None and look.findings.measures:
            repeats.append(inspection)
        station.show(inspection.lamp, "take_off")
        with blamed_on("disk"):
            station.pictures.store(station.shift.records, wait=True)
        station.pictures.draw(inspection, picture, look)
        if to_tape(inspection):
            station.teaching.hold(inspection, picture, look)

    def _check_template(self, picture: Image, sight: Sight) -> None:
        station = self._station
        station.last = None  # or its tape would light a lamp for what lies there now
        if errors_mm := template_errors_mm(picture, station.view, station.settings.template):
            station.shift.log_check(station.view.name, errors_mm)
            self._audit.start()
        station.cycle.fired(sight, station.rig.clock.now())
        station.cycle.forget()

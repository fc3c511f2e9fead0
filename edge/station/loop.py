"""The inspection loop. It alone touches the rig and the records; other threads `ask` it."""

import contextlib
import importlib.metadata
import logging
import queue
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, TypeVar

from hemlight.arrays import Image
from hemlight.errors import HemlightError
from hemlight.files import write_file
from hemlight.rig.faults import FaultError, StuckError, Trouble
from hemlight.rig.rig import GuardError, Rig
from hemlight.rig.signals import Signal
from hemlight.spec.ruling import Findings, rule
from hemlight.spec.style import Style
from hemlight.station import host
from hemlight.station.cycle import Cycle
from hemlight.station.entries import Inspection, Purpose, Terms, timestamp
from hemlight.station.inspector import Inspector
from hemlight.station.pictures import Pictures
from hemlight.station.repeatability import LAYINGS
from hemlight.station.settings import Settings
from hemlight.station.shift import Shift
from hemlight.station.site import Folder, Models, View
from hemlight.station.state import Choice, Prompt, State, Want
from hemlight.station.styles import Styles
from hemlight.station.table import Sight
from hemlight.station.template import template_errors_mm

RETRY_S = 2.0
_PAUSE_S = 0.1
_SEEN_TO_END: tuple[Trouble, ...] = ("arm", "bumped", "dark", "light", "markers", "pedal")
"""Faults whose end shows in the next frame, with no need to wait and try again."""

_WANTS_TEMPLATE: tuple[Want, ...] = ("lay_template", "check_failed")

Answer = TypeVar("Answer")

log = logging.getLogger("hemlight")


class Station:
    def __init__(self, settings: Settings, folder: Folder, rig: Rig, simulated: bool) -> None:
        self.settings, self.folder, self.rig, self.simulated = settings, folder, rig, simulated
        self.styles = Styles(folder.styles)
        self.cycle = Cycle(settings.trigger)
        self.pictures = Pictures(folder.pictures, settings.storage.pictures_mb)
        self.state = State()
        self.sight: Sight | None = None
        self.choice: Choice | None = None
        self.unknown_barcode: str | None = None
        self.last: tuple[Inspection, Style] | None = None
        self.repeats: list[Inspection] | None = None
        """The layings so far, during a check of repeatability."""
        self.notices: dict[str, str | None] = {}
        """For the screen, by what they are about."""
        self._version = importlib.metadata.version("hemlight")
        self._requests: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]]
        self._requests = queue.SimpleQueue()
        self._unproven: set[Trouble] = set()
        self._retry_at = 0.0

    # Each of these is loaded when first needed, and again after `reload`.

    @cached_property
    def shift(self) -> Shift:
        shift = Shift(self.folder, self.settings.template, self.rig.clock)
        if shift.set_aside:
            self.notices["records"] = f"The damaged records were moved to {shift.set_aside}"
            log.error(self.notices["records"])
        return shift

    @cached_property
    def models(self) -> Models:
        with _blamed_on("model"):
            return Models(self.folder)

    @cached_property
    def view(self) -> View:
        with _blamed_on("set_up"):
            return View(self.folder, self.settings.light)

    @property
    def inspector(self) -> Inspector:
        return Inspector(self.rig, self.view, self.models)

    def reload(self, *parts: Literal["shift", "models", "view"]) -> None:
        for part in parts:
            if isinstance(loaded := vars(self).pop(part, None), Shift):
                loaded.records.close()
        self._retry_at = 0.0

    def ask(self, call: Callable[[], Answer]) -> Future[Answer]:
        """Have the loop make a call between two frames."""
        answer: Future[Answer] = Future()
        self._requests.put((call, answer))
        return answer

    def step(self) -> None:
        """Look at one frame and do what it calls for. Only `StuckError` gets out."""
        host.notify("WATCHDOG=1")
        self._serve_requests()
        try:
            if self.rig.clock.now() < self._retry_at:
                self.rig.clock.sleep(_PAUSE_S)
                if "pins" not in self._unproven:
                    self.rig.show("fault")
            else:
                self._work()
        except StuckError:
            raise
        except FaultError as fault:
            self._stop(fault)
        except Exception as error:  # whatever it was, the line must see a fault and not a pass
            log.exception("unexpected error")
            self._stop(FaultError("software", f"{type(error).__name__}: {error}"))

    def pause(self) -> None:
        """Put out the lamp, before work during which the table goes unwatched."""
        self.cycle.lamp = "off"
        if self.state.fault is None:
            self._show("busy", "busy")

    def choose(self, choice: Choice | None) -> None:
        if choice != self.choice:
            self.cycle.lamp, self.repeats = "off", None
        if not (choice and self.last and choice.style.name == self.last[1].name):
            self.cycle.forget()
        self.choice, self.unknown_barcode = choice, None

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
        self.last = self.shift.record(inspection), style
        return self.last[0]

    def close(self) -> None:
        with contextlib.suppress(FaultError):
            self.rig.show("off")
        with contextlib.suppress(HemlightError, OSError):
            self.pictures.store(self.shift.records, wait=True)
        self.pictures.close()
        self.reload("shift")
        self.rig.close()

    def _work(self) -> None:
        self.rig.show(self.state.signal, self.state.seen_at)
        self._prove_repairs()
        with _blamed_on("disk"):
            self.pictures.store(self.shift.records)
        want = self._want()
        if picture := self._watch(want):
            self._show("busy", "busy")
            (self._check_template if want else self._inspect)(*picture)
            want = self._want()
        assert self.sight
        signal: Signal = "fault" if want and self._refuses(want, self.sight) else self.cycle.lamp
        self._show(signal, want or self._prompt(self.sight))

    def _refuses(self, want: Want, sight: Sight) -> bool:
        """Whether to show a worker with no screen that the box will not inspect."""
        if want == "unknown_barcode":
            return True
        if want in _WANTS_TEMPLATE:
            return not (sight.empty or self.cycle.armed)  # it has looked, and is not content
        return not sight.empty and self.cycle.armed

    def _watch(self, want: Want | None) -> tuple[Image, Sight] | None:
        """Take one frame, and keep a copy if it is the one to inspect."""
        view, rig = self.view, self.rig
        with _blamed_on("set_up"):
            table = view.table
        with rig.frame() as frame:
            with _blamed_on("set_up"):
                view.check(frame)
            self.sight = sight = table.look(frame)
            self.cycle.see(sight)
            rig.tend_arm()
            if rig.status.pedal_stuck:
                raise FaultError("pedal", "the pedal has been down for too long")
            can_inspect = want in _WANTS_TEMPLATE or not (want or self._arm_waits)
            if can_inspect and self.cycle.fires(sight, rig.status.pedal_at):
                return frame.pixels.copy(), sight
        return None

    @property
    def _arm_waits(self) -> bool:
        sweeps = self.choice is not None and self.inspector.sweeps(self.choice.style)
        return sweeps and not self.rig.arm_ready

    def _want(self) -> Want | None:
        """What must be done before a garment can be inspected."""
        shift, view = self.shift, self.inspector.view
        if self.unknown_barcode is not None:
            return "unknown_barcode"
        if not shift.operator:
            return "sign_in"
        if shift.check_is_due(view.name):
            return "check_failed" if shift.check and not shift.check.passed else "lay_template"
        if not shift.lot:
            return "open_lot"
        return None if self.choice else "choose_style"

    def _prompt(self, sight: Sight) -> Prompt:
        if sight.empty:
            is_pressed = self.cycle.pedal_waits(sight, self.rig.status.pedal_at)
            return "nothing_seen" if is_pressed else "lay_garment"
        if not self.cycle.armed:
            return "take_off"
        if self._arm_waits:
            return "busy" if self.rig.status.guard_closed else "close_guard"
        return "hands_off" if self.settings.trigger.automatic else "press_pedal"

    def _inspect(self, picture: Image, sight: Sight) -> None:
        assert self.choice
        style, first = self.choice.style, self.cycle.first
        with _blamed_on("model"):
            terms = self._terms(self.choice)
        look = self.inspector.inspect(style, picture, sight)
        purpose: Purpose = "production" if terms.release else "trial"
        if self.repeats is not None and len(self.repeats) < LAYINGS:
            purpose, first = "repeat", self.repeats[0].number if self.repeats else None
        inspection = self.record(
            style, look.findings, first=first, lot=self.shift.lot, purpose=purpose, terms=terms
        )
        self.sight = look.sight
        self.cycle.fired(look.sight, self.rig.clock.now())
        self.cycle.recorded(
            inspection.garment, inspection.lamp, inspection.ruling.advice == "lay_again"
        )
        if self.repeats is not None and purpose != "repeat":
            self.repeats = None
        elif self.repeats is not None and look.findings.measures:
            self.repeats.append(inspection)
        self._show(inspection.lamp, "take_off")
        with _blamed_on("disk"):
            self.pictures.store(self.shift.records, wait=True)
        self.pictures.draw(inspection, picture, look)

    def _terms(self, choice: Choice) -> Terms:
        style, model = choice.style, self.models.name_for(choice.style)
        return Terms(
            style=style.name,
            size=choice.size,
            type=style.type,
            unit=style.chart.unit,
            limits=style.chart.sizes[choice.size],
            advisory=style.advisory,
            waived=tuple(style.chart.waived),
            lowest_grade=style.lowest_grade,
            release=style.release_with(model),
            model=model,
            smoothness_model=self.models.smoothness_name,
            calibration=self.view.name,
            software=self._version,
            simulated=self.simulated,
        )

    def _check_template(self, picture: Image, sight: Sight) -> None:
        if errors_mm := template_errors_mm(picture, self.view, self.settings.template):
            self.shift.log_check(self.view.name, errors_mm)
        self.cycle.fired(sight, self.rig.clock.now())
        self.cycle.forget()

    def _show(self, signal: Signal, prompt: Prompt) -> None:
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
            cause_of_ambers=shift.cause_of_ambers,
            repeats=None if self.repeats is None else tuple(self.repeats),
            warnings=(*filter(None, self.notices.values()), *self.styles.unreadable),
            seen_at=seen_at,
        )

    def _stop(self, fault: FaultError) -> None:
        if self.state.fault is None or self.state.fault.trouble != fault.trouble:
            log.error("fault (%s): %s", fault.trouble, fault)
        # A fresh error, since the traceback's frames would hold on to whole pictures.
        kept = FaultError(fault.trouble, str(fault))
        self.state = replace(self.state, signal="fault", fault=kept)
        self.cycle.lamp = "off"
        self._unproven.add(fault.trouble)
        with contextlib.suppress(FaultError):
            self.rig.show("fault")  # which replaces a dead keeper, whose pins may still be high
        if fault.trouble not in _SEEN_TO_END:
            self._retry_at = self.rig.clock.now() + RETRY_S

    def _prove_repairs(self) -> None:
        """After a fault that watching the table cannot show, test the part that had it."""
        if "disk" in self._unproven:
            self.reload("shift")
            self.pictures.recount()
            with _blamed_on("disk"):
                self.pictures.make_room(self.shift.records)
                self.shift.records.remember("tested", timestamp())
                write_file(self.folder.pictures / "tested", bytes(100_000))
        if "strip" in self._unproven:
            try:
                self.rig.test_lights()
            except GuardError as error:
                raise FaultError("strip", "close the guard, so that it can be tested") from error
        if self._unproven & {"set_up", "model"}:
            self.reload("view", "models")
        self._unproven.clear()

    def _serve_requests(self) -> None:
        while not self._requests.empty():
            call, answer = self._requests.get()
            if not answer.set_running_or_notify_cancel():
                continue
            try:
                answer.set_result(call())
            except StuckError:
                raise
            except Exception as error:  # for the thread that asked to deal with
                answer.set_exception(error)


@contextlib.contextmanager
def _blamed_on(trouble: Trouble) -> Iterator[None]:
    try:
        yield
    except FaultError:
        raise
    except (HemlightError, OSError) as error:
        raise FaultError(trouble, str(error)) from error

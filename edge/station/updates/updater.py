"""The loop's side of an update: one small move between two frames, so that inspection goes on."""

import contextlib
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hemlight.errors import HemlightError
from hemlight.files import remove_file
from hemlight.rig.faults import blamed_on
from hemlight.smoothness import Optics
from hemlight.station.documents import as_document
from hemlight.station.names import digest
from hemlight.station.styles import file_name
from hemlight.station.updates.courier import Courier
from hemlight.station.updates.intake import Vetting, on_sticks
from hemlight.station.updates.ledger import Ledger
from hemlight.station.updates.messages import STICK_UPDATE, Event
from hemlight.station.updates.probation import Probation
from hemlight.station.updates.vetting import Case, Passed, Refused

if TYPE_CHECKING:
    from hemlight.station.station import Station

STICK_INTERVAL_S = 2.0

log = logging.getLogger("hemlight")


@dataclass
class _Request:
    ticket: str
    """The gate's name for it. A stick's starts with a slash."""
    back_from: str | None = None
    """If it is a request to go back, the update that was in service when it was made."""
    vetting: Vetting | None = None
    passed: Passed | None = None


class Updater:
    def __init__(self, station: "Station") -> None:
        self._station, self._folder = station, station.folder
        self._ledger = Ledger(station.folder)
        self.probation = Probation(station, self._ledger)
        self._courier = Courier(station.folder, Path(station.settings.screen.usb))
        self._must_undo = self._ledger.page.guard is not None
        self._has_started = False
        self._request: _Request | None = None
        self._sticks: set[str] = set()
        self._look_at_sticks_at = 0.0

    @property
    def in_service(self) -> str:
        return self._ledger.page.in_service

    def tend(self) -> None:
        """Raises `FaultError` only while the box's files are half way between two models."""
        if self._is_between_garments and (failure := self.probation.failure()):
            self._ledger.page.guard, self._must_undo = failure, True
        self._undo()
        try:
            self._advance()
        except (HemlightError, OSError) as error:
            self._finish(Event("failed", str(error)))
        self._undo()
        self._station.notices["updates"] = self._ledger.page.warning
        self._station.notices["copy"] = self._courier.news

    def copy_to_stick(self) -> None:
        self._courier.start()

    def go_back(self, ticket: str = "") -> None:
        """Undo the last update, before the next frame."""
        page = self._ledger.page
        if not page.steps:
            raise HemlightError("there is no update to go back from")
        before = page.steps[-1].before or "what the box had before any update"
        page.guard = Event("went_back", f"from {page.in_service} to {before}", ticket=ticket)
        self._must_undo = True

    def clear_warning(self) -> None:
        self._ledger.page.warning = ""
        self._ledger.save()

    def look_at_sticks_again(self) -> None:
        self._sticks.clear()

    def close(self) -> None:
        if self._request and self._request.vetting:
            self._request.vetting.close()
        if not (self._must_undo or self.probation.failure()):
            with contextlib.suppress(HemlightError):
                self._ledger.set_guard(None)

    @property
    def _is_between_garments(self) -> bool:
        station = self._station
        is_idle = station.choice is None or station.state.fault is not None
        return is_idle or (station.sight is not None and station.sight.empty)

    def _undo(self) -> None:
        if self._must_undo:
            log.warning("%s", self._ledger.page.guard)
            with blamed_on("disk"):
                self._ledger.undo()
            self._must_undo = False
            self._take_up_files()

    def _advance(self) -> None:
        if not self._has_started:
            self._has_started = True
            self._ledger.settle_leftovers()
        if self.probation.is_quiet and self._ledger.page.guard:
            self._ledger.set_guard(None)
        if (request := self._request) is None:
            self._take_request()
        elif request.vetting:
            self._await_vetting(request, request.vetting)
        elif self._is_between_garments and request.passed:
            self._switch(request.passed)
        elif self._is_between_garments and request.back_from is not None:
            if request.back_from != self.in_service:  # or it would go back two steps
                raise HemlightError(f"{request.back_from} is no longer in service")
            self.go_back(request.ticket)
            self._request = None

    def _take_request(self) -> None:
        if sent := min(self._folder.inbox.glob("[!.]*"), default=None):
            # Moving it tells the gate that it has been taken, and can no longer be withdrawn.
            sent.replace(self._arrived)
            if sent.suffix == ".back":
                self._request = _Request(sent.stem, self._arrived.read_text("utf-8", "replace"))
                self._report(Event("waiting", "it will go back when the table is clear"))
            else:
                self._begin(sent.stem, self._arrived)
        elif self._is_between_garments and self._station.rig.clock.now() >= self._look_at_sticks_at:
            self._look_at_sticks()

    def _look_at_sticks(self) -> None:
        station, found = self._station, {}
        self._look_at_sticks_at = station.rig.clock.now() + STICK_INTERVAL_S
        for path in on_sticks(Path(station.settings.screen.usb), STICK_UPDATE):
            found[f"{path.resolve()} {path.stat().st_mtime_ns}"] = path
        self._sticks &= found.keys()
        self._courier.forget_if_unplugged()
        if not found:
            station.notices["stick"] = None
        elif ticket := min(found.keys() - self._sticks, default=None):
            self._sticks.add(ticket)
            self._begin(ticket, found[ticket])

    def _begin(self, ticket: str, update: Path) -> None:
        self._request = request = _Request(ticket)
        self._report(Event("checking", "the box is trying it out"))
        light = self._station.settings.light
        optics = Optics(light.elevation_degrees) if light.angles else None
        case = Case(str(update), str(self._folder.root), self._ledger.page.sequences, optics)
        request.vetting = Vetting(case)

    def _await_vetting(self, request: _Request, vetting: Vetting) -> None:
        if (result := vetting.result()) is None:
            return
        request.vetting = None
        remove_file(self._arrived)
        if isinstance(result, Refused):
            self._finish(Event("refused", result.detail, result.refusal))
        else:
            request.passed = result
            self._report(Event("waiting", "it has passed, and goes in when the table is clear"))

    def _switch(self, passed: Passed) -> None:
        station, page = self._station, self._ledger.page
        name = f"{passed.manifest.name} {digest(passed.manifest.sha256.encode())[:6]}"
        station.styles.refresh()
        files = {self._folder.root / file: content for file, content in passed.models.items()}
        for style in station.styles.merged(passed.styles):
            files[self._folder.styles / file_name(style.name)] = as_document(style)
        station.pause()
        page.sequences[passed.signer], last = passed.manifest.sequence, page.steps[-1:]
        try:
            self._ledger.switch(name, files, passed.changed, self.probation.begin(name))
        except (HemlightError, OSError) as error:
            if page.steps[-1:] != last:
                page.guard = Event("returned", f"{name} could not be saved: {error}")
                self._must_undo = True
            raise
        self._take_up_files()
        page.warning, is_new = "", page.steps[-1:] != last
        self._finish(Event("in_service", name if is_new else f"{name}, which changes nothing"))

    def _take_up_files(self) -> None:
        station = self._station
        station.reload("models")
        station.styles.reread()
        station.renew_choice()

    def _report(self, event: Event) -> None:
        ticket = self._request.ticket if self._request else ""
        log.info("update %s", event)
        if ticket.startswith("/"):
            self._station.notices["stick"] = f"USB update {event}"
        with contextlib.suppress(HemlightError):  # the gate will say that it had no answer
            self._ledger.log(replace(event, ticket=ticket))

    def _finish(self, event: Event) -> None:
        if self._request:
            self._report(event)
        self._request = None

    @property
    def _arrived(self) -> Path:
        return self._folder.updates / "arrived"

"""The page's web server. It reads the loop's state, and hands each action to the loop to do."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import flask
import msgspec

from hemlight.errors import HemlightError
from hemlight.pages import LOOPBACK, as_json, bound_action, guarded_app, request_body, served
from hemlight.station import host
from hemlight.station.desk import Desk
from hemlight.station.entries import Inspection
from hemlight.station.office import Office
from hemlight.station.pictures import KINDS, as_jpeg, picture_path, shrunk
from hemlight.station.screen.display import display, shown_inspection
from hemlight.station.screen.wording import read_wording
from hemlight.station.set_up import SetUp
from hemlight.station.station import Station, log
from hemlight.station.supervisors import Supervisors

MAX_REQUEST_BYTES = 1_000_000
ACTION_LIMIT_S = 90
_LIVE_PX = 960


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    arguments: dict[str, Any] = {}
    pin: str = ""


class Screen:
    def __init__(self, station: Station) -> None:
        settings = station.settings.screen
        self._station, self._set_up = station, SetUp(station)
        self._words = read_wording(Path(settings.messages) if settings.messages else None)
        self._supervisors = Supervisors(station.folder.supervisors, station.rig.clock)
        self.app = app = guarded_app(__name__, MAX_REQUEST_BYTES, settings.host)
        app.get("/", endpoint="page")(lambda: app.send_static_file("index.html"))
        app.get("/words", endpoint="words")(lambda: as_json(self._words))
        app.get("/state")(self._state)
        app.get("/live.jpg")(self._live)
        app.get(f"/pictures/<int:number>/<any({','.join(KINDS)}):kind>.jpg")(self._picture)
        app.post("/<any(desk,office,set_up,supervisors):area>/<action>")(self._act)

    @contextlib.contextmanager
    def served(self) -> Iterator[str]:
        """Give the page's address. The box's own browser finds it too, whatever that is."""
        settings = self._station.settings.screen
        with contextlib.ExitStack() as servers:
            if settings.host not in (LOOPBACK, "localhost", "0.0.0.0"):
                servers.enter_context(served(self.app, settings.port))
                if fault := host.address_fault(settings.host):
                    log.warning("%s", fault)
            yield servers.enter_context(served(self.app, settings.port, settings.host))

    def _state(self) -> flask.Response:
        station = self._station
        state = station.state
        shown = display(state, self._words)
        address = station.settings.screen.host
        if address != LOOPBACK and (fault := host.address_fault(address)):
            shown["warnings"].append(fault)
        if state.is_stale(station.rig.clock.now()):
            shown["banner"] = {"tone": "busy", "key": "busy", "text": self._words.say("busy")}
        return as_json(shown | {"simulated": station.simulated, "has_pin": self._supervisors.exist})

    def _live(self) -> flask.Response:
        def look() -> bytes:
            with self._station.rig.frame() as frame:
                return as_jpeg(shrunk(frame.pixels, _LIVE_PX))

        return flask.Response(self._in_loop(look), mimetype="image/jpeg")

    def _picture(self, number: int, kind: str) -> flask.Response:
        path = picture_path(self._station.folder.pictures.resolve(), min(number, 2**63), kind)
        return flask.send_from_directory(path.parent, path.name)

    def _act(self, area: str, action: str) -> flask.Response:
        station, request = self._station, request_body(_Request)
        if area == "desk":
            return as_json(self._in_loop(bound_action(Desk(station), action, request.arguments)))
        is_first = (area, action) == ("supervisors", "add") and not self._supervisors.exist
        supervisor = "" if is_first else self._supervisors.named_by(request.pin)
        if area == "supervisors":
            if action not in ("add", "names", "remove"):
                flask.abort(404)
            return as_json(bound_action(self._supervisors, action, request.arguments)())
        actor = self._set_up if area == "set_up" else Office(station, supervisor)
        call = bound_action(actor, action, request.arguments)

        def in_a_pause() -> Any:
            station.pause()
            return call()

        answer = self._in_loop(in_a_pause)
        if isinstance(answer, list) and all(isinstance(one, Inspection) for one in answer):
            answer = [shown_inspection(one, self._words) for one in answer]
        return as_json(answer)

    def _in_loop(self, call: Callable[[], Any]) -> Any:
        answer = self._station.errands.ask(call)
        try:
            return answer.result(ACTION_LIMIT_S)
        except TimeoutError as error:
            answer.cancel()
            raise HemlightError("the box did not answer") from error

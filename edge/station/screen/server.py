"""The page's web server. It reads the loop's state, and hands each action to the loop to do."""

import contextlib
import inspect
import threading
import typing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import flask
import msgspec
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from hemlight.errors import HemlightError
from hemlight.pages import guarded_app
from hemlight.station.desk import Desk
from hemlight.station.entries import Inspection
from hemlight.station.office import Office
from hemlight.station.pictures import KINDS, as_jpeg, picture_path, shrunk
from hemlight.station.screen.display import display, shown_inspection
from hemlight.station.screen.wording import read_wording
from hemlight.station.set_up import SetUp
from hemlight.station.station import Station
from hemlight.station.supervisors import Supervisors

MAX_REQUEST_BYTES, MAX_HEADER_BYTES = 1_000_000, 64_000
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
        app.get("/words", endpoint="words")(lambda: _json(self._words))
        app.get("/state")(self._state)
        app.get("/live.jpg")(self._live)
        app.get(f"/pictures/<int:number>/<any({','.join(KINDS)}):kind>.jpg")(self._picture)
        app.post("/<any(desk,office,set_up,supervisors):area>/<action>")(self._act)
        app.register_error_handler(HemlightError, lambda error: (_json({"error": str(error)}), 400))
        app.register_error_handler(
            HTTPException, lambda error: (_json({"error": error.description}), error.code)
        )

    @contextlib.contextmanager
    def served(self) -> Iterator[str]:
        """Serve on other threads, and give the page's address."""
        settings = self._station.settings.screen
        try:
            server: Any = create_server(
                self.app,
                host=settings.host,
                port=settings.port,
                max_request_body_size=MAX_REQUEST_BYTES,
                max_request_header_size=MAX_HEADER_BYTES,
                threads=6,
            )
        except (OSError, ValueError) as error:
            raise HemlightError(
                f"cannot serve the screen at {settings.host}, port {settings.port}: {error}"
            ) from error
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        try:
            yield f"http://{settings.host}:{server.effective_port}/"
        finally:
            server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
            thread.join(1)
            server.task_dispatcher.shutdown(timeout=0.2)

    def _state(self) -> flask.Response:
        station = self._station
        state = station.state
        shown = display(state, self._words)
        if state.is_stale(station.rig.clock.now()):
            shown["banner"] = {"tone": "busy", "key": "busy", "text": self._words.say("busy")}
        return _json(shown | {"simulated": station.simulated, "has_pin": self._supervisors.exist})

    def _live(self) -> flask.Response:
        def look() -> bytes:
            with self._station.rig.frame() as frame:
                return as_jpeg(shrunk(frame.pixels, _LIVE_PX))

        return flask.Response(self._in_loop(look), mimetype="image/jpeg")

    def _picture(self, number: int, kind: str) -> flask.Response:
        path = picture_path(self._station.folder.pictures.resolve(), min(number, 2**63), kind)
        return flask.send_from_directory(path.parent, path.name)

    def _act(self, area: str, action: str) -> flask.Response:
        station = self._station
        try:
            request = msgspec.json.decode(flask.request.get_data(), type=_Request)
        except (msgspec.DecodeError, RecursionError) as error:
            raise HemlightError(f"the request is not valid: {error}") from error
        if area == "desk":
            return _json(self._in_loop(_bound(Desk(station), action, request.arguments)))
        is_first = (area, action) == ("supervisors", "add") and not self._supervisors.exist
        supervisor = "" if is_first else self._supervisors.named_by(request.pin)
        if area == "supervisors":
            if action not in ("add", "names", "remove"):
                flask.abort(404)
            return _json(_bound(self._supervisors, action, request.arguments)())
        actor = self._set_up if area == "set_up" else Office(station, supervisor)
        call = _bound(actor, action, request.arguments)

        def in_a_pause() -> Any:
            station.pause()
            return call()

        answer = self._in_loop(in_a_pause)
        if isinstance(answer, list) and all(isinstance(one, Inspection) for one in answer):
            answer = [shown_inspection(one, self._words) for one in answer]
        return _json(answer)

    def _in_loop(self, call: Callable[[], Any]) -> Any:
        answer = self._station.errands.ask(call)
        try:
            return answer.result(ACTION_LIMIT_S)
        except TimeoutError as error:
            answer.cancel()
            raise HemlightError("the box did not answer") from error


def _bound(actor: object, action: str, arguments: dict[str, Any]) -> Callable[[], Any]:
    """A public method, with its arguments checked against its annotations."""
    method = getattr(actor, action, None)
    if action.startswith("_") or not inspect.ismethod(method):
        flask.abort(404)
    try:
        inspect.signature(method).bind(**arguments)
        kinds = typing.get_type_hints(method)
        checked = {name: msgspec.convert(value, kinds[name]) for name, value in arguments.items()}
    except (TypeError, msgspec.ValidationError) as error:
        raise HemlightError(f"{action}: {error}") from error
    return lambda: method(**checked)


def _json(content: object) -> flask.Response:
    return flask.Response(msgspec.json.encode(content), mimetype="application/json")

"""The labelling page's web server."""

import inspect
import threading
from pathlib import Path
from typing import Any

import flask
import msgspec
from werkzeug.exceptions import HTTPException
from werkzeug.security import safe_join

from hemlight.errors import HemlightError
from hemlight.pages import guarded_app
from hemlight.photos import read_photo
from hemlight.station import screen
from hemlight.station.pictures import as_jpeg, shrunk
from hemlight.training.label.garments import Garments
from hemlight.training.label.specimens import Specimens

MAX_REQUEST_BYTES = 20_000_000
_SCREEN_FILES = Path(screen.__file__).with_name("static")
_SMALLEST_PX = 64


class _Request(msgspec.Struct):
    arguments: dict[str, Any] = {}


def make_app(folder: Path, actions: Garments | Specimens) -> flask.Flask:
    app, one_at_a_time = guarded_app(__name__, MAX_REQUEST_BYTES), threading.Lock()

    @app.errorhandler(HTTPException)
    @app.errorhandler(HemlightError)
    def refused(error: Exception) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, getattr(error, "code", 400)

    @app.get("/")
    def page() -> flask.Response:
        return app.send_static_file("index.html")

    @app.get("/screen/<name>")
    def screen_file(name: str) -> flask.Response:
        return flask.send_from_directory(_SCREEN_FILES, name)

    @app.get("/words")
    def words() -> dict[str, Any]:
        return {"terms": {}}  # the screen's parts ask for translations

    @app.get("/picture")
    def picture() -> flask.Response:
        """As measuring sees it, whatever the browser would make of its format or its EXIF tag."""
        if not (path := safe_join(str(folder), flask.request.args["path"])):
            flask.abort(404)
        image = read_photo(Path(path))
        if side_px := flask.request.args.get("side", 0, type=int):
            image = shrunk(image, max(side_px, _SMALLEST_PX))
        return flask.Response(as_jpeg(image), mimetype="image/jpeg")

    @app.post("/act/<action>")
    def act(action: str) -> dict[str, Any]:
        """Do it, and answer with all that the page then shows."""
        try:
            arguments = msgspec.json.decode(flask.request.get_data(), type=_Request).arguments
            item = msgspec.convert(arguments.pop("showing", None), str | None)
        except (msgspec.DecodeError, RecursionError) as error:
            raise HemlightError(f"the request is not valid: {error}") from error
        message = None
        with one_at_a_time:
            if action in ("undo", "redo"):
                item = _call(actions.journal, action, arguments) or item
            elif action != "state":
                message = _call(actions, action, arguments)
            shown = actions.state(item) | actions.journal.titles | {"message": message}
        return dict(msgspec.to_builtins(shown))

    return app


def _call(actor: object, action: str, arguments: dict[str, Any]) -> Any:
    """Call a public method, with arguments that fit its annotations."""
    if action.startswith("_") or not inspect.ismethod(method := getattr(actor, action, None)):
        flask.abort(404)
    fields = [(one.name, one.annotation) for one in inspect.signature(method).parameters.values()]
    try:
        checked = msgspec.convert(arguments, msgspec.defstruct(action, fields))
    except msgspec.ValidationError as error:
        raise HemlightError(f"{action}: {error}") from error
    return method(**msgspec.structs.asdict(checked))

"""The labelling page's web server."""

import threading
from pathlib import Path
from typing import Any

import flask
import msgspec
from werkzeug.security import safe_join

from hemlight.pages import as_json, bound_action, guarded_app, request_body
from hemlight.photos import read_photo
from hemlight.station import screen
from hemlight.station.pictures import as_jpeg, shrunk
from hemlight.training.label.garments import Garments
from hemlight.training.label.specimens import Specimens

_MAX_REQUEST_BYTES = 20_000_000
_SCREEN_FILES = Path(screen.__file__).with_name("static")
_SMALLEST_PX = 64


class _Request(msgspec.Struct):
    arguments: dict[str, Any] = {}


def make_app(folder: Path, actions: Garments | Specimens) -> flask.Flask:
    app, one_at_a_time = guarded_app(__name__, _MAX_REQUEST_BYTES), threading.Lock()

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
    def act(action: str) -> flask.Response:
        """Do it, and answer with all that the page then shows."""
        arguments = request_body(_Request).arguments
        item, message = str(arguments.pop("showing", None) or ""), None
        with one_at_a_time:
            if action in ("undo", "redo"):
                item = bound_action(actions.journal, action, arguments)() or item
            elif action != "state":
                message = bound_action(actions, action, arguments)()
            return as_json(actions.state(item) | actions.journal.titles | {"message": message})

    return app

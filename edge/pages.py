"""A local web application that other web pages cannot drive, whose actions are JSON requests."""

import contextlib
import inspect
import logging
import socket
import threading
import typing
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import flask
import msgspec
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from hemlight.errors import HemlightError

LOOPBACK = "127.0.0.1"
MAX_HEADER_BYTES = 64_000
_IP_FREEBIND = 15
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Body = TypeVar("Body")


def guarded_app(module_name: str, max_request_bytes: int, *other_hosts: str) -> flask.Flask:
    app = flask.Flask(module_name)
    # A page elsewhere can point its own name at this address, but cannot send one of these.
    app.config["TRUSTED_HOSTS"] = ["localhost", LOOPBACK, *other_hosts]
    app.config["MAX_CONTENT_LENGTH"] = max_request_bytes
    app.before_request(_refuse_other_pages)
    app.after_request(_with_headers)
    app.register_error_handler(HemlightError, lambda error: (as_json({"error": str(error)}), 400))
    app.register_error_handler(
        HTTPException, lambda error: (as_json({"error": error.description}), error.code)
    )
    return app


@contextlib.contextmanager
def served(app: flask.Flask, port: int, host: str = LOOPBACK) -> Iterator[str]:
    """Serve on other threads, and give the page's address."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with listener(host, port) as listening:
        server: Any = create_server(
            app,
            sockets=[listening],
            max_request_body_size=app.config["MAX_CONTENT_LENGTH"],
            max_request_header_size=MAX_HEADER_BYTES,
            threads=8,  # more than a browser's six connections, so that pictures block no action
        )
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        try:
            yield f"http://{host}:{server.effective_port}/"
        finally:
            server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
            thread.join(1)
            server.task_dispatcher.shutdown(timeout=0.2)


def listener(host: str, port: int) -> socket.socket:
    try:
        if host == LOOPBACK:
            return socket.create_server((host, port))
        # A box may start before its network does, and so before it has its address.
        with socket.socket() as listening:
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listening.setsockopt(socket.IPPROTO_IP, _IP_FREEBIND, 1)
            listening.bind((host, port))
            return listening.dup()
    except (OSError, OverflowError) as error:
        raise HemlightError(f"cannot use port {port} of {host}: {error}") from error


def request_body(kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(flask.request.get_data(), type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise HemlightError(f"the request is not valid: {error}") from error


def bound_action(actor: object, action: str, arguments: dict[str, Any]) -> Callable[[], Any]:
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


def as_json(content: object) -> flask.Response:
    return flask.Response(msgspec.json.encode(content), mimetype="application/json")


def _refuse_other_pages() -> None:
    request = flask.request
    is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    is_foreign |= request.origin not in (None, request.host_url.rstrip("/"))
    # Another page may send a form unasked, but JSON only with a permission that is never given.
    if (is_foreign and request.path != "/") or (request.method == "POST" and not request.is_json):
        flask.abort(403)


def _with_headers(response: flask.Response) -> flask.Response:
    response.headers.update(_HEADERS)
    return response

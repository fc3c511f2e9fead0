"""A local web application that other web pages cannot drive."""

import flask

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def guarded_app(module_name: str, max_request_bytes: int, *other_hosts: str) -> flask.Flask:
    app = flask.Flask(module_name)
    # A page elsewhere can point its own name at this address, but cannot send one of these.
    app.config["TRUSTED_HOSTS"] = ["localhost", "127.0.0.1", *other_hosts]
    app.config["MAX_CONTENT_LENGTH"] = max_request_bytes
    app.before_request(_refuse_other_pages)
    app.after_request(_with_headers)
    return app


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

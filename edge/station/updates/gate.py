"""All that a paired key can do: sshd runs this in place of whatever it asks for."""

import contextlib
import importlib.metadata
import secrets
import time
from pathlib import Path
from typing import BinaryIO, get_args

import msgspec

from hemlight.errors import HemlightError
from hemlight.files import write_file
from hemlight.model.bundle import RefusedError
from hemlight.model.signed import MAX_BYTES, check_size
from hemlight.station.models import Models
from hemlight.station.site import Folder
from hemlight.station.styles import Styles
from hemlight.station.updates.intake import VETTING_LIMIT_S
from hemlight.station.updates.ledger import read_page
from hemlight.station.updates.messages import (
    PROTOCOL,
    Event,
    Holdings,
    Status,
    StyleStatus,
    Verb,
)
from hemlight.station.updates.parcel import check_room, send_parcel

TAKEN_WITHIN_S, CLEAR_WITHIN_S = 20.0, 60.0
_POLL_S = 0.05


def serve(folder: Folder, command: str, source: BinaryIO, sink: BinaryIO) -> None:
    """The command is only compared, and never run."""
    protocol, _, verb = command.partition(" ")
    if protocol != PROTOCOL or verb not in get_args(Verb):
        raise HemlightError(f"this key can only push and pull, in the protocol {PROTOCOL}")
    content = source.read(MAX_BYTES + 1)
    if verb == "pull":
        send_parcel(folder, _holdings(content), sink)
    else:
        if verb == "back":
            content = read_page(folder).in_service.encode()
        event = None if verb == "status" else _hand_over(folder, verb, content)
        sink.write(msgspec.json.encode(status(folder, event)) + b"\n")


def status(folder: Folder, event: Event | None = None) -> Status:
    page, styles, models = read_page(folder), {}, None
    with contextlib.suppress(HemlightError):
        models = Models(folder)
    for name, style in Styles(folder.styles).by_name.items():
        model = models.name_for(style) if models and models.can_measure(style) else None
        styles[name] = StyleStatus(model, bool(model and style.release_with(model)))
    return Status(
        event or next(reversed(page.events), None),
        page.in_service,
        sorted(page.unproven),
        page.warning,
        styles,
        importlib.metadata.version("hemlight"),
    )


def _holdings(content: bytes) -> Holdings:
    try:
        return msgspec.json.decode(content, type=Holdings)
    except msgspec.DecodeError as error:
        raise HemlightError(f"the request is not valid: {error}") from error


def _hand_over(folder: Folder, verb: str, content: bytes) -> Event:
    """Leave a request for the running box, which alone changes anything, and await its word."""
    try:
        check_size(len(content))
    except RefusedError as error:
        return Event("refused", str(error), error.refusal)
    check_room(folder, 4 * len(content))
    request = folder.inbox / f"{secrets.token_hex(8)}.{verb}"
    write_file(request, content)
    event = _await(folder, request.stem, None, TAKEN_WITHIN_S)
    if event is None and _withdrawn(request):
        return Event("failed", "Hemlight is not running there, or is busy with another update")
    for stage, limit_s in (
        (None, 2),
        ("checking", VETTING_LIMIT_S + 5),
        ("waiting", CLEAR_WITHIN_S),
    ):
        event = _await(folder, request.stem, stage, limit_s)
    return event or Event("failed", "the box took the request, and gave no answer")


def _await(folder: Folder, ticket: str, stage: str | None, limit_s: float) -> Event | None:
    """The box's word on a request, once that is not at this stage or the time is up."""
    event, limit = None, time.monotonic() + limit_s
    while True:
        with contextlib.suppress(HemlightError):  # the box will begin a damaged ledger again
            event = {one.ticket: one for one in read_page(folder).events}.get(ticket)
        if (event and event.outcome) != stage or time.monotonic() > limit:
            return event
        time.sleep(_POLL_S)


def _withdrawn(request: Path) -> bool:
    with contextlib.suppress(FileNotFoundError):
        request.unlink()
        return True
    return False

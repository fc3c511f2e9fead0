"""What a workstation and a box say to each other. docs/bundle-format.md has the exchange."""

import hashlib
from collections.abc import Iterator
from typing import BinaryIO, Literal

from msgspec import Struct

from hemlight.model.bundle import Refusal

PROTOCOL = "hemlight-1"
STICK_UPDATE, STICK_KEY, STICK_PARCEL = "hemlight.update", "hemlight.pub", ".hemlight-pull"
"""The names of the files on a USB stick. A parcel's is the box's name with this ending."""
STAMP, BLOCKS, CONTENTS = "HEMLIGHT.stamp", "blocks", "contents.json"
"""In a pull's archive: a header of each file, and the names of members that are no files."""
BLOCK_BYTES = 2**18

Verb = Literal["back", "pull", "push", "status"]
Outcome = Literal[
    "checking", "waiting", "in_service", "refused", "failed", "returned", "went_back"
]  # fmt: skip
UNDER_WAY: tuple[Outcome, ...] = ("checking", "waiting")


class Event(Struct, frozen=True):
    """How far one request has come."""

    outcome: Outcome
    detail: str
    refusal: Refusal | None = None
    ticket: str = ""
    at: str = ""

    def __str__(self) -> str:
        named = f" ({self.refusal})" if self.refusal else ""
        return f"{self.outcome}{named}".replace("_", " ") + f": {self.detail}"


class StyleStatus(Struct, frozen=True):
    model: str | None
    """The fingerprint that its verdicts carry. None if the box cannot measure it."""
    released: bool


class Status(Struct, frozen=True):
    """The box's answer to every request but a pull."""

    event: Event | None
    """The outcome of this request or, for `status`, of the last."""
    in_service: str
    on_probation: list[str]
    warning: str
    styles: dict[str, StyleStatus]
    software: str


class Holdings(Struct, frozen=True):
    """What a workstation has already pulled."""

    stamps: dict[str, str]
    blocks: set[str]


class Contents(Struct, frozen=True):
    """The last member of a pull, so that one which has it is whole."""

    in_service: list[str]
    """The paths of the box's models, styles and calibration."""
    blocks: list[str]
    """Of its records, in order."""


def blocks_of(file: BinaryIO) -> Iterator[tuple[str, bytes]]:
    """A file in pieces, each named by its content, so that only new pieces need be sent."""
    while block := file.read(BLOCK_BYTES):
        yield hashlib.sha256(block).hexdigest()[:32], block

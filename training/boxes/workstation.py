"""What a workstation keeps: its key, and the boxes that it is paired with."""

import getpass
import os
import socket
import time
from functools import cached_property
from pathlib import Path

import msgspec
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from hemlight.errors import HemlightError
from hemlight.files import read_file, write_file
from hemlight.model.signed import as_openssh
from hemlight.station.documents import read_document, write_document
from hemlight.station.updates.keys import Key, parse_key


class Box(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    host: str
    account: str
    port: int | None = None


class _Book(msgspec.Struct, forbid_unknown_fields=True):
    format: int = 1
    sequence: int = 0
    boxes: dict[str, Box] = {}


class Workstation:
    def __init__(self) -> None:
        self.home = Path(os.environ.get("HEMLIGHT_HOME") or Path.home() / ".hemlight")
        self.key_file, self._book_file = self.home / "key", self.home / "boxes.json"

    @property
    def boxes(self) -> dict[str, Box]:
        return self._book().boxes

    def remember(self, name: str, box: Box | None) -> None:
        """None forgets it."""
        book = self._book()
        book.boxes = {one: at for one, at in (book.boxes | {name: box}).items() if at}
        write_document(self._book_file, book)

    def next_sequence(self) -> int:
        """It rises whatever the clock does. The clock lifts it if this folder is an old copy."""
        book = self._book()
        book.sequence = max(book.sequence + 1, int(time.time()))
        write_document(self._book_file, book)
        return book.sequence

    def ensure_key(self) -> Key:
        """Make one the first time, and return its public half."""
        if not self.key_file.exists():
            text = Ed25519PrivateKey.generate().private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.OpenSSH,
                serialization.NoEncryption(),
            )
            usual = os.umask(0o077)  # so that there is no moment when others could read it
            try:
                write_file(self.key_file, text)
            finally:
                os.umask(usual)
        owner = f"{getpass.getuser()}@{socket.gethostname()}"
        return parse_key(f"{as_openssh(self.key.public_key())} {owner}")

    @cached_property
    def key(self) -> Ed25519PrivateKey:
        if not self.key_file.exists():
            raise HemlightError("this workstation has no key yet: run `hemlight pair` first")
        try:
            key = serialization.load_ssh_private_key(read_file(self.key_file, 1), None)
        except (ValueError, TypeError) as error:
            raise HemlightError(f"{self.key_file} cannot be used: {error}") from error
        if not isinstance(key, Ed25519PrivateKey):
            raise HemlightError(f"{self.key_file} is not an Ed25519 key")
        return key

    def _book(self) -> _Book:
        return read_document(self._book_file, _Book) if self._book_file.exists() else _Book()

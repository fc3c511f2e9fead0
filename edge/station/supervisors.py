"""Who may release styles and overrule verdicts. A PIN both names and proves its supervisor."""

import hashlib
import hmac
import secrets
import threading
from pathlib import Path

from msgspec import Struct

from hemlight.errors import HemlightError
from hemlight.rig.clock import Clock
from hemlight.spec.style import typed_name
from hemlight.station.documents import read_document, write_document

TRIES, LOCKED_S = 5, 60.0


class _Roll(Struct, forbid_unknown_fields=True):
    format: int
    salt: bytes
    hashes: dict[str, bytes]


class Supervisors:
    def __init__(self, path: Path, clock: Clock) -> None:
        self._path, self._clock = path, clock
        self._lock = threading.Lock()
        self._misses, self._locked_until = 0, 0.0

    @property
    def exist(self) -> bool:
        return self._path.exists()

    def add(self, name: str, pin: str) -> None:
        """Add a supervisor, or change one's PIN."""
        name = typed_name(name, "a name")
        if not (pin.isascii() and pin.isdecimal() and 4 <= len(pin) <= 12):
            raise HemlightError("a PIN is 4 to 12 digits")
        roll = self._roll() if self.exist else _Roll(1, secrets.token_bytes(16), {})
        hashed = _hash(pin, roll.salt)
        if any(other != name and known == hashed for other, known in roll.hashes.items()):
            raise HemlightError("choose another PIN")
        roll.hashes[name] = hashed
        write_document(self._path, roll)

    def remove(self, name: str) -> None:
        roll = self._roll()
        if list(roll.hashes) == [name]:
            raise HemlightError("the last supervisor cannot be removed")
        roll.hashes.pop(name, None)
        write_document(self._path, roll)

    def names(self) -> list[str]:
        return list(self._roll().hashes)

    def named_by(self, pin: str) -> str:
        with self._lock:
            if self._clock.now() < self._locked_until:
                raise HemlightError("too many wrong PINs: wait a minute")
            roll = self._roll()
            hashed = _hash(pin, roll.salt)
            for name, known in roll.hashes.items():
                if hmac.compare_digest(known, hashed):
                    self._misses = 0
                    return name
            self._misses += 1
            if self._misses >= TRIES:
                self._locked_until = self._clock.now() + LOCKED_S
            raise HemlightError("wrong PIN")

    def _roll(self) -> _Roll:
        return read_document(self._path, _Roll)


def _hash(pin: str, salt: bytes) -> bytes:
    return hashlib.scrypt(pin.encode(errors="replace"), salt=salt, n=2**12, r=8, p=1)

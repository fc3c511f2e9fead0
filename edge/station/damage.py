"""Finding damage in the records, and keeping what is left of them."""

import contextlib
import os
import threading
from pathlib import Path

from hemlight.errors import HemlightError
from hemlight.station.records import DamagedError, Records


class Audit:
    """Reads the whole database beside the loop, since a year's records take a Pi minutes."""

    def __init__(self, database: Path) -> None:
        self._database = database
        self._reader: threading.Thread | None = None
        self._damage: list[DamagedError] = []

    def start(self) -> None:
        if not (self._reader and self._reader.is_alive()):
            self._reader = threading.Thread(target=self._read, daemon=True)
            self._reader.start()

    def report(self) -> None:
        """Raise what it has found, once."""
        if self._damage:
            raise self._damage.pop()

    def _read(self) -> None:
        # The loop meets any other trouble for itself, and damage that keeps the file from opening.
        with (
            contextlib.suppress(HemlightError, OSError),
            contextlib.closing(Records(self._database, read_only=True)) as records,
        ):
            file = self._database.stat()
            try:
                records.check()
            except DamagedError as damage:
                if os.path.samestat(file, self._database.stat()):  # not set aside meanwhile
                    self._damage.append(damage)


def set_aside(database: Path) -> Path:
    """Keep a damaged database, with its log, for `sqlite3 .recover`. Return their new folder."""
    numbers = [path.name.removeprefix("damaged-") for path in database.parent.glob("damaged-*")]
    home = database.with_name(
        f"damaged-{max(map(int, filter(str.isdecimal, numbers)), default=0) + 1}"
    )
    home.mkdir()
    for part in sorted(database.parent.glob(f"{database.name}*"), reverse=True):
        part.rename(home / part.name)
    return home

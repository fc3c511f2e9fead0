"""Finding damage in the records."""

import contextlib
import os
import threading
from pathlib import Path

from hemlight.errors import HemlightError
from hemlight.station.records import DamagedError, Records


class Audit:
    """Reads the whole database beside the loop, since a year's records are gigabytes."""

    def __init__(self, database: Path) -> None:
        self._database = database
        self._reader: threading.Thread | None = None
        self._found: list[tuple[DamagedError, os.stat_result]] = []

    def start(self) -> None:
        if not (self._reader and self._reader.is_alive()):
            self._reader = threading.Thread(target=self._read, daemon=True)
            self._reader.start()

    def report(self) -> None:
        """Raise what it has found, once, unless that file has been set aside meanwhile."""
        if self._found:
            damage, file = self._found.pop()
            if self._database.exists() and os.path.samestat(file, self._database.stat()):
                raise damage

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
                self._found.append((damage, file))

"""Replacing damaged records by new ones that hold every row that can still be read."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import msgspec

from hemlight.spec.ruling import Findings, Ruling
from hemlight.station import host
from hemlight.station.entries import Overrule, ShiftCheck, Terms
from hemlight.station.pictures import last_pictured
from hemlight.station.records import Records
from hemlight.station.site import Folder

_TABLES: dict[str, dict[str, type]] = {
    "terms": {"terms": Terms},
    "inspections": {"findings": Findings, "ruling": Ruling},
    "overrules": {"overrule": Overrule},
    "shift_checks": {"shift_check": ShiftCheck},
    "lots": {},
    "pictures": {},
}
"""Each after those that it refers to, with its columns of JSON."""
_MOST_MISSES = 20_000
"""Unreadable rows in a run, after which the rest of a table is given up."""


def salvage(folder: Folder) -> str:
    """Keep the damaged file in a folder of its own, and say what was done."""
    draft = folder.root / ".salvaged.db"
    _remove(draft)
    try:
        count = _copy_rows(folder.records, draft)
    except sqlite3.Error:  # such as no room for a copy, which must not stop the line for good
        _remove(draft)
        count = 0
    with contextlib.closing(Records(draft)) as records:
        records.skip_past(last_pictured(folder.pictures))
        records.remember("salvaged", str(records.last_number))
        records.remember("check_wanted", "yes")  # the last one may have failed, and been lost
    home = _set_aside(folder.records)
    draft.rename(folder.records)
    return f"The damaged records were moved to {home}, and {count} inspections were salvaged"


def _copy_rows(damaged: Path, draft: Path) -> int:
    Records(draft).close()
    with (
        contextlib.closing(
            sqlite3.connect(f"{damaged.resolve().as_uri()}?mode=ro", uri=True)
        ) as old,
        contextlib.closing(sqlite3.connect(draft)) as new,
    ):
        old.row_factory = sqlite3.Row
        old.execute("PRAGMA writable_schema = ON")  # which lets a file that was cut short open
        # Without its own terms, an inspection would be joined to the next that took their number.
        new.executescript("PRAGMA journal_mode = OFF; PRAGMA foreign_keys = ON")
        for table, columns in _TABLES.items():
            for row in _readable_rows(old, table):
                with contextlib.suppress(msgspec.DecodeError, TypeError, sqlite3.IntegrityError):
                    for column, kind in columns.items():
                        msgspec.json.decode(row[column], type=kind)
                    blanks = ", ".join("?" * len(values := row[1:]))
                    new.execute(f"INSERT INTO {table} VALUES ({blanks})", values)
        new.commit()
        return int(new.execute("SELECT count(*) FROM inspections").fetchone()[0])


def _readable_rows(database: sqlite3.Connection, table: str) -> Iterator[sqlite3.Row]:
    """Each is sought by itself, since a scan would end at the first bad page."""
    query = f"SELECT rowid, * FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
    rowid = misses = 0
    while misses < _MOST_MISSES:
        try:
            row = database.execute(query, (rowid,)).fetchone()
        except (sqlite3.Error, OverflowError):
            rowid, misses = rowid + 1, misses + 1
            continue
        if row is None:
            return
        rowid, misses = max(rowid, row[0]) + 1, 0
        if rowid % 1000 == 0:
            host.notify("WATCHDOG=1")  # a year's records take minutes
        yield row


def _set_aside(database: Path) -> Path:
    numbers = [path.name.removeprefix("damaged-") for path in database.parent.glob("damaged-*")]
    last = max(map(int, filter(str.isdecimal, numbers)), default=0)
    (home := database.with_name(f"damaged-{last + 1}")).mkdir()
    for part in sorted(_parts(database), reverse=True):
        part.rename(home / part.name)
    return home


def _remove(database: Path) -> None:
    for part in _parts(database):
        part.unlink()


def _parts(database: Path) -> list[Path]:
    """The file and its log."""
    return list(database.parent.glob(f"{database.name}*"))

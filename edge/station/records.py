"""The database of inspections. Each write is on the disk by the time that it returns."""

import contextlib
import functools
import sqlite3
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from hemlight.errors import HemlightError
from hemlight.rig.faults import FaultError
from hemlight.spec.ruling import Findings, Ruling
from hemlight.station.entries import Inspection, Overrule, ShiftCheck, Terms

FORMAT = 1
_UNPICTURED = 100
"""How many of the last inspections may have had no picture."""
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Without the limit, the log would keep whatever size it reached while someone was reading.
_SETTINGS = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8000000
"""
_INSPECTIONS = """
    SELECT inspections.*, terms, (
        SELECT group_concat(printf('[%d,%s]', id, overrule))
        FROM overrules WHERE number = inspections.number
    ) AS overrules
    FROM inspections JOIN terms ON terms.id = terms_id
"""
_GARBLED = "SELECT number FROM inspections WHERE NOT (json_valid(findings) AND json_valid(ruling))"
_WORTH = """
    SELECT CASE
        WHEN flagged OR lot IN (SELECT name FROM lots WHERE held) THEN 3
        WHEN verdict = 'fail' OR number IN (SELECT number FROM overrules) THEN 2
        ELSE verdict = 'recheck'
    END FROM inspections WHERE inspections.number = pictures.number
"""

Entry = TypeVar("Entry")


class DamagedError(FaultError):
    """The file is not a sound database."""


class Records:
    """For one thread. Any number of readers may have the file open beside the box."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self._path = path
        if read_only and not path.is_file():
            raise HemlightError(f"there are no records at {path}")
        with self._as_faults(), contextlib.ExitStack() as on_failure:
            mode = "ro" if read_only else "rwc"
            self._db = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode={mode}", timeout=1, uri=True
            )
            on_failure.callback(self._db.close)
            self._db.row_factory = sqlite3.Row
            if not read_only:
                self._prepare()
            if (found := self._value("PRAGMA user_version")) != FORMAT:
                raise FaultError(
                    "disk", f"{path} has format {found}, and this Hemlight reads format {FORMAT}"
                )
            on_failure.pop_all()

    def close(self) -> None:
        self._db.close()

    def check(self) -> None:
        """Read every page, and raise `DamagedError` if one is not sound."""
        if (finding := self._value("PRAGMA quick_check(1)")) != "ok":
            raise DamagedError("disk", f"{self._path} is damaged: {finding}")
        if number := self._value(_GARBLED):
            raise DamagedError("disk", f"{self._path} is damaged at inspection {number}")

    def add(self, inspection: Inspection) -> Inspection:
        """Return it with its number."""
        terms = inspection.terms
        row = msgspec.structs.asdict(inspection) | {"verdict": inspection.ruling.verdict}
        row |= {key: _json(row[key]) for key in ("terms", "findings", "ruling")}
        with self._writing():
            self._db.execute(
                "INSERT OR IGNORE INTO terms VALUES (NULL, ?, ?, ?, ?)",
                (terms.model, terms.style, terms.type, row["terms"]),
            )
            number = self._db.execute(
                """INSERT INTO inspections VALUES (
                    NULL, :first, :at, :date_trusted, :lot, :operator, :purpose, :lamp, :verdict,
                    (SELECT id FROM terms WHERE terms = :terms), :findings, :ruling, 0
                )""",
                row,
            ).lastrowid
        return msgspec.structs.replace(inspection, number=number)

    def overrule(self, number: int, overrule: Overrule) -> None:
        with self._writing():
            self._db.execute("INSERT INTO overrules VALUES (NULL, ?, ?)", (number, _json(overrule)))
            self._appraise("number = ?", number)

    def add_shift_check(self, check: ShiftCheck) -> ShiftCheck:
        """One that failed flags every inspection since the last that passed."""
        check = msgspec.structs.replace(check, after=self.last_number)
        with self._writing():
            if not check.passed:
                since = self._value("SELECT max(after) FROM shift_checks WHERE passed") or 0
                self._db.execute("UPDATE inspections SET flagged = 1 WHERE number > ?", (since,))
                self._appraise("number > ?", since)
            self._db.execute(
                "INSERT INTO shift_checks VALUES (NULL, ?, ?, ?)",
                (check.after, check.passed, _json(check)),
            )
        return check

    def note_lot(self, name: str, held: bool) -> None:
        with self._writing():
            self._db.execute("INSERT OR REPLACE INTO lots VALUES (?, ?)", (name, held))
            self._appraise("number IN (SELECT number FROM inspections WHERE lot = ?)", name)

    def remember(self, key: str, value: str) -> None:
        with self._writing():
            self._db.execute("INSERT OR REPLACE INTO memory VALUES (?, ?)", (key, value))

    def add_picture(self, number: int, size: int) -> None:
        with self._writing():
            self._db.execute("INSERT OR REPLACE INTO pictures VALUES (?, ?, 0)", (number, size))
            self._appraise("number = ?", number)

    def drop_pictures(self, numbers: list[int]) -> None:
        with self._writing():
            self._db.executemany("DELETE FROM pictures WHERE number = ?", [(n,) for n in numbers])

    def skip_past(self, last_pictured: int) -> None:
        """After records were lost, so that no number is used again."""
        last = max(self.last_number, last_pictured) + _UNPICTURED
        with self._writing():
            self._db.execute("DELETE FROM sqlite_sequence")
            self._db.execute("INSERT INTO sqlite_sequence VALUES ('inspections', ?)", (last,))

    @property
    def last_number(self) -> int:
        return int(self._value("SELECT seq FROM sqlite_sequence") or 0)

    def recall(self, key: str) -> str:
        return str(self._value("SELECT value FROM memory WHERE key = ?", key) or "")

    def inspection(self, number: int) -> Inspection:
        found = self._inspections("WHERE number = ?", number) if 0 < number < 2**63 else []
        if not found:
            raise HemlightError(f"there is no inspection {number}")
        return found[0]

    def attempts_at(self, garment: int) -> list[Inspection]:
        return self._inspections("WHERE number = ? OR first = ? ORDER BY number", garment, garment)

    def of_lot(self, lot: str) -> list[Inspection]:
        return self._inspections("WHERE lot = ? ORDER BY number", lot)

    def in_trial(self, style: str, model: str) -> list[Inspection]:
        return self._inspections(
            "WHERE purpose = 'trial' AND style = ? AND model = ? ORDER BY number", style, model
        )

    def latest(self, count: int) -> list[Inspection]:
        return self._inspections("ORDER BY number DESC LIMIT ?", count)

    def counts_after(self, number: int) -> Counter[str]:
        """The verdicts of first attempts."""
        rows = self._rows(
            """SELECT verdict, count(*) FROM inspections
            WHERE number > ? AND first IS NULL AND purpose = 'production' GROUP BY verdict""",
            number,
        )
        return Counter(dict(map(tuple, rows)))

    def shift_checks(self, count: int = -1) -> list[ShiftCheck]:
        """The latest first."""
        rows = self._rows("SELECT shift_check FROM shift_checks ORDER BY id DESC LIMIT ?", count)
        return [_decoded(row[0], ShiftCheck) for row in rows]

    def lots(self) -> dict[str, bool]:
        """Whether each is held."""
        return {name: bool(held) for name, held in self._rows("SELECT * FROM lots")}

    def picture_bytes(self) -> int:
        return int(self._value("SELECT total(bytes) FROM pictures"))

    def least_worth_keeping(self, count: int) -> list[tuple[int, int]]:
        """Pictures' numbers and sizes."""
        rows = self._rows(
            "SELECT number, bytes FROM pictures ORDER BY worth, number LIMIT ?", count
        )
        return [(number, size) for number, size in rows]

    def _prepare(self) -> None:
        self._db.executescript(_SETTINGS)
        if not self._value("SELECT count(*) FROM sqlite_master"):
            schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
            self._db.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT")

    def _appraise(self, which: str, value: object) -> None:
        self._db.execute(f"UPDATE pictures SET worth = ({_WORTH}) WHERE {which}", (value,))

    def _inspections(self, which: str, *values: object) -> list[Inspection]:
        return [
            Inspection(
                **{key: row[key] for key in ("number", "first", "at", "lot", "operator")},
                date_trusted=bool(row["date_trusted"]),
                purpose=row["purpose"],
                lamp=row["lamp"],
                terms=_terms(row["terms"]),
                findings=_decoded(row["findings"], Findings),
                ruling=_decoded(row["ruling"], Ruling),
                flagged=bool(row["flagged"]),
                overrules=_overrules(row["overrules"]),
            )
            for row in self._rows(_INSPECTIONS + which, *values)
        ]

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._as_faults():
            return self._db.execute(query, values).fetchall()

    def _value(self, query: str, *values: object) -> Any:
        rows = self._rows(query, *values)
        return rows[0][0] if rows else None

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with self._as_faults(), self._db:
            yield

    @contextlib.contextmanager
    def _as_faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            is_damage = getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED
            kind = DamagedError if is_damage else FaultError
            raise kind("disk", f"{self._path}: {error}") from error


def _overrules(text: str | None) -> tuple[Overrule, ...]:
    """SQLite joins them in no promised order."""
    pairs = _decoded(f"[{text}]", list[tuple[int, Overrule]]) if text else []
    return tuple(overrule for _, overrule in sorted(pairs))


@functools.lru_cache(256)
def _terms(text: str) -> Terms:
    return _decoded(text, Terms)


def _decoded(text: str, kind: type[Entry]) -> Entry:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.DecodeError as error:
        raise DamagedError("disk", f"a record is damaged: {error}") from error


def _json(entry: object) -> str:
    """Refuses what could not be read back, such as a NaN, which is written as null."""
    text = msgspec.json.encode(entry).decode()
    msgspec.json.decode(text, type=type(entry))
    return text

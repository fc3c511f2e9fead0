"""Finds the table on a sheet: which cells are each measure's name, tolerances and values."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from hemlight.errors import HemlightError
from hemlight.spec.headings import (
    TOLERANCES,
    Role,
    is_lettered_size,
    role_of,
    says_tolerance,
    size_name,
    size_rank,
)
from hemlight.spec.lengths import amounts, is_date, unreadable
from hemlight.spec.sheets import Cell, Line, Sheet

Recogniser = Callable[[str], bool]

_READ = (*TOLERANCES, Role.MINIMUM, Role.MAXIMUM, Role.GRADE, Role.UNIT)
_SUMS = ("total", "totals", "grand total", "sum")
_TICKS = ("x", "y", "yes", "true", "\N{CHECK MARK}", "\N{HEAVY CHECK MARK}")


@dataclass(frozen=True)
class Field:
    """A cell, with the heading that it stands under."""

    cell: Cell
    heading: str


@dataclass(frozen=True)
class Entry:
    """One point of measure, as the sheet has it."""

    name: Field
    remarks: tuple[str, ...]
    """The other text on its line. A tick stands for its column's heading."""
    values: dict[str, Field]
    """By size."""
    fields: dict[Role, Field]
    """The tolerances, grade and so on that the line has."""
    strays: tuple[Cell, ...]
    """Numbers in or against the table that no heading explains."""
    section: str = ""
    """The last title above it in the table, such as `POCKET`. It may head the names."""


@dataclass(frozen=True)
class Table:
    entries: tuple[Entry, ...]
    notes: tuple[str, ...]
    """The sheet's other lines and its name."""
    recognised: int
    """How many entries have the name of a measure."""
    fault: HemlightError | None
    """What is wrong with the headings. That matters only if this table is the chart."""


def find_table(sheet: Sheet, recognises: Recogniser) -> Table:
    """Read a sheet with its sizes across the top or, failing that, down the side."""
    across = _table(sheet.name, sheet.lines, recognises)
    if across.recognised:
        return across
    # Read sideways, a title runs into the table's own lines.
    titles = [_joined(line) for line in sheet.lines if not any(map(_is_numeric, line))]
    left = min((cell.column for line in sheet.lines for cell in line if cell.text), default=0)
    kept = [line for line in sheet.lines if not (_title(line) and line[left].text)]
    down = _table(sheet.name, list(zip(*kept, strict=True)), recognises)
    return replace(down, notes=(sheet.name, *titles)) if down.recognised else across


def _table(sheet_name: str, lines: Sequence[Line], recognises: Recogniser) -> Table:
    starts: list[int] = []
    for index, line in enumerate(lines):
        if _is_header(line, recognises) and not (starts and _continues(lines[starts[-1]], line)):
            starts.append(index)
    entries: list[Entry] = []
    fault, section = None, ""
    notes = dict(enumerate(map(_joined, lines)))
    for start, end in pairwise([*starts, len(lines)]):
        above, body = lines[start - 1] if start else None, lines[start + 1 : end]
        block = _Block(_headings(above, lines[start], body), body, recognises)
        found = dict(block.entries())
        if not found:
            continue
        names = [entry.name for entry in found.values()]
        heading = names[0].heading
        is_more = entries and heading and heading == entries[0].name.heading
        # Any other table under sizes is an order's quantities or the like.
        if block.has_tolerance or is_more or any(recognises(name.cell.text) for name in names):
            fault = fault or block.heading_fault()
            section = heading if role_of(heading) is Role.UNKNOWN and heading else section
            del notes[start]
            for index, line in enumerate(body):
                section = _title(line) or section
                if index in found:
                    entries.append(replace(found[index], section=section))
                    del notes[start + 1 + index]
    recognised = sum(recognises(entry.name.cell.text) for entry in entries)
    return Table(tuple(entries), (sheet_name, *notes.values()), recognised, fault)


def _is_header(line: Line, recognises: Recogniser) -> bool:
    texts = _texts(line)
    if len(texts) < 2:
        return False
    roles = set(map(role_of, texts))
    named = bool(roles & {Role.NAME, Role.SIZE_NAMES})
    tolerance = any(says_tolerance(text) and len(text.split()) <= 4 for text in texts)
    lettered = sum(map(is_lettered_size, texts))
    bounded = tolerance or {Role.PLUS, Role.MINUS} <= roles or {Role.MINIMUM, Role.MAXIMUM} <= roles
    # Beside a heading, whole numbers are sizes; a line with any other number is data.
    numbers = [cell.text for cell in line if amounts(cell.text)]
    sized = Role.SIZE in roles and all(role_of(number) is Role.SIZE for number in numbers)
    likely = lettered >= 2 or (named and bounded and not numbers) or ((named or bounded) and sized)
    is_certain = tolerance and lettered >= 2  # even if a section's title, such as SLEEVE, begins it
    return is_certain or (likely and not any(map(recognises, texts)))


def _continues(header: Line, line: Line) -> bool:
    """Whether a line has a tolerance where the header says, though it is named like a heading."""
    under = (cell for top, cell in zip(header, line, strict=True) if says_tolerance(top.text))
    return any(map(_is_numeric, under)) and not any(map(says_tolerance, _texts(line)))


def _headings(above: Line | None, header: Line, body: Sequence[Line]) -> Line:
    """The header, with what a second line of headings adds to it."""
    headings = list(header)
    for column, cell in enumerate(above or ()):
        role, numeric = role_of(cell.text), any(_is_numeric(line[column]) for line in body)
        if not headings[column].text and (role is Role.NAME or (role in _READ and numeric)):
            headings[column] = cell
    if body and {Role.PLUS, Role.MINUS} <= {role_of(cell.text) for cell in body[0]}:
        for column, cell in enumerate(body[0]):
            if role_of(cell.text) in TOLERANCES and role_of(headings[column].text) is not Role.SIZE:
                headings[column] = replace(cell, text=f"{headings[column].text} {cell.text}")
    return headings


class _Block:
    """The lines under one header."""

    def __init__(self, headings: Line, body: Sequence[Line], recognises: Recogniser) -> None:
        self.headings, self.body, self.recognises = headings, body, recognises
        self.roles = [role_of(heading.text) for heading in headings]
        self.has_tolerance = any(role in (*TOLERANCES, Role.MINIMUM) for role in self.roles)
        self.data = [line for line in body if any(map(_is_numeric, line))]
        by_line = Role.SIZE_NAMES in self.roles and Role.SIZE not in self.roles
        self.size_column = self.roles.index(Role.SIZE_NAMES) if by_line else None
        self.value_columns = self._value_columns()
        taken = (*self.value_columns, self.size_column)
        self.text_columns = [
            at for at, role in enumerate(self.roles) if role not in _READ and at not in taken
        ]
        self.name_column = max(self.text_columns, key=self._likeness_to_names, default=None)

    def entries(self) -> Iterator[tuple[int, Entry]]:
        for index, line in enumerate(self.body):
            if self.name_column is None or not self.value_columns:
                return
            entry = self._entry(line, self.name_column)
            if self._is_point_of_measure(entry):
                yield index, entry

    def heading_fault(self) -> HemlightError | None:
        seen: dict[object, Cell] = {}
        for at, (heading, role) in enumerate(zip(self.headings, self.roles, strict=True)):
            if at in self.value_columns and is_date(heading.text):
                return unreadable(heading)
            is_amid = min(self.value_columns) < at < max(self.value_columns)
            if is_amid and any(self.recognises(line[at].text) for line in self.data):
                return heading.error("heads a second table: move it below the first")
            if role in _READ or at in self.value_columns:
                key = role if role in _READ else size_name(heading.text).lower()
                if (first := seen.setdefault(key, heading)) is not heading:
                    return HemlightError(
                        f"cells {first.address} ({first.text}) and {heading.address} "
                        f"({heading.text}) head two columns for one thing: keep one, or mark "
                        "tolerances + and -"
                    )
        return None

    def _value_columns(self) -> list[int]:
        def columns(*roles: Role) -> list[int]:
            headed = [at for at, role in enumerate(self.roles) if role in roles]
            return [at for at in headed if any(_is_numeric(line[at]) for line in self.data)]

        if self.size_column is not None:
            return (columns(Role.NOMINAL) or columns(Role.NAME)[-1:] or columns(Role.MINIMUM))[:1]
        sized = [at for at, role in enumerate(self.roles) if role is Role.SIZE]
        known = [at for at in sized if any(line[at].text for line in self.data)]
        if known and columns(Role.GRADE):
            known = sized  # the grade fills the empty ones
        dates = [at for at in columns(Role.UNKNOWN) if is_date(self.headings[at].text)]
        # A size can be called anything, so an unknown heading among the sizes is one more.
        others = [
            at
            for at in columns(Role.UNKNOWN, Role.NOMINAL)
            if self.headings[at].text and at > min(known, default=0)
        ]
        found = sorted({*known, *dates, *others})
        ranks = [size_rank(self.headings[at].text) for at in found]
        # Increments need the sizes in order, and a pivot table puts them as L, M, S.
        return found if None in ranks else [at for _, at in sorted(zip(ranks, found, strict=True))]

    def _likeness_to_names(self, at: int) -> tuple[int, bool, int]:
        texts = [line[at].text for line in self.data]
        wordy = [text for text in texts if sum(map(str.isalpha, text)) > 2]
        headed = bool(wordy) and self.roles[at] is Role.NAME
        return sum(map(self.recognises, texts)), headed, len(wordy)

    def _entry(self, line: Line, name_column: int) -> Entry:
        fields = [
            Field(cell, heading.text) for cell, heading in zip(line, self.headings, strict=True)
        ]
        sizes = self.headings if self.size_column is None else [line[self.size_column]] * len(line)
        headed = [at for at, heading in enumerate(self.headings) if heading.text]
        beside = range(name_column + 1, min(headed[-1] + 2, len(line)))
        return Entry(
            name=fields[name_column],
            remarks=tuple(
                (self.headings if line[at].text.lower() in _TICKS else line)[at].text
                for at in self.text_columns
                if line[at].text not in ("", line[name_column].text)
            ),
            values={size_name(sizes[at].text): fields[at] for at in self.value_columns},
            fields={
                role: field
                for role, field in zip(self.roles, fields, strict=True)
                if role in _READ and field.cell.text
            },
            strays=tuple(line[at] for at in beside if at not in headed and _is_numeric(line[at])),
        )

    def _is_point_of_measure(self, entry: Entry) -> bool:
        name = entry.name.cell.text
        if name.lower() in _SUMS or (says_tolerance(name) and not self.has_tolerance):
            return False
        values = [field.cell for field in entry.values.values()]
        limits = [field.cell for field in entry.fields.values()]
        # A title merged across the table repeats its own name in every cell.
        written = [cell.text for cell in values if cell.text not in ("", name)]
        is_numbered = name and 2 * sum(map(_has_digit, written)) > len(values)  # as in 38 to 40
        is_named = written and self.recognises(name)
        return bool(any(map(_is_numeric, values + limits)) or is_numbered or is_named)


def _has_digit(text: str) -> bool:
    return bool(re.search(r"\d", text))


def _is_numeric(cell: Cell) -> bool:
    return bool(amounts(cell.text)) or is_date(cell.text)


def _texts(line: Line) -> list[str]:
    return list(dict.fromkeys(cell.text for cell in line if cell.text))


def _joined(line: Line) -> str:
    return " : ".join(_texts(line))


def _title(line: Line) -> str:
    """A line's text, if it has only one and that is no number."""
    texts = _texts(line)
    return texts[0] if len(texts) == 1 and not any(map(_is_numeric, line)) else ""

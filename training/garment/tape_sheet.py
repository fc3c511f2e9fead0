"""Tape values, from a sheet with a row for each photo and a column for each measure."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from hemlight.errors import HemlightError, naming
from hemlight.spec.lengths import (
    MM_PER_UNIT,
    Unit,
    amounts,
    does_not_apply,
    read_amount,
    units_named,
    without_unit,
)
from hemlight.spec.sheets import WORKBOOK_SUFFIXES, Cell, Line, read_sheets
from hemlight.training.garment.photo_names import PhotoNames

LONGEST_MM = 5000
PHOTO_HEADING = re.compile(r"(photo|picture|image|file)s?[ _]?(name|file)?", re.IGNORECASE)
_NOTE_HEADING = re.compile(
    r"(size|notes?|comments?|remarks?|date|lot|style|no\.?|#|id)?", re.IGNORECASE
)
_THOUSANDS = re.compile(r"\d[.,]\d{3}")


def find_tape_sheet(folder: Path) -> Path | None:
    sheets = [
        path
        for path in sorted(folder.iterdir())
        if path.stem.lower() == "tape" and path.suffix.lower() in {".csv", *WORKBOOK_SUFFIXES}
    ]
    if len(sheets) > 1:
        raise HemlightError(f"{folder} holds both {sheets[0].name} and {sheets[1].name}: keep one")
    return sheets[0] if sheets else None


def read_tape_sheet(
    path: Path, names: PhotoNames, measures: Collection[str]
) -> dict[Path, dict[str, float]]:
    """Millimetres, by photo and measure. `measures` are those that the type already has."""
    tables = [sheet.lines for sheet in read_sheets(path, least_columns=2) if not sheet.hidden]
    with naming(path):
        for lines in tables:
            for index, line in enumerate(lines):
                photo = next((one for one in line if PHOTO_HEADING.fullmatch(one.text)), None)
                if photo and len({one.text for one in line} - {""}) > 1:
                    titles, rows = lines[:index], lines[index + 1 :]
                    return _read_table(titles, line, rows, photo, names, measures)
        raise HemlightError('no row has the heading "photo" and a measure, such as "length (cm)"')


def _read_table(
    titles: Collection[Line],
    header: Line,
    rows: Sequence[Line],
    photo_heading: Cell,
    names: PhotoNames,
    measures: Collection[str],
) -> dict[Path, dict[str, float]]:
    of_sheet = {unit for line in titles for cell in line for unit in units_named(cell.text)}
    units = {heading: units_named(heading.text) for heading in header}
    if rows and _is_row_of_units(rows[0], photo_heading):
        units = {
            above: units[above] or units_named(below.text)
            for above, below in zip(header, rows[0], strict=True)
        }
        rows = rows[1:]
    columns: dict[str, Cell] = {}
    for heading in header:
        cells = [row[heading.column] for row in rows]
        if heading != photo_heading and holds_lengths(heading, cells):
            name = measure_named(heading.text, measures)
            if columns.setdefault(name, heading) != heading:
                raise heading.error(f"is a second column for {name}")
    tapes: dict[Path, dict[str, float]] = {}
    for row in rows:
        values = {
            name: read_length_mm(cell, units[heading] or of_sheet, heading)
            for name, heading in columns.items()
            if (cell := row[heading.column]).text not in ("", heading.text)
            and not does_not_apply(cell.text)
        }
        if values:
            cell = row[photo_heading.column]
            try:
                photo = names.find(cell.text)
            except HemlightError as error:
                raise cell.error(f"must name one photo: {error}") from error
            if tapes.setdefault(photo, values) != values:
                raise cell.error("has other values in an earlier row")
    return tapes


def _is_row_of_units(row: Line, photo_heading: Cell) -> bool:
    return not row[photo_heading.column].text and not any(amounts(cell.text) for cell in row)


def holds_lengths(heading: Cell, cells: Collection[Cell]) -> bool:
    if units_named(heading.text):
        return True
    return not _NOTE_HEADING.fullmatch(heading.text) and any(amounts(cell.text) for cell in cells)


def measure_named(heading: str, measures: Collection[str]) -> str:
    def key(name: str) -> str:
        return re.sub(r"[\s_-]+", "_", name.casefold())

    typed = key(without_unit(heading))
    return next((name for name in measures if key(name) == typed), typed)


def read_length_mm(cell: Cell, declared: set[Unit], heading: Cell) -> float:
    amount = read_amount(cell)
    units = {amount.unit} if amount.unit else declared
    if len(units) != 1:
        raise heading.error('must name one unit, as in "length (cm)"')
    if units == {"mm"} and _THOUSANDS.fullmatch(cell.text):
        raise cell.error("could be thousands or a fraction: write it with no separator")
    length_mm = amount.value * MM_PER_UNIT[min(units)]
    if amount.percent or not 0 < length_mm < LONGEST_MM:
        raise cell.error(f"is not a length between 0 and {LONGEST_MM} mm")
    return length_mm

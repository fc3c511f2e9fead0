"""Smoothness grades, from a sheet with a row for each specimen."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from hemlight.errors import HemlightError, naming
from hemlight.spec.lengths import amounts, does_not_apply, is_date, unreadable
from hemlight.spec.sheets import Cell, Line, plain, read_sheets
from hemlight.specimens import grade_named

_SPECIMEN = re.compile(r"(specimen|sample|folder)s?[ _]?(name|id|no\.?)?", re.IGNORECASE)
_GRADE = re.compile(r"(smoothness[ _])?(grade|rating)s?( \(sa\))?|sa|smoothness", re.IGNORECASE)


def read_grade_sheet(path: Path, specimens: Collection[str]) -> dict[str, float]:
    """By the names in `specimens`, whose letter case and leading zeros the sheet may have lost."""
    tables = [sheet.lines for sheet in read_sheets(path, least_columns=2) if not sheet.hidden]
    with naming(path):
        for lines in tables:
            for index, line in enumerate(lines):
                names = [cell for cell in line if _SPECIMEN.fullmatch(cell.text)]
                grades = [cell for cell in line if _GRADE.fullmatch(cell.text)]
                if names and len(grades) > 1:
                    raise grades[1].error("is a second column of grades: keep one")
                if names and grades:
                    return _read_rows(line, lines[index + 1 :], names[0], grades[0], specimens)
        raise HemlightError('no row has the headings "specimen" and "grade"')


def _read_rows(
    header: Line, rows: Sequence[Line], names: Cell, grades: Cell, specimens: Collection[str]
) -> dict[str, float]:
    spellings: dict[str, list[str]] = {}
    for specimen in specimens:
        spellings.setdefault(_loosely(specimen), []).append(specimen)
    found: dict[str, float] = {}
    for row in rows:
        name, cell = row[names.column], row[grades.column]
        if cell.text in ("", grades.text) or does_not_apply(cell.text):
            continue
        # Without quotes, a comma cuts 3,5 into two cells.
        for stray in row[grades.column + 1 :][:1]:
            if stray.text.isdigit() and not header[stray.column].text:
                raise stray.error("is under no heading: put quotes round decimal commas")
        meant = [name.text] if name.text in specimens else spellings.get(_loosely(name.text), [])
        if len(meant) != 1:
            raise name.error("must name one specimen of the data set")
        if found.setdefault(meant[0], grade := _grade(cell)) != grade:
            raise name.error("has another grade in an earlier row")
    return found


def _loosely(name: str) -> str:
    return plain(name).casefold().lstrip("0")


def _grade(cell: Cell) -> float:
    numbers = [one for one in amounts(cell.text) if not (one.unit or one.percent)]
    if grade := grade_named(f"{numbers[0].value:g}" if len(numbers) == 1 else cell.text):
        return grade
    raise unreadable(cell) if is_date(cell.text) else cell.error("is not one of 1, 1.5, ... 5")

"""Editing cells of tape.csv, keeping its other cells, its separator and its decimal mark."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from hemlight.errors import HemlightError
from hemlight.spec.lengths import MM_PER_UNIT, Unit, units_named
from hemlight.spec.sheets import SEPARATORS, Cell, Line, as_text, plain, read_sheets
from hemlight.training.garment.photo_names import PhotoNames
from hemlight.training.garment.tape_sheet import (
    PHOTO_HEADING,
    find_tape_sheet,
    holds_lengths,
    measure_named,
    read_length_mm,
)
from hemlight.training.label.journal import Rewrite, content_of

TAPE_FILE = "tape.csv"
_DECIMALS = {"mm": 2, "cm": 3, "in": 4}
"""Enough for sixteenths of an inch."""

Tapes = Mapping[Path, Mapping[str, float | None]]
"""Millimetres, by photo and measure. None empties a cell."""


def typed_length_mm(text: str, unit: Unit) -> float | None:
    """What was typed in a box, read as a cell of the sheet would be."""
    cell = Cell(plain(text[:60]), 0, 0)
    try:
        return read_length_mm(cell, {unit}, cell) if cell.text else None
    except HemlightError as error:
        problem = str(error).removeprefix(str(cell.error("")))  # it is in no cell yet
        raise HemlightError(f'"{cell.text}" {problem}') from error


def as_number(length_mm: float, unit: Unit) -> str:
    return f"{round(length_mm / MM_PER_UNIT[unit], _DECIMALS[unit]):.10g}"


class TapeFile:
    """A text sheet that `read_tape_sheet` can read, or that is not there yet."""

    def __init__(self, path: Path, names: PhotoNames, measures: Collection[str]) -> None:
        self._path, self._names, self._before = path, names, content_of(path)
        self._text = "photo\r\n" if self._before is None else as_text(self._before)
        lines: Collection[Line] = [[Cell("photo", 0, 0)]]
        if self._before is not None:
            lines = read_sheets(path, least_columns=2)[0].lines
        header, self._photo = next(
            (line, cell)
            for line in lines
            for cell in line
            if PHOTO_HEADING.fullmatch(cell.text)
            and (self._before is None or len({one.text for one in line} - {""}) > 1)
        )
        self._header, self._width = header, len(header)
        self._lines = [line for line in lines if line[0].row > self._photo.row]
        titles = (cell for line in lines for cell in line if cell.row < self._photo.row)
        of_sheet = {unit for cell in titles for unit in units_named(cell.text)}
        self.columns: dict[str, tuple[int, Unit | None]] = {}
        for heading in header:
            name = measure_named(heading.text, measures)
            cells = [line[heading.column] for line in self._lines]
            if heading != self._photo and (name in measures or holds_lengths(heading, cells)):
                units = units_named(heading.text) or of_sheet
                self.columns[name] = heading.column, min(units) if len(units) == 1 else None

    @staticmethod
    def place_in(folder: Path) -> Path:
        return find_tape_sheet(folder) or folder / TAPE_FILE

    def rewritten(self, tapes: Tapes, unit: Unit, added: Collection[str] = ()) -> Rewrite:
        """With these values, and a column in `unit` for each measure that has none."""
        separator, rows = self._rows()
        columns, width = dict(self.columns), self._width
        taped = [name for values in tapes.values() for name in values if values[name] is not None]
        for name in dict.fromkeys([*added, *taped]):
            if name not in columns:
                columns[name], width = (width, unit), width + 1
                _put(rows[self._photo.row], width - 1, f"{name} ({unit})")
        has_commas = separator != "," and bool(re.search(r"\d,\d", self._text))
        numbers = self._row_numbers()
        for photo, values in tapes.items():
            own = [rows[number] for number in numbers.get(photo, ())]
            if not own and any(values.values()):
                rows += (own := [[""] * width])
                _put(own[0], self._photo.column, self._spelling(photo))
            for name in values.keys() & columns.keys():
                (column, own_unit), length_mm = columns[name], values[name]
                text = as_number(length_mm, own_unit or unit) if length_mm else ""
                text += f" {unit}" if text and not own_unit else ""
                for row in own:
                    _put(row, column, text.replace(".", ",") if has_commas else text)
        if rows == self._rows()[1]:
            return Rewrite(self._path, self._before, self._before)
        if width > self._width:
            for row in filter(None, rows[self._photo.row :]):
                row += [""] * (width - len(row))
        return Rewrite(self._path, self._before, self._encoded(separator, rows))

    def renamed(self, name: str, new: str) -> Rewrite:
        if name not in self.columns:
            return Rewrite(self._path, self._before, self._before)
        (separator, rows), (column, unit) = self._rows(), self.columns[name]
        heading = rows[self._photo.row][column]
        for row in rows[self._photo.row :]:  # a long sheet may repeat its header
            if row[column : column + 1] == [heading]:
                row[column] = f"{new} ({unit})" if unit else new
        return Rewrite(self._path, self._before, self._encoded(separator, rows))

    def _rows(self) -> tuple[str, list[list[str]]]:
        """The cells as they are written, cut where the sheet's reader cut them."""
        wanted = [cell.text for cell in self._header]
        for separator in SEPARATORS[::-1]:
            text = io.StringIO(self._text, newline="")
            rows = list(csv.reader(text, delimiter=separator, skipinitialspace=True))
            found = [plain(cell) for row in rows[self._photo.row :][:1] for cell in row]
            if found + [""] * (len(wanted) - len(found)) == wanted:
                return separator, rows
        raise HemlightError(f"{self._path.name} has been changed by another program since")

    def _row_numbers(self) -> dict[Path, list[int]]:
        numbers: dict[Path, list[int]] = {}
        for line in self._lines:
            try:
                photo = self._names.find(line[self._photo.column].text)
            except HemlightError:
                continue  # a note, since the reader has accepted the sheet
            numbers.setdefault(photo, []).append(line[0].row)
        return numbers

    def _spelling(self, photo: Path) -> str:
        """A spreadsheet would run a name that starts like a formula."""
        name = photo.relative_to(self._path.parent).as_posix()
        return f"./{name}" if name[0] in "=+-@" else name

    def _encoded(self, separator: str, rows: list[list[str]]) -> bytes:
        text = io.StringIO()
        ending = "\r\n" if "\r" in self._text else "\n"
        csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
        content = text.getvalue().removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}").encode()
        is_marked = (self._before or b"").startswith(codecs.BOM_UTF8)
        # Without the mark, Excel does not know UTF-8.
        return codecs.BOM_UTF8 * (is_marked or not content.isascii()) + content


def _put(row: list[str], column: int, text: str) -> None:
    row += [""] * (column + 1 - len(row))
    row[column] = text

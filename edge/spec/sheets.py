"""CSV files and workbooks, as grids of text in which each cell knows its address."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

import charset_normalizer
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from hemlight.errors import HemlightError
from hemlight.files import read_file

MAX_WORKBOOK_MEGABYTES, MAX_UNPACKED_MEGABYTES, MAX_TEXT_MEGABYTES = 50, 50, 2
MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS = 10_000, 256, 2_000

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = "\t;|,"  # commas last, since they are also decimal marks
_TOO_LARGE = f"a sheet has cells beyond the limit of {MAX_ROWS} rows and {MAX_COLUMNS} columns"
# The library would make room for every cell up to a stray one, which can take gigabytes.
_FAR_CELL = re.compile(rb'<c r="(?:[A-Z]{3}\d+|[A-Z]+(?!10000")\d{5,})"[^<>/]*><(?!/c>)')
_PLAIN_MARKS = str.maketrans(
    {
        "\N{FRACTION SLASH}": "/",
        **dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{EM DASH}\N{HYPHEN}", "-"),
        **dict.fromkeys("\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}", '"'),
        **dict.fromkeys("\N{PRIME}\N{RIGHT SINGLE QUOTATION MARK}", "'"),
        **dict.fromkeys("\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{SOFT HYPHEN}"),
    }
)


@dataclass(frozen=True)
class Cell:
    text: str
    row: int
    column: int

    @property
    def address(self) -> str:
        """As a spreadsheet shows it: `C7`."""
        letters, number = "", self.column + 1
        while number:
            number, letter = divmod(number - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row + 1}"

    def error(self, problem: str) -> HemlightError:
        content = f" ({self.text[:60]})" if self.text else ""
        return HemlightError(f"cell {self.address}{content} {problem}")


Line = Sequence[Cell]


@dataclass(frozen=True)
class Sheet:
    name: str
    hidden: bool
    lines: Sequence[Line]
    """The rows that hold anything, all of one length."""


def read_sheets(path: Path, least_columns: int = 3) -> list[Sheet]:
    """A workbook's sheets, or the one nameless sheet of a text file."""
    is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
    content = read_file(path, MAX_WORKBOOK_MEGABYTES if is_workbook else MAX_TEXT_MEGABYTES)
    try:
        return _workbook_sheets(content) if is_workbook else [_text_sheet(content, least_columns)]
    except (HemlightError, csv.Error) as error:
        raise HemlightError(f"{path}: {error}") from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise HemlightError(
            f"{path} is damaged, locked by a password or not a workbook: {error}"
        ) from error


def plain(text: str) -> str:
    """Text with one spelling for what looks alike: `20½”` becomes `20 1/2"`."""
    spaced = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞]|[¹²³⁴-⁹])", " ", text)
    translated = unicodedata.normalize("NFKC", spaced).translate(_PLAIN_MARKS)
    return " ".join(translated.replace("''", '"').split())


def as_text(content: bytes) -> str:
    text = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if text is None:
        raise HemlightError("this is not text in a known encoding: save it as UTF-8")
    return str(text)


def _text_sheet(content: bytes, least_columns: int) -> Sheet:
    text = as_text(content)
    readings = [
        csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True)
        for mark in SEPARATORS
    ]
    rows = max(
        (list(islice(reading, MAX_ROWS + 1)) for reading in readings),
        key=lambda rows: sum(len(row) >= least_columns for row in rows),
    )
    _check_extent(len(rows), max(map(len, rows), default=0))
    return Sheet("", False, _lines(rows))


def _workbook_sheets(content: bytes) -> list[Sheet]:
    if content.startswith(b"PK"):
        _check_archive(content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    # Only Excel's formats can say which cells are merged.
    merges = b"application/vnd.oasis.opendocument" not in content[:200]
    return [
        Sheet(
            about.name,
            about.visible != SheetVisibleEnum.Visible,
            _lines(_rows(book.get_sheet_by_name(about.name, load_merged_cells=merges), merges)),
        )
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet
    ]


def _check_archive(content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".bin"))]
        if sum(part.file_size for part in parts) > MAX_UNPACKED_MEGABYTES * 1_000_000:
            raise HemlightError(f"its sheets unpack to more than {MAX_UNPACKED_MEGABYTES} MB")
        if any(_FAR_CELL.search(archive.read(part)) for part in parts):
            raise HemlightError(_TOO_LARGE)


def _check_extent(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise HemlightError(_TOO_LARGE)


def _rows(sheet: CalamineSheet, merges: bool) -> list[list[str]]:
    last_row, last_column = sheet.end or (0, 0)
    _check_extent(last_row + 1, last_column + 1)
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[_cell_text(value) for value in row] for row in values]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges and rows else ():
        merged = range(top, min(bottom, last_row) + 1), range(left, min(right, last_column) + 1)
        for row, column in product(*merged):
            rows[row][column] = rows[top][left]
    return rows


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"  # so that size 32 is not 32.0
    return value.value if isinstance(value, CellError) else str(value)


def _lines(rows: Iterable[Sequence[str]]) -> list[Line]:
    filled = {index: row for index, row in enumerate(rows) if any(map(str.strip, row))}
    width = max(map(len, filled.values()), default=0)
    lines: list[Line] = []
    for index, row in filled.items():
        padded = [*row, *[""] * (width - len(row))]
        lines.append([Cell(plain(text), index, column) for column, text in enumerate(padded)])
        if (
            len((longest := max(lines[-1], key=lambda cell: len(cell.text))).text)
            > MAX_CELL_CHARACTERS
        ):
            raise longest.error(f"is longer than the limit of {MAX_CELL_CHARACTERS} characters")
    return lines

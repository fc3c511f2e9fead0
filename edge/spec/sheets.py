"""CSV files and workbooks, as grids of text in which each cell knows its address."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer

from hemlight.errors import HemlightError
from hemlight.files import read_file
from hemlight.grids import MAX_ROWS, Grid, grid_of, read_workbook

MAX_WORKBOOK_MEGABYTES, MAX_TEXT_MEGABYTES, MAX_CELL_CHARACTERS = 50, 2, 2_000

WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = "\t;|,"  # commas last, since they are also decimal marks
_BLANKS = f"{SEPARATORS} \r\n"  # Excel writes up to a million rows of these after a table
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
    """A workbook's sheets, or the one nameless sheet of a text file, whatever its extension."""
    content = read_file(path, MAX_WORKBOOK_MEGABYTES)
    try:
        if content.startswith(_WORKBOOK_STARTS):
            grids = read_workbook(content)
        else:
            grids = [("", False, _text_grid(content, least_columns))]
        return [Sheet(name, hidden, _lines(grid)) for name, hidden, grid in grids]
    except (HemlightError, csv.Error) as error:
        raise HemlightError(f"{path}: {error}") from error


def plain(text: str) -> str:
    """Text with one spelling for what looks alike: `20½”` becomes `20 1/2"`."""
    if not text.isascii():
        spaced = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞]|[¹²³⁴-⁹])", " ", text)
        text = unicodedata.normalize("NFKC", spaced).translate(_PLAIN_MARKS)
    return " ".join(text.replace("''", '"').split())


def as_text(content: bytes) -> str:
    text = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    if text is None:
        raise HemlightError("this is not text in a known encoding: save it as UTF-8")
    return str(text)


def _text_grid(content: bytes, least_columns: int) -> Grid:
    if len(content.rstrip(_BLANKS.encode())) > MAX_TEXT_MEGABYTES * 1_000_000:
        raise HemlightError(f"as text, it is larger than the limit of {MAX_TEXT_MEGABYTES} MB")
    text = as_text(content)
    if last_line_end := re.compile(r"[\r\n]").search(text, len(text.rstrip(_BLANKS))):
        text = text[: last_line_end.end()]
    if re.match(r"\s*<[a-z?!]", text, re.IGNORECASE):
        raise HemlightError("it is a web page or XML and not a workbook: save it as XLSX")

    def rows(mark: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=mark, skipinitialspace=True)

    def wide_rows(mark: str) -> list[int]:
        widths = [len(row) for row in islice(rows(mark), MAX_ROWS)]
        return [sum(width >= least for width in widths) for least in (least_columns, 2)]

    return grid_of(rows(max(SEPARATORS, key=wide_rows)))


def _lines(grid: Grid) -> list[Line]:
    width = max((len(row) for _, row in grid), default=0)
    lines: list[Line] = []
    for index, row in grid:
        padded = [*row, *[""] * (width - len(row))]
        line = [Cell(plain(text), index, column) for column, text in enumerate(padded)]
        if long := next((cell for cell in line if len(cell.text) > MAX_CELL_CHARACTERS), None):
            raise long.error(f"is longer than the limit of {MAX_CELL_CHARACTERS} characters")
        lines.append(line)
    return lines

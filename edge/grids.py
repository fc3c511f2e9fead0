"""The rows of text in a spreadsheet, within limits.

A workbook is opened by running this module in a process with little memory. Its library makes room
for every cell up to a stray one, and aborts the process if it cannot.
"""

import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator
from itertools import product

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from hemlight.errors import HemlightError

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 10_000, 256, 1_000_000
MAX_UNPACKED_MEGABYTES, MAX_MEMORY_MEGABYTES, MAX_SECONDS = 50, 300, 30
_DAMAGED = "it is damaged, locked by a password or not a workbook"
_TOO_LARGE = f"a sheet has cells beyond the limit of {MAX_ROWS} rows and {MAX_COLUMNS} columns"

Grid = list[tuple[int, list[str]]]
"""The rows that hold anything, each after its index."""


def grid_of(rows: Iterable[list[str]]) -> Grid:
    grid, width = [], 0
    for index, row in enumerate(rows):
        if "".join(row).strip():
            kept = row if "".join(row[MAX_COLUMNS:]).strip() else row[:MAX_COLUMNS]
            grid.append((index, kept))
            width = max(width, len(kept))
            _check_extent(index + 1, width, len(grid) * width)
    return grid


def read_workbook(content: bytes) -> list[tuple[str, bool, Grid]]:
    """Each sheet's name, whether it is hidden, and its grid."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise HemlightError(f"it takes over {MAX_SECONDS} seconds to open") from error
    if done.returncode:
        is_too_large = b"memory" in done.stderr.lower()
        needs = f"it needs over {MAX_MEMORY_MEGABYTES} MB to open: perhaps {_TOO_LARGE}"
        raise HemlightError(needs if is_too_large else _DAMAGED)
    if isinstance(answer := json.loads(done.stdout), str):
        raise HemlightError(answer)
    return list(answer)


def _check_extent(rows: int, columns: int, cells: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise HemlightError(_TOO_LARGE)
    if cells > MAX_CELLS:
        raise HemlightError(f"it spans more than the limit of {MAX_CELLS} cells")


def _sheets(content: bytes) -> Iterator[tuple[str, bool, Grid]]:
    if content.startswith(b"PK"):
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        unpacked = sum(one.file_size for one in parts if one.filename.endswith((".xml", ".bin")))
        if unpacked > MAX_UNPACKED_MEGABYTES * 1_000_000:
            raise HemlightError(f"its sheets unpack to more than {MAX_UNPACKED_MEGABYTES} MB")
    book, cells = CalamineWorkbook.from_filelike(io.BytesIO(content)), 0
    # Only Excel's formats can say which cells are merged.
    merges = b"application/vnd.oasis.opendocument" not in content[:200]
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=merges)
            height, width = (last + 1 for last in sheet.end or (0, 0))
            _check_extent(height, width, cells := cells + height * width)
            yield (
                about.name,
                about.visible != SheetVisibleEnum.Visible,
                grid_of(_rows(sheet, merges)),
            )


def _rows(sheet: CalamineSheet, merges: bool) -> list[list[str]]:
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [list(map(_text, row)) for row in values]
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges and rows else ():
        down, across = range(len(rows))[top : bottom + 1], range(len(rows[0]))[left : right + 1]
        for row, column in product(down, across):
            rows[row][column] = rows[top][left]
    return rows


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"  # so that size 32 is not 32.0
    return value.value if isinstance(value, CellError) else str(value)


def _answer(content: bytes) -> object:
    """The sheets, or why there are none."""
    try:
        return list(_sheets(content))
    except HemlightError as error:
        return str(error)
    except (CalamineError, zipfile.BadZipFile) as error:
        return _TOO_LARGE if "limit exceeded" in str(error) else f"{_DAMAGED}: {error}"


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_MEGABYTES * 1_000_000,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    json.dump(_answer(sys.stdin.buffer.read()), sys.stdout)

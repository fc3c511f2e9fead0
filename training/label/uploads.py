"""Sheets that the page sends."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from hemlight.errors import HemlightError
from hemlight.spec.sheets import WORKBOOK_SUFFIXES


@contextlib.contextmanager
def uploaded(name: str, content: bytes) -> Iterator[Path]:
    """The sheet as a file, for the readers. Their errors name it as its owner knows it."""
    suffix = PureWindowsPath(name).suffix.lower()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"sheet{suffix if suffix in WORKBOOK_SUFFIXES else '.csv'}")
        path.write_bytes(content)
        try:
            yield path
        except HemlightError as error:
            raise HemlightError(str(error).replace(str(path), name)) from error

"""Keeps a second copy of the box away from the first one's pins and records."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

from hemlight.errors import HemlightError


@contextlib.contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Lock the folder itself, which works on a full or read-only disk and ends with the process."""
    try:
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise HemlightError(f"cannot open the data folder {folder}: {error.strerror}") from error
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise HemlightError(
                f"another Hemlight is using {folder}: stop it first (sudo systemctl stop hemlight)"
            ) from error
        yield
    finally:
        os.close(handle)

"""Reading and writing whole files, with errors that name the file."""

import os
from pathlib import Path

from hemlight.errors import HemlightError


def read_file(path: Path, limit_mb: int) -> bytes:
    """Return a file's bytes, refusing one of more than `limit_mb` megabytes."""
    try:
        if path.stat().st_size > limit_mb * 1_000_000:
            raise HemlightError(f"{path} is larger than the limit of {limit_mb} MB")
        return path.read_bytes()
    except OSError as error:
        raise HemlightError(f"cannot read {path}: {error.strerror}") from error


def write_file(path: Path, content: bytes) -> None:
    """Write a file so that a failure leaves any earlier one whole."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        draft.replace(path)
    except OSError as error:
        raise HemlightError(f"cannot write {path}: {error.strerror}") from error

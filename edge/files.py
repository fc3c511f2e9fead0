"""Reading and writing whole files, with errors that name the file."""

import contextlib
import os
from pathlib import Path

import msgspec

from hemlight.errors import HemlightError


class _Versioned(msgspec.Struct):
    format: int


def check_format(fields: object, wanted: int) -> None:
    """Call it before the other fields are read, since another format may have other ones."""
    if (found := msgspec.convert(fields, _Versioned, strict=False).format) != wanted:
        raise HemlightError(f"it has format {found}, and this Hemlight reads format {wanted}")


def read_file(path: Path, limit_mb: int) -> bytes:
    """Return a file's bytes, refusing one of more than `limit_mb` megabytes."""
    limit = limit_mb * 1_000_000
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            content = b"" if size > limit else file.read(size or limit + 1)
    except OSError as error:
        raise HemlightError(f"cannot read {path}: {error.strerror}") from error
    if max(size, len(content)) > limit:
        raise HemlightError(f"{path} is larger than the limit of {limit_mb} MB")
    return content


def write_file(path: Path, content: bytes) -> None:
    """Write a file so that a failure leaves any earlier one whole."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        new_folders = [folder for folder in path.parents if not folder.exists()]
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
        draft.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            draft.unlink()  # on a full disk, it holds the room that is needed
        raise HemlightError(f"cannot write {path}: {error.strerror}") from error
    for made in (path, *new_folders):
        _sync(made.parent)


def remove_file(path: Path) -> None:
    """Remove a file for good, if it is there."""
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise HemlightError(f"cannot remove {path}: {error.strerror}") from error
    _sync(path.parent)


def _sync(folder: Path) -> None:
    """Make its names outlast a power cut. Windows and network drives cannot be asked to."""
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)

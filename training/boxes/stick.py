"""A USB stick, as the folder at its top."""

from pathlib import Path

from hemlight.errors import HemlightError
from hemlight.files import write_file


def put_on_stick(stick: Path, name: str, content: bytes) -> None:
    if not stick.is_dir():  # or a folder would be made where the stick should have been
        raise HemlightError(f"{stick} is not a folder: is the stick plugged in?")
    write_file(stick / name, content)

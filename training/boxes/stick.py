"""A USB stick, as the folder at its top."""

from pathlib import Path

from hemlight.errors import HemlightError
from hemlight.files import write_file
from hemlight.station.updates.messages import STICK_PARCEL


def put_on_stick(stick: Path, name: str, content: bytes) -> None:
    _check(stick)  # or a folder would be made where the stick should have been
    write_file(stick / name, content)


def parcels_on(stick: Path) -> dict[str, Path]:
    """By the name of the box that left each."""
    _check(stick)
    if not (parcels := sorted(stick.glob(f"[!.]*{STICK_PARCEL}"))):
        raise HemlightError(
            f"no box has copied to {stick}: on each, open Supervisor, then Updates, "
            "and touch Copy to the stick"
        )
    return {path.stem: path for path in parcels}


def _check(stick: Path) -> None:
    if not stick.is_dir():
        raise HemlightError(f"{stick} is not a folder: is the stick plugged in?")

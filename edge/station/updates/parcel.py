"""What a pull brings: a tar stream of all that the workstation lacks."""

import contextlib
import io
import shutil
import sqlite3
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from hemlight.errors import HemlightError
from hemlight.station.pictures import SPARE_MB
from hemlight.station.site import Folder
from hemlight.station.updates.messages import BLOCKS, CONTENTS, STAMP, Contents, Holdings, blocks_of

PULL_PREFIX = "pull-"


def send_parcel(folder: Folder, held: Holdings, sink: BinaryIO) -> None:
    """Never the PINs or the keys."""
    in_service = [*folder.model_files.values(), folder.calibration]
    in_service += folder.styles.glob("[!.]*.json")
    contents = Contents([_name(folder, path) for path in in_service if path.exists()], [])
    with tarfile.open(fileobj=sink, mode="w|", format=tarfile.PAX_FORMAT) as parcel:

        def add(name: str, content: bytes, stamp: str = "") -> None:
            member = tarfile.TarInfo(name)
            member.size, member.pax_headers = len(content), {STAMP: stamp}
            parcel.addfile(member, io.BytesIO(content))

        for path in in_service + _in_albums(folder):
            with contextlib.suppress(FileNotFoundError):  # it has none, or has since made room
                name, about = _name(folder, path), path.stat()
                if held.stamps.get(name) != (stamp := f"{about.st_size} {about.st_mtime_ns}"):
                    add(name, path.read_bytes(), stamp)
        for name, block in _blocks_of_records(folder):
            contents.blocks.append(name)
            if name not in held.blocks:
                add(f"{BLOCKS}/{name}", block)
        add(CONTENTS, msgspec.json.encode(contents))


def check_room(folder: Folder, size: int) -> None:
    """Whatever passes through must leave the records room to grow."""
    if shutil.disk_usage(folder.root).free - size < SPARE_MB * 1e6 / 2:
        raise HemlightError("the box's disk is too full: delete pictures that it kept for teaching")


def _name(folder: Folder, path: Path) -> str:
    return path.relative_to(folder.root).as_posix()


def _in_albums(folder: Folder) -> list[Path]:
    """Photos come last, so that even part of an album opens."""
    kept = (path for path in folder.teaching.rglob("[!.]*") if path.is_file())
    whole = (path for path in kept if not path.parent.name.startswith("."))
    return sorted(whole, key=lambda path: (path.parent, path.name[0].isdigit(), path))


def _blocks_of_records(folder: Folder) -> Iterator[tuple[str, bytes]]:
    """Of a copy made at one moment, while the box goes on writing."""
    if not folder.records.exists():
        return
    check_room(folder, folder.records.stat().st_size)
    folder.updates.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PULL_PREFIX, dir=folder.updates) as scratch:
        copy, address = Path(scratch, "records.db"), f"{folder.records.resolve().as_uri()}?mode=ro"
        try:
            with (
                contextlib.closing(sqlite3.connect(address, uri=True)) as live,
                contextlib.closing(sqlite3.connect(copy)) as still,
            ):
                live.backup(still)
                still.execute("PRAGMA journal_mode = DELETE")  # so that it stays one file
        except sqlite3.Error as error:
            raise HemlightError(f"the records cannot be copied: {error}") from error
        file = copy.open("rb")  # and now nameless, so that no broken link can leave it behind
    with file:
        yield from blocks_of(file)

"""A workstation's copy of a box. What has been labelled, moved or deleted in it is left so."""

import contextlib
import json
import re
import shutil
import tarfile
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath
from typing import IO

import msgspec

from hemlight.errors import HemlightError
from hemlight.files import remove_file, write_file
from hemlight.photos import MAX_MEGABYTES
from hemlight.spec.sheets import WORKBOOK_SUFFIXES
from hemlight.station.albums import Tapes
from hemlight.station.documents import parse_document
from hemlight.station.names import digest
from hemlight.station.records import Records
from hemlight.station.site import Folder
from hemlight.station.updates.messages import BLOCKS, CONTENTS, STAMP, Contents, Holdings, blocks_of
from hemlight.training.garment.photo_names import PhotoNames
from hemlight.training.garment.tape_sheet import read_tape_sheet
from hemlight.training.label.tape_file import TapeFile

_SAFE_PATH = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)
_PAGE = re.compile(r"(?P<page>(?P<album>teaching/[^/]+)/(\d+\.jpg|[^/]+/[^/]+))(/[^/]+)?")
"""A photo, or a picture in a specimen's folder."""
_LAST_OF_A_PAGE = ".jpg", "/mask.png"
_TAPES = re.compile(r"teaching/[^/]+/\d+\.json")


class CutOffError(HemlightError):
    """The parcel was not whole."""


class Mirror:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._index, self._blocks = folder.root / ".pulled", folder.root / f".{BLOCKS}"
        self._stamps: dict[str, str] = {}
        """By file's name. Keys with a space hold notes on pages and their tape values."""
        for line in self._index.read_bytes().splitlines() if self._index.exists() else ():
            with contextlib.suppress(ValueError):  # it was being written when a pull was cut off
                self._stamps |= json.loads(line)
        self._places: dict[str, int] = {}
        """Where each block of the last copy of the records starts."""
        if folder.records.exists():
            with folder.records.open("rb") as file:
                self._places = {name: file.tell() - len(one) for name, one in blocks_of(file)}
        self.held = self._holdings()
        self._tapes: dict[Path, dict[str, tuple[Tapes, str]]] = defaultdict(dict)
        self._arriving: dict[str, dict[str, tuple[bytes, str]]] = defaultdict(dict)
        """The content and stamp of each file of a page that is not yet whole."""
        self.received = 0
        self.new_pages: Counter[str] = Counter()
        """Photos and specimens, by album."""

    def _holdings(self) -> Holdings:
        stamps = {
            name: stamp
            for name, stamp in self._stamps.items()
            if " " not in name and (_is_in_an_album(name) or (self._folder.root / name).exists())
        }
        return Holdings(stamps, {*self._places, *(path.name for path in self._blocks.glob("*"))})

    def unpack(self, stream: IO[bytes]) -> None:
        """Each member is saved as it comes, so that none need be sent twice.

        A stick brings all that the box has, and what is held is passed over.
        """
        try:
            with tarfile.open(fileobj=stream, mode="r|") as parcel:
                for member in parcel:
                    content = _content(parcel, member)
                    self.received += len(content)
                    if member.name == CONTENTS:
                        return self._finish(msgspec.json.decode(content, type=Contents))
                    self._land(member.name, content, member.pax_headers.get(STAMP, ""))
            raise tarfile.ReadError("it ended early")
        except (tarfile.TarError, msgspec.DecodeError) as error:
            raise CutOffError(f"the pull was cut off ({error}): run it again") from error
        finally:
            self._enter_tapes()

    def _land(self, name: str, content: bytes, stamp: str) -> None:
        path = self._folder.root / name
        if name.startswith(f"{BLOCKS}/"):
            if path.name not in self.held.blocks:
                write_file(self._blocks / path.name, content)
        elif self.held.stamps.get(name) == stamp:
            return
        elif _TAPES.fullmatch(name):
            self._tapes[path.parent][name] = parse_document(content, path, Tapes, 1), stamp
        elif found := _PAGE.fullmatch(name):
            self._arriving[page := found["page"]][name] = content, stamp
            if name.endswith(_LAST_OF_A_PAGE):
                self._land_page(found["album"], page, self._arriving.pop(page))
        else:
            if not (_is_in_an_album(name) and (path.exists() or name in self._stamps)):
                write_file(path, content)
            self._note({name: stamp})

    def _land_page(self, album: str, page: str, files: dict[str, tuple[bytes, str]]) -> None:
        """A page is known by its pictures, since neither its stamps nor its name can be trusted.

        A new card changes the stamps, a new grade moves a specimen, and a box that is restored
        from a backup uses its numbers again.
        """
        root, notes, place = self._folder.root, self._stamps, PurePosixPath(page)
        pictures = digest(b"".join(content for content, _ in files.values()))
        by_pictures, by_name = f"{album} {pictures}", f"{album} {place.stem}"
        if earlier := notes.get(by_pictures):
            place = place.with_name(PurePosixPath(earlier).name)
            if (root / earlier).exists() and not (root / place).exists():
                shutil.move(root / earlier, root / place)
        else:
            is_taken = by_name in notes or any(self._differs(one, files[one][0]) for one in files)
            place = place.with_stem(f"{place.stem}-{pictures[:6]}") if is_taken else place
            for name, (content, _) in files.items():
                path = root / place / PurePosixPath(name).relative_to(page)
                if not path.exists() and (is_taken or name not in notes):
                    write_file(path, content)
                    self.new_pages.update([Path(album).name] * name.endswith(_LAST_OF_A_PAGE))
        stamps = {name: stamp for name, (_, stamp) in files.items()}
        self._note(stamps | dict.fromkeys([by_pictures, by_name], str(place)))

    def _differs(self, name: str, content: bytes) -> bool:
        """From a file of that name whose pictures are not noted. A stamp begins with a size."""
        if stamp := self._stamps.get(name):
            return not stamp.startswith(f"{len(content)} ")
        return (path := self._folder.root / name).exists() and path.read_bytes() != content

    def _enter_tapes(self) -> None:
        """Values are entered once, so that a correction in the sheet stands."""
        for album, arrived in self._tapes.items():
            tapes, notes = {}, dict[str, str]()
            for name, (taped, stamp) in arrived.items():
                named = PurePosixPath(name)
                page = PurePosixPath(self._stamps.get(f"{named.parent} {named.stem}", named))
                photo = self._folder.root / page.with_suffix(".jpg")
                key, values = f"{page.with_suffix('.json')} values", json.dumps(taped.tapes_mm)
                if photo.exists() and self._stamps.get(key) != values:
                    tapes[photo] = taped.tapes_mm
                notes |= {name: stamp, key: values}
            if tapes:
                _add_to_sheet(album, tapes)
            self._note(notes)

    def _finish(self, contents: Contents) -> None:
        for name in self._stamps.keys() - set(contents.in_service):
            if not _is_in_an_album(name):
                remove_file(self._folder.root / name)
        if contents.blocks:
            self._join_records(contents.blocks)

    def _join_records(self, names: list[str]) -> None:
        records, joined = self._folder.records, self._blocks / "joined.db"
        self._blocks.mkdir(parents=True, exist_ok=True)
        with joined.open("wb") as file:
            for name in names:
                with (records if name in self._places else self._blocks / name).open("rb") as held:
                    held.seek(self._places.get(name, 0))
                    found, block = next(blocks_of(held), ("", b""))
                if found != name:
                    shutil.rmtree(self._blocks, ignore_errors=True)
                    raise HemlightError(f"{records} changed during the pull: run it again")
                file.write(block)
        if records.exists() and (last := _lost_from(joined, records)):
            aside = records.with_stem(f"records-to-{last}")
            if not aside.exists():  # or that is an earlier copy, which has lost less
                records.replace(aside)
        joined.replace(records)
        shutil.rmtree(self._blocks)

    def _note(self, stamps: dict[str, str]) -> None:
        self._stamps |= stamps
        with self._index.open("a", encoding="ascii") as index:
            index.write("\n" + json.dumps(stamps))


def _add_to_sheet(album: Path, tapes: dict[Path, dict[str, float]]) -> None:
    path, names = TapeFile.place_in(album), PhotoNames(album)
    measures = {measure for one in tapes.values() for measure in one}
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            raise HemlightError(f"{path} is a workbook, and only tape.csv can be added to")
        if path.exists():
            read_tape_sheet(path, names, measures)
        TapeFile(path, names, measures).rewritten(tapes, "mm").do()
    except HemlightError as error:
        raise HemlightError(f"new tape values must wait for the next pull: {error}") from error


def _is_in_an_album(name: str) -> bool:
    return name.startswith("teaching/")


def _content(parcel: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    is_sound = member.isfile() and member.size <= MAX_MEGABYTES * 1e6
    if not (
        is_sound and _SAFE_PATH.fullmatch(member.name) and (file := parcel.extractfile(member))
    ):
        raise HemlightError(f"the box sent {member.name[:80]!r}, which no box should")
    return file.read()


def _lost_from(new: Path, old: Path) -> str | None:
    """The old copy's last inspection, if the box has since salvaged its records, or lost them."""
    with (
        contextlib.suppress(HemlightError),
        contextlib.closing(Records(old, read_only=True)) as was,
    ):
        for last in was.latest(1):
            with (
                contextlib.suppress(HemlightError),
                contextlib.closing(Records(new, read_only=True)) as now,
            ):
                is_the_same_file = now.recall("salvaged") == was.recall("salvaged")
                if is_the_same_file and now.inspection(last.number).at == last.at:
                    return None
            return f"{last.number}-{last.at[:10]}"
    return None

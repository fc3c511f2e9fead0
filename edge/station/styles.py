"""The styles that a box knows, a JSON file for each."""

import hashlib
import re
from pathlib import Path

from hemlight.errors import HemlightError
from hemlight.spec.sheets import plain
from hemlight.spec.style import FORMAT, Style
from hemlight.station.documents import read_document, write_document


class Styles:
    """A damaged file is listed in `unreadable`, and stops no other style."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.by_name: dict[str, Style] = {}
        self.unreadable: list[str] = []
        self._stamps: dict[Path, int] = {}
        self.refresh()

    def refresh(self) -> None:
        """Take up what another process has written."""
        stamps = {path: path.stat().st_mtime_ns for path in self._folder.glob("[!.]*.json")}
        if stamps == self._stamps:
            return
        self._stamps, self.by_name, self.unreadable = stamps, {}, []
        for path in sorted(stamps):
            try:
                style = read_document(path, Style, FORMAT)
                if path != self._path(style.name):
                    raise HemlightError(f"{path} should be named {self._path(style.name).name}")
                self.by_name[style.name] = style
            except HemlightError as error:
                self.unreadable.append(str(error))

    def named(self, name: str) -> Style:
        if name not in self.by_name:
            raise HemlightError(f"there is no style {name}")
        return self.by_name[name]

    def with_barcode(self, barcode: str) -> tuple[Style, str] | None:
        """The style and the size, unless none has that barcode or several claim it."""
        code = plain(barcode)
        found = [(one, one.barcodes[code]) for one in self.by_name.values() if code in one.barcodes]
        return found[0] if len(found) == 1 else None

    def save(self, style: Style) -> None:
        for other in self.by_name.values():
            if other.name != style.name and (shared := other.barcodes.keys() & style.barcodes):
                raise HemlightError(f"barcode {min(shared)} already belongs to {other.name}")
        write_document(self._path(style.name), style)
        self._stamps = {}
        self.refresh()

    def _path(self, name: str) -> Path:
        readable = "-".join(re.findall("[a-z0-9]+", name.lower()))[:40]
        return self._folder / f"{readable}_{digest(name.encode())}.json"


def digest(content: bytes) -> str:
    """A short name that only this content has."""
    return hashlib.sha256(content).hexdigest()[:12]

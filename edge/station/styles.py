"""The styles that a box knows, a JSON file for each."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hemlight.errors import HemlightError
from hemlight.model.bundle import Sections, read_sections, write_bundle
from hemlight.spec.sheets import plain
from hemlight.spec.style import FORMAT, Style
from hemlight.station.documents import as_document, parse_document, read_document, write_document
from hemlight.station.names import digest, slug

if TYPE_CHECKING:  # a workstation reads styles, and has no pins
    from hemlight.station.state import Choice

SECTION = "styles"
"""Of a bundle."""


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
                if path.name != file_name(style.name):
                    raise HemlightError(f"{path} should be named {file_name(style.name)}")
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

    def renewed(self, choice: "Choice | None") -> "Choice | None":
        """The same style and size as they now stand, if they still do."""
        style = choice and self.by_name.get(choice.style.name)
        if choice and style and choice.size in style.chart.sizes:
            return dataclasses.replace(choice, style=style)
        return None

    def save(self, style: Style) -> None:
        check_barcodes(style, self.by_name.values())
        write_document(self._folder / file_name(style.name), style)
        self.reread()

    def reread(self) -> None:
        """Even files whose dates have not moved."""
        self._stamps, self.by_name, self.unreadable = {}, {}, []
        self.refresh()

    def merged(self, brought: Iterable[Style]) -> list[Style]:
        """A bundle's styles as this box would have them.

        A release comes only from the box's own trial, and barcodes that were scanned here stay.
        """
        styles = {style.name: style for style in brought}
        claimed = {code for style in styles.values() for code in style.barcodes}
        for name, style in styles.items():
            own = self.by_name.get(name)
            kept = own if own and own.type == style.type else None
            scanned = {
                code: size
                for code, size in (kept.barcodes if kept else {}).items()
                if size in style.chart.sizes and code not in claimed
            }
            release = kept.release if kept else None
            styles[name] = replace(style, barcodes=style.barcodes | scanned, release=release)
        for style in styles.values():
            check_barcodes(style, (self.by_name | styles).values())
        return list(styles.values())


class BundledStyles:
    """The styles of a bundle, on their way to boxes. The file need not exist yet."""

    def __init__(self, bundle: Path) -> None:
        self._bundle = bundle
        self._sections = read_sections(bundle) if bundle.exists() else {}
        self.by_name = {style.name: style for style in styles_in(self._sections)}

    def save(self, style: Style) -> None:
        check_barcodes(style, self.by_name.values())
        self.by_name[style.name] = style
        members = {file_name(name): as_document(one) for name, one in self.by_name.items()}
        write_bundle(self._bundle, self._sections | {SECTION: members})


def styles_in(sections: Sections) -> list[Style]:
    return [
        parse_document(content, Path(SECTION, name), Style, FORMAT)
        for name, content in sections.get(SECTION, {}).items()
    ]


def check_barcodes(style: Style, others: Iterable[Style]) -> None:
    for other in others:
        if other.name != style.name and (shared := other.barcodes.keys() & style.barcodes):
            raise HemlightError(f"barcode {min(shared)} already belongs to {other.name}")


def file_name(style: str) -> str:
    return f"{slug(style)}_{digest(style.encode())}.json"

"""Finding a data set's photos from their names as people type them."""

from collections import defaultdict
from pathlib import Path, PureWindowsPath

from hemlight.errors import HemlightError
from hemlight.spec.sheets import plain

MOST_PHOTOS = 20_000
_SUFFIXES = {".bmp", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_EMPTY_TABLE = "empty_table"


class PhotoNames:
    """Letter case, the extension and, as a spreadsheet drops them, leading zeros may be lost."""

    def __init__(self, folder: Path) -> None:
        paths = sorted(
            path
            for path in folder.rglob("*")
            if path.suffix.lower() in _SUFFIXES and not path.name.startswith(".")
        )
        if len(paths) > MOST_PHOTOS:
            raise HemlightError(f"{folder} holds more than the limit of {MOST_PHOTOS} photos")
        self.empty_table = next((path for path in paths if path.stem.lower() == _EMPTY_TABLE), None)
        self.photos = [path for path in paths if path != self.empty_table]
        self._by_spelling: dict[tuple[int, str], list[Path]] = defaultdict(list)
        for path in self.photos:
            for spelling in _spellings(str(path.relative_to(folder))):
                self._by_spelling[spelling].append(path)

    def find(self, typed: str) -> Path:
        for spelling in _spellings(typed):
            if len(found := self._by_spelling.get(spelling, [])) > 1:
                raise HemlightError(f"{typed} could be {found[0]} or {found[1]}")
            if found:
                return found[0]
        raise HemlightError(f"there is no photo named {typed}")


def _spellings(name: str) -> list[tuple[int, str]]:
    """From the most exact to the least."""
    path = PureWindowsPath(plain(name).casefold())  # which knows both kinds of slash
    stem = path.stem if path.suffix in _SUFFIXES else path.name
    return list(enumerate([name, path.as_posix(), path.name, stem, stem.lstrip("0") or stem[:1]]))

"""Pictures kept for teaching. Each album is a data set, all taken with one calibration and mat."""

import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

import cv2
import msgspec
import numpy as np

from hemlight.arrays import Image
from hemlight.calibration.camera import Calibration, write_calibration
from hemlight.errors import HemlightError
from hemlight.files import read_file, write_file
from hemlight.photos import read_photo
from hemlight.specimens import UNGRADED
from hemlight.station.documents import as_document, read_document, write_document
from hemlight.station.inspector import Lit
from hemlight.station.names import digest, slug
from hemlight.station.pictures import SPARE_MB
from hemlight.station.view import View

LIGHT_FILE, FLAT_FIELD_FILE = "light.json", "flat-field.json"

_COVER = ".album.json"
_SAME_MAT_LEVELS = 15
# Edges are found to a fraction of a pixel, in colour.
_FINE_JPEG = (
    cv2.IMWRITE_JPEG_QUALITY, 95,
    cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444,
)  # fmt: skip


class Cover(msgspec.Struct, frozen=True):
    name: str
    taped: bool
    """Whether the line fills it by itself, with garments of the type `name`."""
    setting: str
    """A digest of the calibration, and of the flat field if it holds specimens."""
    mat: list[float] = []
    format: int = 1


class Tapes(msgspec.Struct, frozen=True):
    """Beside a photo."""

    tapes_mm: dict[str, float]
    format: int = 1


class Lighting(msgspec.Struct, frozen=True):
    """What `hemlight train` would otherwise have to be told about specimens."""

    mm_per_px: float
    light_elevation: float
    format: int = 1


class Albums:
    """For one thread at a time. Taped garments give way to newer ones; the rest stay."""

    def __init__(self, folder: Path, cap_mb: float) -> None:
        self._folder, self._cap = folder, cap_mb * 1e6

    def covers(self) -> dict[str, Cover]:
        """By the name of each album's folder."""
        covers = {}
        for path in sorted(self._folder.glob(f"*/{_COVER}")):
            try:
                covers[path.parent.name] = read_document(path, Cover)
            except HemlightError:  # its pictures can still be pulled, and deleted
                covers[path.parent.name] = Cover(path.parent.name, taped=False, setting="")
        return covers

    def pages(self, album: str) -> dict[int, Path]:
        """Its photos or specimens, by their numbers."""
        home = self._folder / album
        paths = [*home.glob("[0-9]*.jpg"), *home.glob("*/[!.]*-[0-9]*/")]
        return {int(path.stem.rpartition("-")[2]): path for path in paths}

    def size(self, album: str = "") -> int:
        return sum(path.stat().st_size for path in (self._folder / album).rglob("*.*"))

    def delete(self, album: str) -> None:
        if album not in self.covers():
            raise HemlightError(f"there is no album {album}")
        shutil.rmtree(self._folder / album)

    def add_photo(
        self,
        name: str,
        picture: Image,
        view: View,
        calibration: Calibration,
        taped: tuple[int, dict[str, float]] | None = None,
    ) -> int:
        """`taped` is an inspection's number and its tape values. Returns the photo's number."""
        empty = read_photo(view.empty_path)
        mat = np.median(empty[::16, ::16], axis=(0, 1)).tolist()
        setting = f"{view.name} {calibration.edge_height_mm} {calibration.edge_height_error_mm}"
        photo = _jpeg(picture)
        self._make_room(len(photo))
        home = self._home(cover := Cover(name, bool(taped), digest(setting.encode()), mat))
        if not (last := home / "empty_table.jpg").exists():
            write_document(home / _COVER, cover)
            write_calibration(home / "calibration.json", calibration)
            if taped:
                write_file(home / "type.toml", b"name = " + as_document(name))
            write_file(last, _jpeg(empty))
        number = taped[0] if taped else self._next_in(home)
        if (path := home / f"{number:03}.jpg").exists():  # taped again, or older records are back
            _remove(path)
        write_file(path, photo)
        if taped:
            write_document(path.with_suffix(".json"), Tapes(taped[1]))
        return number

    def add_specimen(
        self, name: str, lit: Lit, cloth: Image, view: View, graded: tuple[int, float] | None = None
    ) -> int:
        """`graded` is an inspection's number and the grade that it was given by eye."""
        files = {_light_name(angle): _png(picture) for angle, picture in lit.items()}
        files["mask.png"] = _png(cloth * np.uint8(255))
        self._make_room(sum(map(len, files.values())))
        field = read_file(view.flat_field_path, 64)
        setting = digest(f"{view.name} {view.optics.elevation}".encode() + field)
        home = self._home(cover := Cover(name, bool(graded), setting))
        if not (last := home / LIGHT_FILE).exists():
            write_document(home / _COVER, cover)
            write_file(home / FLAT_FIELD_FILE, field)
            write_document(last, Lighting(view.mm_per_px, view.optics.elevation))
        number = graded[0] if graded else self._next_in(home)
        if earlier := self.pages(home.name).get(number):
            _remove(earlier)
        # Training tells specimens apart by name, so two albums must not share one.
        specimen = f"{home.name.rpartition('-')[2]}-{number:03}"
        _write_folder(home / (f"SA-{graded[1]:g}" if graded else UNGRADED) / specimen, files)
        return number

    def _home(self, wanted: Cover) -> Path:
        for album, cover in self.covers().items():
            is_like = msgspec.structs.replace(cover, mat=wanted.mat) == wanted
            if is_like and np.allclose(cover.mat, wanted.mat, 0, _SAME_MAT_LEVELS):
                return self._folder / album
        # Never the name of one that was deleted, which a workstation may hold.
        words = [slug(wanted.name) or "album", "taped" * wanted.taped, "cloth" * (not wanted.mat)]
        return self._folder / "-".join(filter(None, [*words, secrets.token_hex(3)]))

    def _next_in(self, home: Path) -> int:
        return max(self.pages(home.name), default=0) + 1

    def _make_room(self, needed: int) -> None:
        def is_short() -> bool:
            spare = shutil.disk_usage(self._folder.parent).free - SPARE_MB * 1e6
            return needed > min(self._cap - self.size(), spare)

        while is_short():
            taped = (album for album, cover in self.covers().items() if cover.taped)
            if not (pages := [page for album in taped for page in self.pages(album).items()]):
                raise HemlightError("there is no room: pull the albums, then delete some")
            _remove(min(pages)[1])


def _remove(page: Path) -> None:
    if page.is_dir():
        shutil.rmtree(page)
    else:
        page.with_suffix(".json").unlink(missing_ok=True)
        page.unlink()


def _write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Whole or not at all."""
    draft = folder.with_name(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files.items():
        write_file(draft / name, content)
    draft.rename(folder)


def _light_name(angle: float | None) -> str:
    return "lights_off.png" if angle is None else f"light_{angle:03g}.png"


def _jpeg(picture: Image) -> bytes:
    return cv2.imencode(".jpg", picture, _FINE_JPEG)[1].tobytes()


def _png(picture: Image) -> bytes:
    return cv2.imencode(".png", picture)[1].tobytes()

"""The bundle: one ZIP file of JSON and ONNX members. The starter is the same tree, unzipped."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from hemlight.errors import HemlightError
from hemlight.files import read_file, write_file

FORMAT = 1
MAX_MEGABYTES = 64
STARTER = Path(__file__).parent / "starter"


class _Manifest(msgspec.Struct):
    format: int


def read_section(bundle: Path | None, section: str) -> dict[str, bytes]:
    """Return the members of one section, such as `garment`, by their names within it.

    With no bundle, they are the starter's.
    """
    if bundle is None:
        return {path.name: path.read_bytes() for path in sorted((STARTER / section).iterdir())}
    if not (members := read_sections(bundle).get(section)):
        raise HemlightError(f"{bundle} holds no {section} model")
    return members


def read_sections(bundle: Path) -> dict[str, dict[str, bytes]]:
    """Return all that a bundle holds, as `write_bundle` takes it."""
    sections: dict[str, dict[str, bytes]] = {}
    for path, content in _unzip(bundle).items():
        section, _, name = path.partition("/")
        if name:
            sections.setdefault(section, {})[name] = content
    return sections


def write_bundle(path: Path, sections: Mapping[str, Mapping[str, bytes]]) -> None:
    """Write sections, each a mapping from member name to content, as one bundle."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal weights give equal files.
        archive.writestr(zipfile.ZipInfo("manifest.json"), msgspec.json.encode(_Manifest(FORMAT)))
        for section, members in sections.items():
            for name, content in members.items():
                entry = zipfile.ZipInfo(f"{section}/{name}")
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    write_file(path, buffer.getvalue())


def write_starter(section: str, members: Mapping[str, bytes]) -> None:
    """Replace one section of the starter weights in the package."""
    for name, content in members.items():
        write_file(STARTER / section / name, content)
    for path in (STARTER / section).iterdir():
        if path.name not in members:
            path.unlink()


def _unzip(bundle: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(read_file(bundle, MAX_MEGABYTES))) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if sum(entry.file_size for entry in entries) > MAX_MEGABYTES * 1_000_000:
                raise HemlightError(f"{bundle} unpacks to more than {MAX_MEGABYTES} MB")
            manifest = msgspec.json.decode(archive.read("manifest.json"), type=_Manifest)
            if manifest.format != FORMAT:
                raise HemlightError(
                    f"{bundle} has bundle format {manifest.format}, "
                    f"and this Hemlight reads format {FORMAT}"
                )
            return {entry.filename: archive.read(entry) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, msgspec.DecodeError) as error:
        raise HemlightError(f"{bundle} is not a whole Hemlight bundle: {error}") from error

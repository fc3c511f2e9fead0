"""The bundle: one ZIP file of JSON and ONNX members. The starter is the same tree, unzipped."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Literal

import msgspec

from hemlight.errors import HemlightError
from hemlight.files import read_file, write_file

FORMAT = 1
MAX_MEGABYTES = 64
MAX_MEMBERS = 5000
STARTER = Path(__file__).parent / "starter"

_MANIFEST = "manifest.json"
_LISTED = b"PK\1\2"
"""What each entry of a ZIP file's directory starts with."""
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError)

Sections = dict[str, dict[str, bytes]]
"""By section, such as `garment`, and then by the member's name within it."""

Refusal = Literal[
    "altered", "cut_short", "damaged", "failed_samples", "incompatible", "older", "oversized",
    "unsafe_path", "unsigned", "untrusted",
]  # fmt: skip


class RefusedError(HemlightError):
    """A bundle that must not be used. `refusal` names why, for programs."""

    def __init__(self, refusal: Refusal, detail: str) -> None:
        super().__init__(detail)
        self.refusal: Refusal = refusal


class _Manifest(msgspec.Struct):
    format: int


def read_section(bundle: Path | None, section: str) -> dict[str, bytes]:
    """Return the members of one section of a bundle or, with no bundle, of the starter."""
    if bundle is None:
        return {path.name: path.read_bytes() for path in sorted((STARTER / section).iterdir())}
    if not (members := read_sections(bundle).get(section)):
        raise HemlightError(f"{bundle} holds no {section} model")
    return members


def read_sections(bundle: Path) -> Sections:
    return unpack(read_file(bundle, MAX_MEGABYTES), str(bundle))


def write_bundle(path: Path, sections: Mapping[str, Mapping[str, bytes]]) -> None:
    write_file(path, pack(sections))


def write_starter(section: str, members: Mapping[str, bytes]) -> None:
    """Replace one section of the starter weights in the package."""
    for name, content in members.items():
        write_file(STARTER / section / name, content)
    for path in (STARTER / section).iterdir():
        if path.name not in members:
            path.unlink()


def pack(sections: Mapping[str, Mapping[str, bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal weights give equal files.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), msgspec.json.encode(_Manifest(FORMAT)))
        for section, members in sections.items():
            for name, content in members.items():
                entry = zipfile.ZipInfo(f"{section}/{name}")
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
        _check_entries(archive.infolist(), "the bundle")  # or it could never be read again
    return buffer.getvalue()


def unpack(content: bytes, name: str) -> Sections:
    """`name` is what errors call the bundle. Its limits are checked before anything is inflated."""
    _check_count(content.count(_LISTED), name)  # before zipfile makes an object of each
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check_entries(archive.infolist(), name)
            members = {one.filename: _inflated(archive, one) for one in archive.infolist()}
        found = msgspec.json.decode(members.get(_MANIFEST, b"{}"), type=_Manifest).format
    except (*_DAMAGE, msgspec.DecodeError) as error:
        raise RefusedError("damaged", f"{name} is not a whole Hemlight bundle: {error}") from error
    if found != FORMAT:
        raise RefusedError(
            "incompatible",
            f"{name} has bundle format {found}, and this Hemlight reads format {FORMAT}",
        )
    sections: Sections = {}
    for path, member in members.items():
        section, _, within = path.partition("/")
        if within and not within.endswith("/"):
            sections.setdefault(section, {})[within] = member
    return sections


def climbs_out(path: str) -> bool:
    """Whether a path could lead out of the folder that it is joined to, on any system."""
    parsed = PureWindowsPath(path)  # which knows both kinds of slash
    return bool(parsed.anchor) or ".." in parsed.parts


def _check_count(count: int, name: str) -> None:
    if count > MAX_MEMBERS:
        raise RefusedError("oversized", f"{name} has more than the limit of {MAX_MEMBERS} members")


def _check_entries(entries: list[zipfile.ZipInfo], name: str) -> None:
    _check_count(len(entries), name)
    if sum(entry.file_size for entry in entries) > MAX_MEGABYTES * 1_000_000:
        raise RefusedError("oversized", f"{name} unpacks to more than {MAX_MEGABYTES} MB")
    for told_by in ({one.filename for one in entries}, {one.header_offset for one in entries}):
        if len(told_by) < len(entries):
            raise RefusedError("damaged", f"{name} has two members of one name, or in one place")
    for entry in entries:
        if climbs_out(entry.filename):
            raise RefusedError(
                "unsafe_path", f"{name} has a path that climbs out: {entry.filename[:80]!r}"
            )
        # zipfile cannot bound what the other methods inflate to.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise RefusedError(
                "incompatible", f"{name} is compressed by another method than Deflate"
            )


def _inflated(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Without a count, zipfile would inflate a gigabyte before it saw that a size was false."""
    with archive.open(entry) as member:
        content = member.read(entry.file_size + 1)
    if len(content) != entry.file_size:
        raise zipfile.BadZipFile(f"{entry.filename[:80]!r} is not of its stated size")
    return content

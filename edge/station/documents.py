"""Files with a format number, which people may have edited."""

import json
import re
import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from hemlight.errors import HemlightError
from hemlight.files import check_format, read_file, write_file
from hemlight.spec.sheets import as_text

MAX_MEGABYTES = 2

Document = TypeVar("Document")


def read_document(path: Path, kind: type[Document], version: int = 1) -> Document:
    return parse_document(read_file(path, MAX_MEGABYTES), path, kind, version)


def parse_document(content: bytes, path: Path, kind: type[Document], version: int) -> Document:
    """Parse JSON, or else TOML. A mistake raises an error that names its line or its key."""
    parse = json.loads if path.suffix.lower() == ".json" else _parse_toml
    try:
        fields = parse(as_text(content))
        check_format(fields, version)
        return msgspec.convert(fields, kind, strict=False)
    except (ValueError, RecursionError, HemlightError) as error:
        raise HemlightError(f"{path}: {str(error).replace('`$.', '`')}") from error


def _parse_toml(text: str) -> object:
    """Text that was pasted from a page may have spaces and line ends that TOML forbids."""
    return tomllib.loads(re.sub("\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " "))


def write_document(path: Path, document: object) -> None:
    write_file(path, as_document(document))


def as_document(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document)) + b"\n"

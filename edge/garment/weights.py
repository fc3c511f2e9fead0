"""Learned arrays, and their compact form in JSON."""

from typing import Any, TypeVar

import msgspec
import numpy as np

from hemlight.arrays import Floats

Record = TypeVar("Record")


class _Packed(msgspec.Struct):
    shape: tuple[int, ...]
    float16: bytes
    """Little-endian and row-major; base64 in the file."""


def as_stored(array: Floats) -> Floats:
    """Round weights as saving will, so that what is evaluated is what ships."""
    return np.ascontiguousarray(array, np.float16).astype(np.float32)


def to_json(record: object) -> bytes:
    return msgspec.json.encode(record, enc_hook=_pack)


def from_json(content: bytes, kind: type[Record]) -> Record:
    return msgspec.json.decode(content, type=kind, dec_hook=_unpack)


def _pack(array: Floats) -> _Packed:
    return _Packed(array.shape, array.astype("<f2").tobytes())


def _unpack(_kind: type, stored: Any) -> Floats:
    packed = msgspec.convert(stored, _Packed)
    array = np.frombuffer(packed.float16, "<f2").reshape(packed.shape).astype(np.float32)
    if not np.isfinite(array).all():
        raise ValueError("a weight is not a finite number")
    return array

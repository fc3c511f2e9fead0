"""Learned arrays, and their compact form in JSON."""

from typing import Any, TypeVar

import msgspec
import numpy as np

from hemlight.arrays import Floats

Record = TypeVar("Record")
_CACHE_LINE = 64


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
    halves = np.frombuffer(packed.float16, "<f2").reshape(packed.shape)
    # A vector that lies across two cache lines takes twice as long to load.
    room = np.empty(halves.size + _CACHE_LINE // 4, np.float32)
    array = room[-room.ctypes.data % _CACHE_LINE // 4 :][: halves.size].reshape(halves.shape)
    array[...] = halves
    if not np.isfinite(array).all():
        raise ValueError("a weight is not a finite number")
    return array

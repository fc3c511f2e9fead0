"""A garment data set: a folder of photos, a type, their landmarks and their tape values."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from hemlight.arrays import Points
from hemlight.errors import HemlightError
from hemlight.files import check_format, read_file, write_file
from hemlight.garment.types import GarmentType
from hemlight.photos import MAX_MEGABYTES as MAX_PHOTO_MEGABYTES
from hemlight.spec.sheets import as_text
from hemlight.station.names import digest as digest_of
from hemlight.training.garment.photo_names import PhotoNames
from hemlight.training.garment.tape_sheet import find_tape_sheet, read_tape_sheet

FORMAT = 1
TYPE_FILE, LANDMARKS_FILE, CALIBRATION_FILE = "type.toml", "landmarks.jsonl", "calibration.json"
_MAX_MEGABYTES = 20


@dataclass(frozen=True)
class DataSet:
    folder: Path
    type: GarmentType
    photos: list[Path]
    """All that are in the folder, with or without labels."""
    empty_table: Path | None
    landmarks: dict[Path, Points]
    tapes: dict[Path, dict[str, float]]
    """In millimetres."""


class _Labels(msgspec.Struct):
    photo: str
    landmarks: dict[str, tuple[float, float]]


def read_data_set(folder: Path, known: Mapping[str, GarmentType]) -> DataSet:
    """A type that is `known` needs only its name, and keeps whatever its file leaves out."""
    garment_type = read_type(folder / TYPE_FILE, known)
    names, sheet = PhotoNames(folder), find_tape_sheet(folder)
    return DataSet(
        folder=folder,
        type=garment_type,
        photos=names.photos,
        empty_table=names.empty_table,
        landmarks=_read_landmarks(folder / LANDMARKS_FILE, garment_type, names),
        tapes=read_tape_sheet(sheet, names, garment_type.measures) if sheet else {},
    )


def digest(photo: Path) -> str:
    return digest_of(read_file(photo, MAX_PHOTO_MEGABYTES))


def read_type(path: Path, known: Mapping[str, GarmentType]) -> GarmentType:
    content = read_file(path, _MAX_MEGABYTES)
    try:
        fields = msgspec.toml.decode(as_text(content), type=dict)
        check_format({"format": fields.pop("format", FORMAT)}, FORMAT)
        own = known.get(str(fields.get("name")))
        if not own and "name" in fields and "landmarks" not in fields:
            raise HemlightError(
                f"the model has no type {fields['name']}: "
                "give the bundle that has it with --model, or list its landmarks"
            )
        if own and fields.get("landmarks", list(own.landmarks)) == list(own.landmarks):
            inherited = msgspec.to_builtins(own)
            if isinstance(measures := fields.get("measures", {}), dict):
                fields["measures"] = inherited["measures"] | measures
            fields = inherited | fields
        return msgspec.convert(fields, GarmentType)
    except (HemlightError, msgspec.DecodeError) as error:
        raise HemlightError(f"{path}: {error}") from error


def write_landmarks(folder: Path, garment_type: GarmentType, labels: Mapping[Path, Points]) -> None:
    rows = (
        {
            "photo": photo.relative_to(folder).as_posix(),
            "landmarks": dict(zip(garment_type.landmarks, points.round(2).tolist(), strict=True)),
        }
        for photo, points in labels.items()
    )
    write_file(folder / LANDMARKS_FILE, "".join(f"{json.dumps(row)}\n" for row in rows).encode())


def _read_landmarks(path: Path, garment_type: GarmentType, names: PhotoNames) -> dict[Path, Points]:
    found: dict[Path, Points] = {}
    lines = as_text(read_file(path, _MAX_MEGABYTES)).splitlines() if path.exists() else []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            labels = msgspec.json.decode(line, type=_Labels, strict=False)
            photo = names.find(labels.photo)
            if odd := labels.landmarks.keys() ^ set(garment_type.landmarks):
                problem = "is not in the type" if min(odd) in labels.landmarks else "is missing"
                raise HemlightError(f"the landmark {min(odd)} {problem}")
            points = np.array([labels.landmarks[name] for name in garment_type.landmarks])
            if not np.isfinite(points).all():
                raise HemlightError("a landmark is not at a finite place")
            if not np.array_equal(found.setdefault(photo, points), points):
                raise HemlightError(f"{photo.name} has other landmarks on an earlier line")
        except (HemlightError, msgspec.DecodeError) as error:
            raise HemlightError(f"{path}, line {number}: {error}") from error
    return found

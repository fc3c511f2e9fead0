"""The public outlines and weaves that the starter model learns from. See docs/accuracy.md."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hemlight.arrays import Image
from hemlight.garment.types import starter_types
from hemlight.photos import read_photo
from hemlight.training.garment.examples import Example

OUTLINE_FILES = {"jacket": "jackets.jsonl", "tshirt": "tshirts.jsonl", "shorts": "shorts.jsonl"}


def outline_records(data: Path, type_name: str) -> Iterator[dict[str, Any]]:
    with (data / "outlines" / OUTLINE_FILES[type_name]).open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def real_weaves(data: Path) -> list[Image]:
    paths = sorted((data / "cloth" / "weaves").rglob("*.png"))
    return [read_photo(path)[..., 1] for path in paths]


def real_outlines(data: Path, type_name: str) -> list[Example]:
    """Those with a scene were crumpled on purpose and seen obliquely; the jackets have none."""
    garment_type = starter_types()[type_name]
    return [
        Example.labelled(
            np.array(record["outline"]),
            garment_type,
            np.array([record["landmarks"][name] for name in garment_type.landmarks]),
            rough="scene" in record,
            group=record.get("scene", record["id"]),
        )
        for record in outline_records(data, type_name)
    ]

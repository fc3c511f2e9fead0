"""Known samples: pictures in a bundle, with what its models made of them on the workstation.

A box that gets other numbers from them would get other numbers from garments too.
"""

import math
from collections.abc import Mapping

import cv2
import msgspec
import numpy as np

from hemlight.arrays import Image, Points
from hemlight.garment.model import GarmentModel
from hemlight.garment.reading import measure
from hemlight.model.bundle import RefusedError
from hemlight.smoothness import SmoothnessModel, grade

FORMAT = 1
SECTION = "samples"
EXPECTED = "expected.json"
OUTLINE_MM_PER_PX, CLOTH_MM_PER_PX = 1.5, 1.0
LIGHTS = (0, 90, 180, 270)

_ALLOWED_MM, _ALLOWED_GRADES = 0.5, 0.05
_MARGIN_MM, _FINER = 150, 4

Readings = dict[str, float]
"""By what each is of, such as "apron length"."""


def outline_member(type_name: str) -> str:
    return f"outline-{type_name}.png"


def light_member(angle: float) -> str:
    return f"light-{angle:03g}.png"


def as_png(picture: Image) -> bytes:
    return cv2.imencode(".png", picture, [cv2.IMWRITE_PNG_COMPRESSION, 9])[1].tobytes()


def silhouette(outline_mm: Points) -> bytes:
    """A garment's shape alone, which is small and shows nothing of a buyer's design."""
    points = (outline_mm - outline_mm.min(axis=0) + _MARGIN_MM) / OUTLINE_MM_PER_PX
    width, height = (points.max(axis=0) + _MARGIN_MM / OUTLINE_MM_PER_PX).astype(int)
    fine = np.full((height * _FINER, width * _FINER), 200, np.uint8)
    cv2.fillPoly(fine, [np.round(points * _FINER).astype(np.int32)], (60,))
    return as_png(cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA))


def read_samples(
    samples: Mapping[str, bytes], garment: GarmentModel | None, smoothness: SmoothnessModel | None
) -> tuple[Readings, Readings]:
    """Each type's lengths in millimetres, and the cloth's score."""

    def picture(member: str) -> Image:
        return np.asarray(cv2.imdecode(np.frombuffer(samples[member], np.uint8), cv2.IMREAD_COLOR))

    lengths, scores = {}, {}
    for kind in garment.types if garment else ():
        found = measure(picture(outline_member(kind)), kind, OUTLINE_MM_PER_PX, model=garment)
        for name, one in found.measures.items():
            lengths[f"{kind} {name}"] = one.value_mm
            lengths[f"{kind} {name} doubt"] = one.high_mm - one.value_mm
    if smoothness:
        pictures: dict[float, Image] = {angle: picture(light_member(angle)) for angle in LIGHTS}
        if (score := grade(pictures, CLOTH_MM_PER_PX, model=smoothness).score) is not None:
            scores["smoothness"] = score
    return lengths, scores


def check_samples(
    samples: Mapping[str, bytes], garment: GarmentModel | None, smoothness: SmoothnessModel | None
) -> None:
    expected = msgspec.json.decode(samples[EXPECTED], type=tuple[Readings, Readings])
    found = read_samples(samples, garment, smoothness)
    for there, here, allowed in zip(expected, found, (_ALLOWED_MM, _ALLOWED_GRADES), strict=True):
        for name in there | here:
            wanted, got = there.get(name, math.nan), here.get(name, math.nan)
            if not abs(wanted - got) <= allowed:
                raise RefusedError(
                    "failed_samples",
                    f"its sample's {name} reads {got:.2f} here and {wanted:.2f} on the "
                    "workstation: give both the same version of Hemlight",
                )

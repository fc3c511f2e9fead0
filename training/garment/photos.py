"""Public photos of garments, model-labelled by a labeller that has seen only simulation.

They teach what real, sound garments of each type look like. See docs/accuracy.md.
"""

import functools
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from sklearn.cluster import AgglomerativeClustering

from hemlight.arrays import Floats, Image, Points
from hemlight.garment.landmarks import Layout, describe, locate
from hemlight.garment.model import GarmentModel
from hemlight.garment.recognition import recognise
from hemlight.garment.things import find_outlines
from hemlight.garment.types import twin
from hemlight.native.taping import chords, length_of
from hemlight.photos import read_photo
from hemlight.training.garment.examples import NO_FAULTS, Example, evenly
from hemlight.training.garment.suspects import fault_of

BACKGROUNDS = 14
_LEAST_FIT = 0.3
_MOST_LOPSIDED, _DEEPEST, _SHORTEST_PART = 0.17, 0.04, 0.04
"""As shares of the square root of the area."""


SEAMS = Path(__file__).with_name("seams.jsonl")
"""The necks and shoulders of some unsorted photos, model-labelled by eye from their seams."""


@dataclass(frozen=True)
class Photo:
    path: Path
    background: str

    @property
    def type_name(self) -> str:
        """A type, another kind of garment, or `unmeasurable`."""
        return self.path.parent.name

    @property
    def name(self) -> str:
        return f"{self.type_name}/{self.path.name}"

    @property
    def laid_flat(self) -> bool:
        return self.path.parent.parent.name == "laid-flat"


@functools.cache
def public_photos(data: Path) -> list[Photo]:
    """All the photos, with those on a like background grouped."""
    paths = sorted((data / "photos").rglob("*.jpg"))
    looks = [_look_of_background(read_photo(path)) for path in paths]
    groups = AgglomerativeClustering(BACKGROUNDS).fit_predict(looks)
    return [Photo(path, f"background {group}") for path, group in zip(paths, groups, strict=True)]


def read_marks(path: Path) -> dict[str, dict[str, list[float]]]:
    """Some of the landmarks of each photo, by its name."""
    rows = map(json.loads, path.read_text().splitlines())
    return {row["photo"]: row["landmarks"] for row in rows}


def photo_examples(photos: Sequence[Photo], teacher: GarmentModel) -> Iterator[Example]:
    seams = read_marks(SEAMS)
    for photo in photos:
        outline = next(iter(find_outlines(read_photo(photo.path))), None)
        if outline is None or fault_of(outline):
            continue
        if example := _example(photo, outline.points, teacher, seams.get(photo.name, {})):
            yield replace(example, group=photo.background)


def _example(
    photo: Photo, outline: Points, teacher: GarmentModel, seams: Mapping[str, Sequence[float]]
) -> Example | None:
    """A laid-flat photo is known to be sound. An unsorted one is used only if it looks so."""
    if photo.type_name not in teacher.types:
        return Example(evenly(outline), None)
    shape, own = describe(outline, teacher.shared.encoder), teacher.types[photo.type_name]
    layout = _upright(locate(shape, own))
    if layout is None or not _all_in_view(layout, shape.points):
        return Example(evenly(outline), own.type, faults=NO_FAULTS) if photo.laid_flat else None
    fit = recognise(shape, teacher, photo.type_name)[1]
    if not (photo.laid_flat or seams or (fit > _LEAST_FIT and _lopsided(layout) < _MOST_LOPSIDED)):
        return None
    landmarks = np.array([*map(seams.get, own.type.landmarks, layout.landmarks)])
    return replace(
        Example.labelled(outline, own.type, landmarks), faults=NO_FAULTS, marked=bool(seams)
    )


def _upright(layout: Layout) -> Layout | None:
    """The photos are upright, which shows up a garment that was read the wrong way round."""
    top, bottom = (layout.landmarks[layout.type.points[end]].mean(0) for end in layout.type.axis)
    across, down = bottom - top
    if len(layout.landmarks) == 4 and down < -abs(across):  # four corners can simply be turned
        return replace(layout, landmarks=np.roll(layout.landmarks, 2, axis=0))
    return layout if down > abs(across) else None


def _all_in_view(layout: Layout, outline: Points) -> bool:
    gaps = np.linalg.norm(layout.landmarks - np.roll(layout.landmarks, 1, axis=0), axis=1)
    depths = np.linalg.norm(layout.landmarks[:, None] - outline, axis=2).min(axis=1)
    unit = layout.root_area
    return bool(depths.max() < _DEEPEST * unit and gaps.min() > _SHORTEST_PART * unit)


def _lopsided(layout: Layout) -> float:
    """The most by which an edge is longer than its twin, which a swung sleeve does not change."""
    edges = map(chords, layout.parts)
    lengths = dict(zip(layout.type.parts, map(length_of, edges), strict=True))
    return max(lengths[name] - lengths[twin(name)] for name in lengths) / layout.root_area


def _look_of_background(image: Image) -> Floats:
    """The colour and the roughness of a photo's border."""
    small = cv2.cvtColor(
        cv2.resize(image, (200, 200), interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2Lab
    )
    border = np.pad(np.zeros((176, 176), bool), 12, constant_values=True)
    roughness = np.abs(cv2.Laplacian(small[..., 0], cv2.CV_32F))[border]
    colour = np.median(small[border], axis=0) * (0.3, 1, 1)
    return np.append(colour, 8 * np.log(np.quantile(roughness, (0.5, 0.95)) + 1))

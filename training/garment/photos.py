"""Public photos of garments, model-labelled by a labeller that has seen only simulation.

They teach what real, sound garments of each type look like. See docs/accuracy.md.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from sklearn.cluster import AgglomerativeClustering

from hemlight.arrays import Floats, Image
from hemlight.garment import faults
from hemlight.garment.landmarks import Layout, describe, locate
from hemlight.garment.measures import skew
from hemlight.garment.model import GarmentModel
from hemlight.garment.outline import find_outlines
from hemlight.photos import read_photo
from hemlight.training.garment.examples import POINTS, Example, evenly

BACKGROUNDS = 14
_MOST_SKEW = 0.13
_MOST_DOUBT = 0.06
"""Of any landmark, as a share of the square root of the area."""


@dataclass(frozen=True)
class Photo:
    path: Path
    background: str

    @property
    def type_name(self) -> str:
        return self.path.parent.name

    @property
    def laid_flat(self) -> bool:
        return self.path.parent.parent.name == "laid-flat"


def public_photos(data: Path) -> list[Photo]:
    """The laid-flat and the unsorted photos, with those on a like background grouped."""
    folders = (data / "photos" / kind for kind in ("laid-flat", "unsorted"))
    paths = [path for folder in folders for path in sorted(folder.glob("*/*.jpg"))]
    looks = [_look_of_background(read_photo(path)) for path in paths]
    groups = AgglomerativeClustering(BACKGROUNDS).fit_predict(looks)
    return [Photo(path, f"background {group}") for path, group in zip(paths, groups, strict=True)]


def photo_examples(photos: Sequence[Photo], teacher: GarmentModel) -> Iterator[Example]:
    for photo in photos:
        outline = next(iter(find_outlines(read_photo(photo.path))), None)
        if outline is None or faults.too_like_mat(outline) or outline.off_table:
            continue
        if photo.type_name not in teacher.types:
            yield Example(evenly(outline.points), None, group=photo.background)
            continue
        shape = describe(outline.points, teacher.shared.encoder)
        layout = _upright(locate(shape, teacher.types[photo.type_name]))
        if layout and _looks_sound(layout, lenience=1.6 if photo.laid_flat else 1):
            example = Example.labelled(
                outline.points, layout.type, layout.landmarks, group=photo.background
            )
            yield replace(example, faults=np.full(POINTS, faults.Fault.NONE, np.int8))


def _upright(layout: Layout) -> Layout | None:
    """The photos are upright, which shows up a garment that was read the wrong way round."""
    top, bottom = (layout.landmarks[layout.type.points[end]].mean(0) for end in layout.type.axis)
    across, down = bottom - top
    if len(layout.landmarks) == 4 and down < -abs(across):  # four corners can simply be turned
        return replace(layout, landmarks=np.roll(layout.landmarks, 2, axis=0))
    return layout if down > abs(across) else None


def _looks_sound(layout: Layout, lenience: float) -> bool:
    doubt = layout.errors.max() / layout.root_area
    return bool(skew(layout).max() < _MOST_SKEW * lenience and doubt < _MOST_DOUBT * lenience)


def _look_of_background(image: Image) -> Floats:
    """The colour and the roughness of a photo's border."""
    small = cv2.cvtColor(
        cv2.resize(image, (200, 200), interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2Lab
    )
    border = np.pad(np.zeros((176, 176), bool), 12, constant_values=True)
    roughness = np.abs(cv2.Laplacian(small[..., 0], cv2.CV_32F))[border]
    colour = np.median(small[border], axis=0) * (0.3, 1, 1)
    return np.append(colour, 8 * np.log(np.quantile(roughness, (0.5, 0.95)) + 1))

"""Models trained as the starter is, each without some of the scenes and photo backgrounds."""

import functools
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from hemlight.garment.model import SECTION, GarmentModel, read_model
from hemlight.model.bundle import write_bundle
from hemlight.training.garment.photos import public_photos
from hemlight.training.garment.real import real_outlines
from hemlight.training.garment.starter import gather_real, learn_labeller

FOLDS = 4
CACHE = Path("build/folds")
"""Delete this folder after any change to training."""

real_examples = functools.cache(gather_real)


@functools.cache
def fold_of_group(data: Path) -> dict[str, int]:
    scenes = [one.group for name in ("tshirt", "shorts") for one in real_outlines(data, name)]
    return _dealt(scenes) | _dealt(photo.background for photo in public_photos(data))


@functools.cache
def model_without(data: Path, fold: int) -> GarmentModel:
    path = CACHE / f"{fold}.hemlight"
    if not path.exists():
        held_out = {group for group, own in fold_of_group(data).items() if own == fold}
        model = learn_labeller(real_examples(data).without(held_out), np.random.default_rng(fold))
        write_bundle(path, {SECTION: model.members()})
    return read_model(path)


def model_blind_to(data: Path, group: str) -> GarmentModel:
    return model_without(data, fold_of_group(data)[group])


def _dealt(groups: Iterable[str]) -> dict[str, int]:
    """Deal whole groups to the folds, the largest first, so that the folds are about even."""
    sizes, folds = [0] * FOLDS, {}
    for group, size in Counter(groups).most_common():
        folds[group] = sizes.index(min(sizes))
        sizes[folds[group]] += size
    return folds

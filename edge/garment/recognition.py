"""Which type of garment an outline is."""

import math

import numpy as np

from hemlight.garment.faults import UNKNOWN_TYPE
from hemlight.garment.landmarks import Shape, as_seen_by
from hemlight.garment.model import GarmentModel, Shared
from hemlight.garment.segments import EVEN_SEGMENTS

_LEAST_TAUGHT, _LEAST_KNOWN, _LEAST_FIT = 0.5, 0.7, 0.3
_LEAST_AS_TOLD = 0.05
_EVENLY = np.full((1, EVEN_SEGMENTS), 1 / EVEN_SEGMENTS, np.float32)


def recognise(
    shape: Shape, model: GarmentModel, told: str | None, ruled_out: str | None = None
) -> tuple[str, float, list[str]]:
    """The type to read the shape as, the chance that it is one, and any reason to doubt it."""
    taught = {
        name: _chances(as_seen_by(shape, own), own.specialist)[name]
        for name, own in model.types.items()
        if own.specialist and told in (None, name) and name != ruled_out
    }
    # A site's own type comes first: the shared recogniser has never heard of it.
    if taught and taught[name := max(taught, key=taught.__getitem__)] >= _LEAST_TAUGHT:
        return name, taught[name], []
    chances = _chances(shape, model.shared, ruled_out)

    def with_alike(name: str) -> float:
        return chances[name] + sum(chances.get(other, 0) for other in model.types[name].type.alike)

    likeliest = max(chances, key=lambda name: (with_alike(name), chances[name]))
    name = told or likeliest
    fit = taught[name] if name in taught else with_alike(name)
    is_known = sum(chances.values()) >= _LEAST_KNOWN and (told or fit >= _LEAST_FIT)
    if not is_known or (name in taught and name == likeliest):
        return name, fit, [UNKNOWN_TYPE]
    if name in taught or fit < _LEAST_AS_TOLD:
        return name, fit, [f"garment looks like type {likeliest}, not {told}"]
    return name, fit, []


def _chances(shape: Shape, network: Shared, ruled_out: str | None = None) -> dict[str, float]:
    features = (shape.features + shape.mirrored.features) / 2 if shape.mirrored else shape.features
    scores = network.recogniser(_EVENLY @ features)[0].tolist()
    if ruled_out in network.type_names:
        scores[network.type_names.index(ruled_out)] -= 100
    top = max(scores)
    odds = [math.exp(score - top) for score in scores]
    return {name: own / sum(odds) for name, own in zip(network.type_names, odds, strict=False)}

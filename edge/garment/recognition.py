"""Which type of garment an outline is."""

from hemlight.garment.encoder import softmax
from hemlight.garment.faults import UNKNOWN_TYPE
from hemlight.garment.landmarks import Shape
from hemlight.garment.model import GarmentModel

_LEAST_KNOWN = 0.5
_LEAST_AS_TOLD = 0.05


def recognise(shape: Shape, model: GarmentModel, told: str | None) -> tuple[str, float, list[str]]:
    """The type to read the shape as, the chance that it is one, and any reason to doubt it."""
    shared = model.shared
    scores = shared.recogniser(shape.features.mean(axis=0))
    chances = dict(zip(shared.type_names, softmax(scores).tolist(), strict=False))

    def with_alike(name: str) -> float:
        return chances[name] + sum(chances.get(other, 0) for other in model.types[name].type.alike)

    likeliest = max(chances, key=lambda name: (with_alike(name), chances[name]))
    name = told or likeliest
    known = sum(chances.values()) >= _LEAST_KNOWN
    if told and known and with_alike(told) < _LEAST_AS_TOLD:
        return name, with_alike(name), [f"garment looks like type {likeliest}, not {told}"]
    return name, with_alike(name), [] if known else [UNKNOWN_TYPE]

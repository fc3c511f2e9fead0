"""Teaching the labeller a new type, from a few labelled outlines."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import msgspec
import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from hemlight.arrays import Floats
from hemlight.garment.encoder import Encoder
from hemlight.garment.landmarks import specialist_inputs
from hemlight.garment.model import TypeModel
from hemlight.training.garment.examples import NO_FAULTS, Example
from hemlight.training.garment.labeller import heads_as_model
from hemlight.training.garment.network import Picture, draw, new_network, train
from hemlight.training.garment.simulated import simulate_examples, spoiled

STEPS = 400
_DILATIONS, _FEATURES = (1, 4, 16), 64
_SOUND, _SPOILED, _OTHERS = 500, 200, 200


def other_things(shared: Encoder, seed: int) -> list[Picture]:
    """Pictures of what a new type is not."""
    rng = np.random.default_rng(seed)
    others = [Example(one.outline, None) for one in simulate_examples(_OTHERS, rng)]
    return _seen(others, _OTHERS, shared, rng)


def learn_type(
    examples: Sequence[Example], others: Sequence[Picture], shared: Encoder, seed: int
) -> TypeModel:
    """Learn the examples' landmarks, what a fold looks like on them, and what else is not one."""
    rng, garment_type = np.random.default_rng(seed), examples[0].type
    assert garment_type is not None
    in_view = np.zeros(len(garment_type.parts))
    sound = [replace(one, faults=NO_FAULTS, buried=in_view) for one in examples]
    folded = [spoiled(sound[index % len(sound)], rng) for index in range(_SPOILED)]
    own = _seen(sound, _SOUND, shared, rng)
    pictures = own + _seen(folded, _SPOILED, shared, rng) + _unlike(others, own)
    blank = new_network([garment_type], rng, own[0][1].views.shape[1], _DILATIONS, _FEATURES)
    endless = iter(lambda: pictures[rng.integers(len(pictures))], None)
    model = heads_as_model(train(blank, endless, STEPS, 5e-3))
    return msgspec.structs.replace(model.types[garment_type.name], specialist=model.shared)


def _seen(pool: Sequence[Example], count: int, shared: Encoder, rng: Generator) -> list[Picture]:
    """The shared encoder never changes, so it looks at each picture only once."""
    return [
        (example, replace(cut, views=specialist_inputs(cut.views, shared(cut.views[None])[0])))
        for example, cut in islice(draw([(1, pool)], rng), count)
    ]


def _unlike(foreign: Sequence[Picture], own: Sequence[Picture]) -> list[Picture]:
    """A simulated vest is no example of what a real vest is not."""

    def looks(pictures: Sequence[Picture]) -> Floats:
        return np.array([cut.views.mean(axis=0) for _, cut in pictures])

    usual = np.quantile(cdist(looks(own[::5]), looks(own[1::5])), 0.3)
    nearest = cdist(looks(foreign), looks(own)).min(axis=1)
    return [picture for picture, apart in zip(foreign, nearest, strict=True) if apart > usual]

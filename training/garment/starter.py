"""Rebuild the starter garment model: `python -m hemlight.training.garment.starter DATA`."""

import argparse
import functools
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from numpy.random import Generator

from hemlight.files import write_file
from hemlight.garment.model import SECTION, GarmentModel
from hemlight.garment.types import starter_types
from hemlight.garment.weights import from_json, to_json
from hemlight.model.bundle import write_starter
from hemlight.training.garment.examples import NO_FAULTS, Example
from hemlight.training.garment.labeller import heads_as_model, refit_crf
from hemlight.training.garment.network import Network, Pools, draw, new_network, train
from hemlight.training.garment.photos import photo_examples, public_photos
from hemlight.training.garment.real import OUTLINE_FILES, real_outlines, real_weaves
from hemlight.training.garment.simulated import simulate_examples, spoiled
from hemlight.training.garment.trials import trials, with_intervals

PRETRAINED = Path("build/pretrained.json")
_SIMULATED, _PRETRAINING_STEPS, _TUNING_STEPS = 40_000, 110_000, 16_000
_JACKET_RARITY = 1.125
"""The log of how much rarer than long sleeves they are in the unsorted photos; simulation makes
as many of each."""
_CRF_EXAMPLES, _TRIALS = 400, 160


@dataclass(frozen=True)
class RealExamples:
    """All that is real in what the starter learns from."""

    outlines: list[Example]
    photos: list[Example]

    def without(self, groups: Collection[str]) -> Self:
        outlines, photos = (
            [example for example in pool if example.group not in groups]
            for pool in (self.outlines, self.photos)
        )
        return replace(self, outlines=outlines, photos=photos)

    def pools(self, rng: Generator) -> Pools:
        rough = [example for example in self.outlines if example.rough]
        flat = [example for example in self.outlines if not example.rough]
        sound = [replace(one, faults=NO_FAULTS) for one in flat]
        by_type = [
            [one for one in self.photos if one.type == own] for own in starter_types().values()
        ]
        labelled = [example for example in self.photos if example.anchors is not None]
        return [
            (0.5, simulated()),
            (0.24, rough),
            (0.05, sound),
            *((0.004 * len(pool) ** 0.5, pool) for pool in by_type),
            (0.07, [example for example in self.photos if example.marked]),
            (0.04, [example for example in self.photos if not example.type]),
            (0.1, [spoiled(example, rng) for example in (sound + labelled) * 10]),
        ]


@functools.cache
def simulated() -> list[Example]:
    return simulate_examples(_SIMULATED, np.random.default_rng(0))


def pretrained() -> Network:
    """A network that has seen only simulation. It is slow to train, so it is kept in a file."""
    types, rng = list(starter_types().values()), np.random.default_rng(0)
    if not PRETRAINED.exists():
        blank = new_network(types, rng)
        network = train(blank, draw([(1, simulated())], rng), _PRETRAINING_STEPS, 2.5e-3)
        write_file(PRETRAINED, to_json(network))
    return replace(from_json(PRETRAINED.read_bytes(), Network), types=types)


def gather_real(data: Path) -> RealExamples:
    outlines = [example for name in OUTLINE_FILES for example in real_outlines(data, name)]
    return RealExamples(
        outlines, list(photo_examples(public_photos(data), heads_as_model(pretrained())))
    )


def learn_labeller(real: RealExamples, rng: Generator) -> GarmentModel:
    """A model that finds landmarks, types and faults, and as yet gives no measures."""
    pools = real.pools(rng)
    model = heads_as_model(train(pretrained(), draw(pools, rng), _TUNING_STEPS, 2e-3))
    model.shared.recogniser.bias[model.shared.type_names.index("jacket")] -= _JACKET_RARITY
    for name, own in model.types.items():
        crf = refit_crf(own, model.shared.encoder, pools, _CRF_EXAMPLES, rng)
        model.types[name] = msgspec.structs.replace(own, crf=crf)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    data, rng = parser.parse_args().data, np.random.default_rng(1)
    model, weaves = learn_labeller(gather_real(data), rng), real_weaves(data)
    for name, own in model.types.items():
        model.types[name] = with_intervals(own, list(trials(model, name, _TRIALS, rng, weaves)))
    write_starter(SECTION, model.members())


if __name__ == "__main__":
    main()

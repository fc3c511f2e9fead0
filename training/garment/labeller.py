"""From a trained encoder to the model that ships: a CRF for each type, as a structured SVM."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from numpy.random import Generator

from hemlight.arrays import Floats
from hemlight.garment.crf import Crf
from hemlight.garment.encoder import Encoder, Linear
from hemlight.garment.faults import Fault
from hemlight.garment.model import GarmentModel, Shared, TypeModel
from hemlight.garment.segments import cut_at_extrema, five_features
from hemlight.garment.types import GarmentType
from hemlight.garment.weights import from_json, to_json
from hemlight.training.garment.examples import Example, anchors_of
from hemlight.training.garment.network import PART, START, VOTE, Network, Pools, draw, part_labels
from hemlight.training.garment.structured_svm import fit_crf, fit_new_crf


def heads_as_model(network: Network) -> GarmentModel:
    """The network's own heads, with their weights rounded as they will be stored."""
    head = network.segment_head
    table = np.vstack([head.weights, head.bias])

    def linear(columns: Floats) -> Linear:
        return Linear(columns[:-1], columns[-1])

    types = {}
    for garment_type in network.types:
        columns = network.columns(garment_type)
        crf = Crf(table[:, columns[:, PART]], table[:, columns[:, START]], closed=True)
        votes = linear(table[:, columns[:, VOTE].ravel()])
        types[garment_type.name] = TypeModel(garment_type, crf, votes)
    shared = Shared(network.encoder, linear(table[:, : len(Fault)]), network.type_head, list(types))
    return from_json(to_json(GarmentModel(shared, types)), GarmentModel)


def refit_crf(model: TypeModel, encoder: Encoder, pools: Pools, count: int, rng: Generator) -> Crf:
    """Train the type's CRF for the loss it is judged by, on `count` pictures of the examples."""
    own = [
        (weight * len(kept) / len(pool), kept)
        for weight, pool in pools
        if (kept := [one for one in pool if one.type == model.type and one.anchors is not None])
    ]
    chains = []
    for example, cut in islice(draw(own, rng), count):
        assert example.anchors is not None
        chains.append((encoder(cut.views[None])[0], part_labels(example.anchors, cut)))
    return fit_crf(chains, model.crf, c=3, epochs=3, rng=rng)


def fit_published(
    garment_type: GarmentType, examples: Sequence[Example], extrema: int, rng: Generator
) -> TypeModel:
    """The published labeller: five features of segments between extrema, on an open chain."""
    chains = []
    for example in examples:
        assert example.landmarks is not None
        vertices = cut_at_extrema(example.outline, extrema)
        starts = anchors_of(vertices, example.landmarks)
        labels = ((np.arange(len(vertices))[:, None] - starts) % len(vertices)).argmin(axis=1)
        chains.append((five_features(vertices), labels))
    crf = fit_new_crf(chains, len(garment_type.parts), rng, closed=False, c=100, epochs=40)
    return TypeModel(garment_type, crf, extrema=extrema)

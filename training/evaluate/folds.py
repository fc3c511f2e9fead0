"""Folds that keep together all that is of one garment or specimen."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from hemlight.training.smoothness.folds import specimen_folds


def held_out_folds(
    signs: Mapping[Path, Iterable[Hashable]], strata: Sequence[float], most: int, seed: int
) -> list[list[Path]]:
    """Samples that share a sign, even by way of others, go in one fold. Each spans the strata."""
    samples, first_with = list(signs), dict[Hashable, int]()
    links = [
        (index, first_with.setdefault(sign, index))
        for index, sample in enumerate(samples)
        for sign in signs[sample]
    ]
    graph = coo_array((np.ones(len(links)), np.transpose(links)), (len(samples),) * 2)
    _, groups = connected_components(graph, directed=False)
    folds = specimen_folds(strata, groups, most, seed)
    return [[samples[index] for index in held] for _, held in folds]

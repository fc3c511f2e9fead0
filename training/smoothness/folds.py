"""Cross-validation folds that keep all pictures of a specimen on one side."""

import numpy as np
from numpy.typing import ArrayLike

from hemlight.arrays import Ints

Folds = list[tuple[Ints, Ints]]


def specimen_folds(
    labels: ArrayLike, specimens: ArrayLike | None, count: int, seed: int = 0
) -> Folds:
    """Return (train, test) indices for `count` folds, or for one fold a specimen if that is fewer.

    Specimens are dealt out in order of grade, so each fold spans the scale. scikit-learn's
    stratified splitters refuse a small archive in which every grade is rarer than the folds.
    """
    grades = np.asarray(labels)
    names = np.arange(len(grades)) if specimens is None else np.asarray(specimens)
    _, first_rows, specimen_of_row = np.unique(names, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(seed).permutation(len(first_rows))
    dealt = shuffled[np.argsort(grades[first_rows][shuffled], kind="stable")]
    fold_of_row = (np.argsort(dealt) % count)[specimen_of_row]
    return [
        (np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in np.unique(fold_of_row)
    ]

"""Learning a chain CRF as a structured SVM, by block-coordinate Frank-Wolfe.

Lacoste-Julien, Jaggi, Schmidt and Pletscher (2013), with their weighted averaging of iterates.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from hemlight.arrays import Floats, Ints
from hemlight.garment.crf import Crf
from hemlight.garment.weights import as_stored
from hemlight.native.frank_wolfe import descend

Chain = tuple[Floats, Ints]
"""Each segment's features, and its part."""


def fit_new_crf(
    chains: Sequence[Chain],
    parts: int,
    rng: Generator,
    *,
    closed: bool,
    c: float,
    shrinkage: float = 0.0,
    epochs: int = 20,
) -> Crf:
    """Fit from nothing, in whitened coordinates, where Frank-Wolfe needs far fewer steps.

    `shrinkage`, a share of the mean variance, keeps faint directions from being blown up.
    """
    stacked = np.concatenate([features for features, _ in chains], dtype=float)
    mean, (variances, axes) = stacked.mean(axis=0), np.linalg.eigh(np.atleast_2d(np.cov(stacked.T)))
    whiten = axes / np.sqrt(variances + (shrinkage + 1e-9) * variances.mean())
    rows = len(mean) + 1
    blank = Crf(np.zeros((rows, parts)), np.zeros((rows if closed else parts, parts)), closed)
    white = [((features - mean) @ whiten, labels) for features, labels in chains]
    fitted = fit_crf(white, blank, c, epochs, rng)

    def restored(weights: Floats) -> Floats:
        slopes = whiten @ weights[:-1]
        return as_stored(np.vstack([slopes, weights[-1] - mean @ slopes]))

    pairwise = restored(fitted.pairwise) if closed else fitted.pairwise
    return Crf(restored(fitted.unary), pairwise, closed)


def fit_crf(chains: Sequence[Chain], prior: Crf, c: float, epochs: int, rng: Generator) -> Crf:
    """Minimise |w - prior|^2 / 2 + c * (mean hinge of the Hamming loss) over (features, labels).

    The prior gives the CRF's shape, and what it falls back on where the chains say little.
    """
    features, truths = zip(*chains, strict=True)
    starts = np.cumsum([0, *map(len, truths)], dtype=np.intp)
    stacked = np.ones((starts[-1], len(prior.unary)))  # the last column meets the bias
    np.concatenate(features, out=stacked[:, :-1])
    order = np.array([rng.permutation(len(chains)) for _ in range(epochs)], np.intp).ravel()
    weights = np.vstack([prior.unary, prior.pairwise], dtype=float)
    labels = np.concatenate(truths, dtype=np.intp)
    weights = descend(stacked, labels, starts, order, weights, prior.closed, c)
    unary, pairwise = np.split(weights, [len(prior.unary)])
    return Crf(as_stored(unary), as_stored(pairwise), prior.closed)

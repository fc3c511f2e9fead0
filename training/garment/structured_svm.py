"""Learning a chain CRF as a structured SVM, by block-coordinate Frank-Wolfe.

Lacoste-Julien, Jaggi, Schmidt and Pletscher (2013), with their weighted averaging of iterates.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from hemlight.arrays import Floats, Ints
from hemlight.garment.crf import Crf, run_starts
from hemlight.garment.weights import as_stored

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
    rows, parts = prior.unary.shape
    weights = np.vstack([prior.unary, prior.pairwise]).astype(float)
    average = weights.copy()
    current = Crf(weights[:rows], weights[rows:], prior.closed)  # views, so always up to date
    one_hot = np.eye(parts)
    share = c / len(chains)
    blocks, block_losses = np.zeros((len(chains), *weights.shape)), np.zeros(len(chains))
    order = [index for _ in range(epochs) for index in rng.permutation(len(chains)).tolist()]
    for step, index in enumerate(order):
        features, truth = chains[index]
        rival = current.decode(features, (1 - one_hot[truth]) / len(truth))
        corner = share * _advantage(current, features, truth, rival)
        corner_loss = share * np.count_nonzero(rival != truth) / len(truth)
        direction = corner - blocks[index]
        gap = corner_loss - block_losses[index] - np.vdot(direction, weights)
        pace = min(max(gap / (np.vdot(direction, direction) + 1e-30), 0), 1)
        direction *= pace
        blocks[index] += direction
        block_losses[index] += pace * (corner_loss - block_losses[index])
        weights += direction
        average += 2 / (step + 2) * (weights - average)
    return Crf(as_stored(average[:rows]), as_stored(average[rows:]), prior.closed)


def _advantage(crf: Crf, features: Floats, truth: Ints, rival: Ints) -> Floats:
    """The joint feature map of the true labels less the rival's, shaped like the weights."""
    rows, parts = crf.unary.shape
    difference = np.zeros((rows + len(crf.pairwise), parts))
    wrong = np.flatnonzero(truth != rival)
    if not len(wrong):
        return difference
    one_hot = np.eye(parts)
    signs = one_hot[truth[wrong]] - one_hot[rival[wrong]]
    difference[: rows - 1], difference[rows - 1] = features[wrong].T @ signs, signs.sum(axis=0)
    for sign, labels in ((1, truth), (-1, rival)):
        if crf.closed:  # every part starts once, so the biases cancel
            starts = run_starts(labels)
            difference[rows:-1, labels[starts]] += sign * features[starts].T
        else:
            np.add.at(difference[rows:], (labels[:-1], labels[1:]), sign)
    return difference

"""Gaussian-process regression with a linear and a radial kernel, and exact leave-one-out fits."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from hemlight.arrays import Floats

# Squared length scales are in units of the mean squared distance between samples.
WIDTHS = (0.15, 0.5, 2.0)
LINEAR_SHARES = (0.02, 0.3, 0.9)
NOISE_RATIOS = np.geomspace(0.01, 300, 28)
MOST_FOR_TUNING = 800


@dataclass(frozen=True)
class Kernel:
    """`linear * x . y + radial * exp(-gamma * |x - y|^2)`, and the noise variance beside it."""

    linear: float
    radial: float
    gamma: float
    noise: float = 1.0

    def __call__(self, first: Floats, second: Floats) -> Floats:
        nearness = np.exp(-self.gamma * cdist(first, second, "sqeuclidean"))
        return np.asarray(self.linear * first @ second.T + self.radial * nearness)


@dataclass(frozen=True)
class Process:
    """A fitted process. `held_out` is each training target as the other samples predict it."""

    kernel: Kernel
    samples: Floats
    offset: float
    weights: Floats
    held_out: Floats

    def predict(self, features: Floats) -> Floats:
        return self.offset + self.kernel(features, self.samples) @ self.weights


def fit_process(features: Floats, targets: Floats) -> Process:
    """Fit standardised features, with the kernel under which the targets are likeliest."""
    offset = float(targets.mean())
    step = 1 + (len(targets) - 1) // MOST_FOR_TUNING
    kernel = _likeliest_kernel(features[::step], targets[::step] - offset)
    inverse = np.linalg.inv(kernel(features, features) + kernel.noise * np.eye(len(targets)))
    weights = inverse @ (targets - offset)
    return Process(kernel, features, offset, weights, targets - weights / inverse.diagonal())


def _likeliest_kernel(features: Floats, targets: Floats) -> Kernel:
    spread = features.var(axis=0).sum() + 1e-9
    costs = {}
    for width, share in itertools.product(WIDTHS, LINEAR_SHARES):
        shape = share / spread, 1 - share, 1 / (2 * spread * width)
        # One decomposition serves every noise level, and the overall scale has a closed form.
        values, vectors = np.linalg.eigh(Kernel(*shape)(features, features))
        variances = values + NOISE_RATIOS[:, None]
        misfit = ((vectors.T @ targets) ** 2 / variances).mean(axis=1)
        cost = np.log(misfit + 1e-12) + np.log(variances).mean(axis=1)
        costs[Kernel(*shape, NOISE_RATIOS[cost.argmin()])] = cost.min()
    return min(costs, key=costs.__getitem__)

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
MOST_CENTRES = 800


@dataclass(frozen=True)
class Kernel:
    """`linear * x . y + radial * exp(-gamma * |x - y|)`, and the noise variance beside it."""

    linear: float
    radial: float
    gamma: float
    noise: float = 1.0

    def __call__(self, first: Floats, second: Floats) -> Floats:
        nearness = np.exp(-self.gamma * cdist(first, second))
        return np.asarray(self.linear * first @ second.T + self.radial * nearness)


@dataclass(frozen=True)
class Process:
    """A fitted process. `held_out` is each training target as the other samples predict it."""

    kernel: Kernel
    centres: Floats
    offset: float
    weights: Floats
    held_out: Floats

    def predict(self, features: Floats) -> Floats:
        return self.offset + self.kernel(features, self.centres) @ self.weights


def fit_process(features: Floats, targets: Floats) -> Process:
    """Fit standardised features, with the kernel under which the targets are likeliest.

    The fit is exact up to `MOST_CENTRES` samples. Beyond that the kernel is centred on only so
    many of them (Nystrom's method), so that time and memory grow with the count and no faster.
    """
    offset = float(targets.mean())
    chosen = np.linspace(0, len(targets) - 1, min(len(targets), MOST_CENTRES)).round().astype(int)
    centres = features[chosen]
    kernel = _likeliest_kernel(centres, targets[chosen] - offset)

    values, vectors = np.linalg.eigh(kernel(centres, centres))
    kept = values > 1e-9 * values.max()  # samples that repeat leave some at 0
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    basis = kernel(features, centres) @ whitening
    solver = np.linalg.solve(basis.T @ basis + kernel.noise * np.eye(kept.sum()), basis.T)
    coefficients = solver @ (targets - offset)
    leverage = np.einsum("ij,ji->i", basis, solver)
    held_out = targets - (targets - offset - basis @ coefficients) / (1 - leverage)
    return Process(kernel, centres, offset, whitening @ coefficients, held_out)


def _likeliest_kernel(features: Floats, targets: Floats) -> Kernel:
    spread = features.var(axis=0).sum() + 1e-9
    costs = {}
    for width, share in itertools.product(WIDTHS, LINEAR_SHARES):
        shape = share / spread, 1 - share, (2 * spread * width) ** -0.5
        # One decomposition serves every noise level, and the overall scale has a closed form.
        values, vectors = np.linalg.eigh(Kernel(*shape)(features, features))
        variances = values + NOISE_RATIOS[:, None]
        misfit = ((vectors.T @ targets) ** 2 / variances).mean(axis=1)
        cost = np.log(misfit + 1e-12) + np.log(variances).mean(axis=1)
        costs[Kernel(*shape, NOISE_RATIOS[cost.argmin()])] = cost.min()
    return min(costs, key=costs.__getitem__)

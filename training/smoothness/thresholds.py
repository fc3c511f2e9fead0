"""How labels follow from a score: ordered thresholds, blur, and now and then a slip of one step."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr

from hemlight.arrays import Floats, Ints

# Priors, in steps, which carry a small archive until it has evidence of its own.
THRESHOLD_DOUBT = 0.3
USUAL_BLUR, BLUR_DOUBT = 0.5, 0.8
SLIP_RANGE = (0.01, 0.45)


@dataclass(frozen=True)
class Thresholds:
    """A sample's true rank is how many `cuts` its score passes, after Gaussian `blur`.

    Its label is that rank, except for a share `slip` that are one step off. At the ends of the
    scale only a share `end_slip` of those happen, since a slip outwards has nowhere to go.
    """

    cuts: Floats
    blur: float
    slip: float
    end_slip: float

    def true_chances(self, scores: Floats) -> Floats:
        below = ndtr((self.cuts - scores[:, None]) / self.blur)
        return np.asarray(np.diff(below, axis=1, prepend=0, append=1))

    def joint_chances(self, scores: Floats, labels: Ints) -> Floats:
        """For each sample and rank, the chance of that true rank together with the given label."""
        count = len(self.cuts) + 1
        slips = self.slip / 2 * (np.eye(count, k=1) + np.eye(count, k=-1))
        slips[[0, -1]] *= 2 * self.end_slip
        # A wild label must not be impossible, or one would widen the blur for all.
        labelling = np.diag(1 - slips.sum(axis=1)) + slips + 1e-3
        return np.asarray(self.true_chances(scores) * labelling[:, labels].T)

    def knots(self) -> tuple[Floats, Floats]:
        """Scores, and the unrounded ranks that they stand for. Each cut is half way up a step."""
        reach = 100
        scores = np.array([self.cuts[0] - reach, *self.cuts, self.cuts[-1] + reach])
        halves = np.arange(len(self.cuts)) + 0.5
        return scores, np.array([halves[0] - reach, *halves, halves[-1] + reach])


def fit_thresholds(scores: Floats, labels: Ints, count: int) -> Thresholds:
    """Fit to scores, in steps, that were predicted without sight of their own labels."""
    halves = np.arange(count - 1) + 0.5
    spread = halves - halves.mean()

    def unpack(values: Floats) -> Thresholds:
        slip, end_slip, log_blur, shift, stretch, *nudges = values
        cuts = np.sort(halves + shift + stretch * spread + nudges) + 1e-3 * spread
        return Thresholds(cuts, float(np.exp(log_blur)), float(slip), float(end_slip))

    def cost(values: Floats) -> float:
        thresholds = unpack(values)
        likelihood = thresholds.joint_chances(scores, labels).sum(axis=1)
        surprise = (np.log(thresholds.blur / USUAL_BLUR) / BLUR_DOUBT) ** 2
        surprise += np.sum((values[3:5] / THRESHOLD_DOUBT) ** 2)
        surprise += np.sum((values[5:] / (THRESHOLD_DOUBT * USUAL_BLUR)) ** 2)
        return float(surprise / 2 - np.log(likelihood).sum())

    start = [0.1, 0.75, np.log(USUAL_BLUR), *np.zeros(count + 1)]
    bounds = [SLIP_RANGE, (0.5, 1), (-3, 3), *[(None, None)] * (count + 1)]
    return unpack(minimize(cost, start, bounds=bounds).x)

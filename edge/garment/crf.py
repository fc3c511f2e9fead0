"""The chain CRF that gives each segment of an outline its part."""

import msgspec
import numpy as np

from hemlight.arrays import Floats, Ints
from hemlight.garment.encoder import Linear
from hemlight.native.viterbi import decode_chain, decode_loop


class Crf(msgspec.Struct, frozen=True):
    """An open chain is the published model. A closed one has every part once, in order.

    `unary` is (features + 1, parts), with the bias last. `pairwise` is (parts, parts) on an open
    chain. On a closed one, where the next part is known, it is (features + 1, parts) and scores
    the segment at which each part starts.
    """

    unary: Floats
    pairwise: Floats
    closed: bool

    def decode(self, features: Floats) -> Ints:
        """The best part for each segment."""
        return self.best_labels(self.scores(features), features)

    def best_labels(self, unary: Floats, features: Floats) -> Ints:
        """The same, for a caller that has the `scores` already."""
        if self.closed:
            return decode_loop(unary, _affine(features, self.pairwise))
        return decode_chain(unary, self.pairwise.astype(float))

    def scores(self, features: Floats) -> Floats:
        """How much each segment, by itself, favours each part."""
        return _affine(features, self.unary)


def run_starts(labels: Ints) -> Ints:
    """The segments whose label differs from the one before, round the loop."""
    return np.flatnonzero(labels != labels[np.arange(-1, len(labels) - 1)])


def _affine(features: Floats, weights: Floats) -> Floats:
    single = np.ascontiguousarray(weights, np.float32)
    return Linear(single[:-1], single[-1])(np.ascontiguousarray(features, np.float32)).astype(float)

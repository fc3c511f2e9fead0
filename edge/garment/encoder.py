"""Learned segment features: a small convolutional network that runs round the outline.

All types share it. What belongs to one type is linear in its output.
"""

import msgspec
import numpy as np

from hemlight.arrays import Floats
from hemlight.native.convolution import convolve


class Layer(msgspec.Struct, frozen=True):
    weights: Floats
    """Shape (taps, inputs, outputs)."""
    bias: Floats
    dilation: int = 1

    def __call__(self, loops: Floats) -> Floats:
        return convolve(loops, self.weights, self.bias, self.dilation)


class Linear(msgspec.Struct, frozen=True):
    weights: Floats
    bias: Floats

    def __call__(self, features: Floats) -> Floats:
        return features @ self.weights + self.bias


class Encoder(msgspec.Struct, frozen=True):
    stem: Layer
    blocks: list[Layer]
    readout: Layer

    def __call__(self, views: Floats, trace: list[Floats] | None = None) -> Floats:
        """Map (outlines, segments, views) to features. `trace` collects each layer's input."""
        trace = [] if trace is None else trace
        trace.append(views)
        state = self.stem(views)
        for block in self.blocks:
            trace.append(np.maximum(state, 0))
            state += block(trace[-1])
        trace.append(np.maximum(state, 0))
        return np.maximum(self.readout(trace[-1]), 0)


def softmax(scores: Floats, axis: int = -1) -> Floats:
    # The floor keeps out denormal numbers, which are many times slower to multiply.
    odds = np.exp(np.maximum(scores - scores.max(axis=axis, keepdims=True), -25))
    return np.asarray(odds / odds.sum(axis=axis, keepdims=True))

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

        def through(layer: Layer, inputs: Floats) -> Floats:
            if trace is not None:
                trace.append(inputs)
            return layer(inputs)

        state = through(self.stem, views)
        floor = np.zeros_like(state)  # several times as fast as the scalar
        for block in self.blocks:
            state += through(block, np.maximum(state, floor))
        return np.maximum(through(self.readout, np.maximum(state, floor)), 0)


def softmax(scores: Floats, axis: int = -1) -> Floats:
    # The floor keeps out denormal numbers, which are many times slower to multiply.
    odds = np.exp(np.maximum(scores - scores.max(axis=axis, keepdims=True), -25))
    return np.asarray(odds / odds.sum(axis=axis, keepdims=True))

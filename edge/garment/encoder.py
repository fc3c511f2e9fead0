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

    def __call__(self, loops: Floats, *, rectify: bool = False) -> Floats:
        return convolve(loops, self.weights, self.bias, self.dilation, rectify)


class Linear(msgspec.Struct, frozen=True):
    weights: Floats
    bias: Floats

    def __call__(self, features: Floats) -> Floats:
        """Map (rows, features), which are mostly zeros."""
        return np.asarray(convolve(features[None], self.weights[None], self.bias, 1)[0])


class Encoder(msgspec.Struct, frozen=True):
    stem: Layer
    blocks: list[Layer]
    readout: Layer

    def __call__(self, views: Floats, trace: list[Floats] | None = None) -> Floats:
        """Map (outlines, segments, views) to features. `trace` collects each layer's input."""
        states = [self.stem(views)]
        for block in self.blocks:
            state = block(states[-1], rectify=True)
            state += states[-1]
            states.append(state)
        if trace is not None:
            trace += [views, *(np.maximum(state, 0) for state in states)]
        features = self.readout(states[-1], rectify=True)
        return np.maximum(features, 0, out=features)

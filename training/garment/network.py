"""Training the encoder, through linear heads for parts, landmarks, faults and types.

The network is small and regular enough that its gradient takes a few lines, which spares the
workstation a deep-learning framework.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.random import Generator

from hemlight.arrays import Floats, Ints
from hemlight.garment.encoder import Encoder, Layer, Linear
from hemlight.garment.faults import Fault
from hemlight.garment.landmarks import VOTE_UNIT
from hemlight.garment.model import BALLOT
from hemlight.garment.segments import EVEN_SEGMENTS, Segments, cut_evenly
from hemlight.garment.types import GarmentType
from hemlight.native.viterbi import decode_loop
from hemlight.training.garment.augment import vary
from hemlight.training.garment.examples import POINTS, UNKNOWN, Example

VIEWS, WIDTH, FEATURES = 40, 64, 128
DILATIONS = (1, 2, 4, 8, 16, 32, 53, 3, 1)
BATCH = 12

# Each landmark's columns in the segment head: its part, that part's start, and a vote.
PART, START, VOTE, COLUMNS = 0, 1, slice(2, 2 + BALLOT), 2 + BALLOT

Picture = tuple[Example, Segments]
Pools = Sequence[tuple[float, Sequence[Example]]]
"""Sets of examples, each with the weight at which it is drawn."""


@dataclass
class Network:
    types: list[GarmentType]
    encoder: Encoder
    segment_head: Linear
    type_head: Linear
    """Scores each type, and last, anything else."""

    def columns(self, garment_type: GarmentType) -> Ints:
        """The type's (landmarks, COLUMNS) in the segment head. Types share them by name."""
        names = _landmark_names(self.types)
        rows = np.array([names.index(name) for name in garment_type.landmarks])
        return np.asarray(len(Fault) + COLUMNS * rows[:, None] + np.arange(COLUMNS))

    def parameters(self) -> list[Floats]:
        encoder = self.encoder
        layers: list[Layer | Linear] = [encoder.stem, *encoder.blocks, encoder.readout]
        layers += [self.segment_head, self.type_head]
        return [array for layer in layers for array in (layer.weights, layer.bias)]


def new_network(
    types: Sequence[GarmentType],
    rng: Generator,
    inputs: int = VIEWS,
    dilations: Sequence[int] = DILATIONS,
    features: int = FEATURES,
) -> Network:
    def drawn(gain: float, *shape: int) -> tuple[Floats, Floats]:
        weights = rng.normal(0, gain / np.sqrt(np.prod(shape[:-1])), shape)
        return weights.astype(np.float32), np.zeros(shape[-1], np.float32)

    encoder = Encoder(
        stem=Layer(*drawn(1, 1, inputs, WIDTH)),
        blocks=[Layer(*drawn(0.4, 3, WIDTH, WIDTH), dilation) for dilation in dilations],
        readout=Layer(*drawn(1, 1, WIDTH, features)),
    )
    outputs = len(Fault) + COLUMNS * len(_landmark_names(types))
    heads = (Linear(*drawn(0.1, features, count)) for count in (outputs, len(types) + 1))
    return Network(list(types), encoder, *heads)


def train(start: Network, pictures: Iterator[Picture], steps: int, rate: float) -> Network:
    """Train a copy by Adam, with weight decay and a rate that warms up and then falls to zero."""
    network = copy.deepcopy(start)
    parameters = network.parameters()
    means, squares = ([np.zeros_like(array) for array in parameters] for _ in range(2))
    for step in range(1, steps + 1):
        slopes = gradients(network, list(islice(pictures, BATCH)))[1]
        pace = rate * min(step / 150, 1, 1.4 * (1 - step / steps))
        for array, slope, mean, square in zip(parameters, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            array -= pace * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + 0.03 * array)
    return network


def draw(pools: Pools, rng: Generator) -> Iterator[Picture]:
    """Endless new pictures of the examples."""
    filled = [(weight, pool) for weight, pool in pools if pool]
    weights = np.array([weight for weight, _ in filled])
    while True:
        for index in rng.choice(len(filled), BATCH, p=weights / weights.sum()):
            pool = filled[index][1]
            example = vary(pool[rng.integers(len(pool))], rng)
            yield example, cut_evenly(example.outline)


def gradients(network: Network, batch: Sequence[Picture]) -> tuple[float, list[Floats]]:
    """The batch's loss, and its gradient for each of `network.parameters()`."""
    trace: list[Floats] = []
    features = network.encoder(np.stack([cut.views for _, cut in batch]), trace)
    flat, pooled = features.reshape(-1, features.shape[2]), features.mean(axis=1)
    scores = network.segment_head(flat).reshape(len(batch), EVEN_SEGMENTS, -1)
    type_scores = network.type_head(pooled)
    by_score, by_type = np.zeros_like(scores), np.zeros_like(type_scores)
    loss, names = 0.0, [garment_type.name for garment_type in network.types]
    for index, (example, cut) in enumerate(batch):
        if example.faults is not None:
            labels = example.faults[cut.places.round().astype(int) % POINTS]
            known = np.flatnonzero(labels != UNKNOWN)
            cost, slope = _cross_entropy(scores[index, known, : len(Fault)], labels[known])
            loss += cost * 4 / EVEN_SEGMENTS
            by_score[index, known, : len(Fault)] = slope * 4 / EVEN_SEGMENTS
        if not example.rough:
            label = names.index(example.type.name) if example.type else len(names)
            cost, slope = _cross_entropy(type_scores[index, None], np.array([label]))
            loss += cost * 0.4
            by_type[index] = slope * 0.4
        if example.type is not None and example.anchors is not None:
            columns = network.columns(example.type)
            cost, by_score[index][:, columns] = _landmark_loss(
                scores[index][:, columns], example, cut
            )
            loss += cost

    by_row = by_score.reshape(len(flat), -1)
    by_feature = (by_row @ network.segment_head.weights.T).reshape(features.shape)
    by_feature += (by_type @ network.type_head.weights.T)[:, None] / EVEN_SEGMENTS
    slopes = _back_propagate(network.encoder, trace, by_feature * (features > 0))
    return loss, [*slopes, flat.T @ by_row, by_row.sum(0), pooled.T @ by_type, by_type.sum(0)]


def part_labels(anchors: Ints, cut: Segments) -> Ints:
    """Each even segment's part, starting at the segments nearest to the anchors."""
    gaps = np.abs((cut.places[:, None] - anchors + POINTS / 2) % POINTS - POINTS / 2)
    return decode_loop(np.zeros_like(gaps), -gaps * gaps)


def _landmark_loss(scores: Floats, example: Example, cut: Segments) -> tuple[float, Floats]:
    assert example.anchors is not None
    assert example.landmarks is not None
    segments, count, _ = scores.shape
    slopes = np.empty_like(scores)
    part_cost, slope = _cross_entropy(scores[..., PART], part_labels(example.anchors, cut))
    slopes[..., PART] = slope / segments

    away = (cut.places[:, None] - example.anchors + POINTS / 2) % POINTS - POINTS / 2
    away *= segments / POINTS
    start_cost, slope = _cross_entropy(scores[..., START].T, _softmax(-(away.T**2)))
    slopes[..., START] = slope.T / count

    offsets = (example.landmarks @ (1, 1j) - (cut.starts @ (1, 1j))[:, None]) / cut.root_area
    offsets *= (cut.tangents @ (1, -1j))[:, None] / VOTE_UNIT
    along, inward, log_error, buried = np.moveaxis(scores[..., VOTE], 2, 0)
    misses = along + 1j * inward - offsets
    errors = np.sqrt(np.abs(misses) ** 2 + 0.02**2)
    weights = _softmax(-(away**2) / 8, axis=0) * 2 / count
    # The error's estimate gets its own gradient, or easy outlines would crowd out the hard ones.
    surprise = np.minimum(errors * np.exp(-log_error), 10)
    pulls = [misses.real / errors, misses.imag / errors, 0.2 * (1 - surprise), 0 * buried]
    if example.buried is not None:
        pulls[3] = 0.3 * np.tanh((buried - example.buried / VOTE_UNIT) / 0.1)
    slopes[..., VOTE] = np.stack(pulls, axis=2) * weights[..., None]
    return part_cost / segments + start_cost / count + float((weights * errors).sum()), slopes


def _softmax(scores: Floats, axis: int = -1) -> Floats:
    # The floor keeps out denormal numbers, which are many times slower to multiply.
    odds = np.exp(np.maximum(scores - scores.max(axis=axis, keepdims=True), -25))
    return np.asarray(odds / odds.sum(axis=axis, keepdims=True))


def _cross_entropy(scores: Floats, truth: Ints | Floats) -> tuple[float, Floats]:
    """Summed over rows. `truth` is a label for each row, or a row of probabilities."""
    wanted = (
        truth if truth.ndim == 2 else np.eye(scores.shape[1], dtype=np.float32)[truth.astype(int)]
    )
    chances = _softmax(scores)
    return -float((wanted * np.log(chances + 1e-12)).sum()), chances - wanted


def _back_propagate(encoder: Encoder, trace: list[Floats], by_readout: Floats) -> list[Floats]:
    slopes = _layer_slopes(encoder.readout, trace[-1], by_readout)
    by_state = _reversed(encoder.readout)(by_readout) * (trace[-1] > 0)
    for block, inputs in zip(encoder.blocks[::-1], trace[-2:0:-1], strict=True):
        slopes = _layer_slopes(block, inputs, by_state) + slopes
        by_state += _reversed(block)(by_state) * (inputs > 0)
    return _layer_slopes(encoder.stem, trace[0], by_state) + slopes


def _layer_slopes(layer: Layer, inputs: Floats, by_output: Floats) -> list[Floats]:
    taps, width, outputs = layer.weights.shape
    flat = by_output.reshape(-1, outputs)
    shifts = (taps // 2 - np.arange(taps)) * layer.dilation
    seen = [np.roll(inputs, shift, axis=1) if shift else inputs for shift in shifts]
    by_bias = np.ones(len(flat), np.float32) @ flat
    return [np.stack([rolled.reshape(-1, width).T @ flat for rolled in seen]), by_bias]


def _reversed(layer: Layer) -> Layer:
    weights = np.ascontiguousarray(layer.weights[::-1].transpose(0, 2, 1))
    return Layer(weights, np.zeros(weights.shape[2], np.float32), layer.dilation)


def _landmark_names(types: Sequence[GarmentType]) -> list[str]:
    return sorted({name for garment_type in types for name in garment_type.landmarks})

"""Landmarks for a new outline, carried over from labelled ones. It needs one, and no training."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from hemlight.arrays import Floats, Ints, Points
from hemlight.garment.segments import root_area
from hemlight.native.viterbi import decode_loop
from hemlight.training.garment.examples import POINTS, Example, evenly, starts_of

_PINS = np.arange(0, POINTS, 12)
"""The points of a labelled outline that are matched, in order, to points of the new one."""
_ARMS = (3, 8, 20)
"""How many points along the edge a point looks, each way, to know what kind of corner it is."""
_CORNER_WEIGHT = 0.2
_STIFFNESS, _BEND_REACH = 0.3, 0.45
_MOST_MATCHED, _MOST_VOTERS = 24, 8
_ON_EDGE = 0.015
"""Lengths here are shares of the square root of the area."""

Places = NDArray[Any]
"""Points as complex numbers, about the middle of the outline."""


@dataclass(frozen=True)
class _Guide:
    """A labelled outline."""

    outline: Places
    landmarks: Places
    anchors: Ints

    @classmethod
    def of(cls, example: Example) -> Self:
        assert example.landmarks is not None
        assert example.anchors is not None
        outline, landmarks = (
            _within(example.outline, one) for one in (example.outline, example.landmarks)
        )
        return cls(outline, landmarks, example.anchors)

    def mirrored(self, twins: list[int]) -> "_Guide":
        anchors = POINTS - 1 - self.anchors[twins]
        return _Guide(-self.outline[::-1].conj(), -self.landmarks[twins].conj(), anchors)

    def turned(self, turn: complex) -> "_Guide":
        return _Guide(self.outline * turn, self.landmarks * turn, self.anchors)

    def bent(self, pinned: Places) -> "_Guide":
        """Stretched smoothly, so that its pins come near to the given points."""
        pins = self.outline[_PINS]

        def nearness(points: Places) -> Floats:
            return np.asarray(np.exp(-((np.abs(points[:, None] - pins) / _BEND_REACH) ** 2)))

        pulls = np.linalg.solve(nearness(pins) + _STIFFNESS * np.eye(len(pins)), pinned - pins)
        outline, landmarks = (one + nearness(one) @ pulls for one in (self.outline, self.landmarks))
        return _Guide(outline, landmarks, self.anchors)


def carry_over(examples: Sequence[Example], outline: Points) -> Points:
    """Fit each example, and its mirror image, onto the outline, and let the best fits vote."""
    assert examples[0].type is not None
    guides = [_Guide.of(example) for example in examples]
    if twins := examples[0].type.twins:
        guides += [guide.mirrored(twins) for guide in guides]
    even = evenly(outline)
    target = _within(even, even)
    looks = _looks(target)

    turned = sorted((one for guide in guides for one in _turns(guide, target)), key=itemgetter(0))
    fits = sorted(
        (_fitted(guide, target, looks) for _, guide in turned[:_MOST_MATCHED]), key=itemgetter(0)
    )
    fits = fits[:_MOST_VOTERS]
    voters = [guide for _, guide in fits]
    trust = np.array([fits[0][0] / misfit for misfit, _ in fits]) ** 3
    costs = np.array([_costs(looks, guide.outline, guide.anchors) for guide in voters])
    # The root keeps one voter that is far out, or upside down, from dragging the others.
    places = _in_order(np.tensordot(trust, np.sqrt(costs), 1))
    offsets = np.array([guide.landmarks - guide.outline[guide.anchors] for guide in voters])
    offsets = np.median(offsets.real, axis=0) + 1j * np.median(offsets.imag, axis=0)
    offsets *= root_area(even) * (np.abs(offsets) > _ON_EDGE)
    return np.asarray(even[places] + np.column_stack([offsets.real, offsets.imag]))


def _within(outline: Points, points: Points) -> Places:
    return np.asarray((points - outline.mean(axis=0)) @ (1, 1j) / root_area(outline))


def _turns(guide: _Guide, target: Places) -> list[tuple[float, _Guide]]:
    """The guide at each angle that fits better than those beside it, with how badly it fits."""
    agreement = np.fft.ifft(np.fft.fft(target) * np.fft.fft(guide.outline).conj())
    # Nearly all of any outline agrees at any angle, so the corners have to say which is right.
    steps = [np.roll(one, -_ARMS[1]) - one for one in (target, guide.outline)]
    headings = [np.fft.fft(step / (np.abs(step) + 1e-9)) for step in steps]
    fit = np.abs(np.fft.ifft(headings[0] * headings[1].conj()))
    peaks = np.flatnonzero((fit >= np.roll(fit, 1)) & (fit >= np.roll(fit, -1)))
    return [
        (-float(fit[peak]), guide.turned(np.exp(1j * np.angle(agreement[peak]))))
        for peak in peaks[np.argsort(-fit[peaks])[:4]]
    ]


def _fitted(guide: _Guide, target: Places, looks: Floats) -> tuple[float, _Guide]:
    for _ in range(2):
        costs = _costs(looks, guide.outline, _PINS)
        places = _in_order(costs)
        guide = guide.bent(target[places])
    return float(costs[places, np.arange(len(_PINS))].mean()) + 1e-6, guide


def _looks(outline: Places) -> Floats:
    """For each point: where it is, and which way the edge leaves it."""
    arms = np.array([np.roll(outline, way * arm) - outline for arm in _ARMS for way in (1, -1)])
    looks = np.vstack([outline, _CORNER_WEIGHT * arms / (np.abs(arms) + 1e-9)])
    return np.vstack([looks.real, looks.imag]).T


def _costs(looks: Floats, outline: Places, chosen: Ints) -> Floats:
    return np.asarray(cdist(looks, _looks(outline)[chosen]))


def _in_order(costs: Floats) -> Ints:
    """The cheapest point for each column, such that they go once round the outline."""
    return starts_of(decode_loop(np.zeros_like(costs), -costs))

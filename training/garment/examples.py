"""Labelled outlines, which are all that the labeller learns from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hemlight.arrays import Floats, Ints, Points
from hemlight.garment.crf import run_starts
from hemlight.garment.faults import Fault
from hemlight.garment.types import GarmentType
from hemlight.native.curves import resample
from hemlight.native.viterbi import decode_loop

POINTS = 480
UNKNOWN = -1
NO_FAULTS = np.full(POINTS, Fault.NONE, np.int8)
NO_FAULTS.flags.writeable = False


@dataclass(frozen=True)
class Example:
    """An evenly spaced, clockwise outline, with as much as is known about it."""

    outline: Points
    type: GarmentType | None
    """None for a thing of no known type."""
    landmarks: Points | None = None
    anchors: Ints | None = None
    """The point of the outline at which each part starts."""
    faults: Ints | None = None
    """For each point, a `Fault` or `UNKNOWN`."""
    rough: bool = False
    """Crumpled or seen obliquely: it teaches landmarks, but not what a good garment looks like."""
    buried: Floats | None = None
    """How far each seam lies from where it shows, as a share of the square root of the area."""
    marked: bool = False
    """Whether its seams were looked at, and not just guessed by another model."""
    group: str = ""
    """Examples that share a scene or a background, and so must share a fold."""

    @classmethod
    def labelled(
        cls,
        outline: Points,
        garment_type: GarmentType,
        landmarks: Points,
        *,
        rough: bool = False,
        group: str = "",
    ) -> Self:
        even = evenly(outline)
        anchors = anchors_of(even, landmarks)
        return cls(even, garment_type, landmarks, anchors, rough=rough, group=group)


def evenly(outline: Points) -> Points:
    """`POINTS` evenly spaced points, clockwise whichever way the outline ran."""
    x, y = outline.T
    clockwise = x @ np.roll(y, -1) > y @ np.roll(x, -1)
    return resample(np.ascontiguousarray(outline[:: 1 if clockwise else -1], float), POINTS)[0]


def anchors_of(outline: Points, landmarks: Points) -> Ints:
    """The outline's points nearest to the landmarks, kept in the landmarks' order."""
    distances = np.linalg.norm(outline[:, None] - landmarks, axis=2)
    return starts_of(decode_loop(np.zeros_like(distances), -distances))


def starts_of(labels: Ints) -> Ints:
    starts = run_starts(labels)
    return starts[labels[starts].argsort()]

"""Why a garment cannot be measured as it lies, in words that a worker can act on."""

import cmath
import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from hemlight.garment.encoder import Linear
from hemlight.garment.landmarks import Layout, Shape
from hemlight.garment.outline import Outline
from hemlight.garment.types import in_words
from hemlight.native.ballots import peak_chances

NOTHING_FOUND = "no garment is in view, or it is too like the mat"
TOO_LIKE_MAT = "garment is too like the mat"
OFF_TABLE = "garment runs off the table"
TOUCHED = "a hand or another object touches the garment"
UNKNOWN_TYPE = "garment is of no known type, or is not laid out flat"
WHICH_WAY_UP = "cannot tell which way up the garment lies"
SEVERAL = "more than one garment is in view"

_LEAST_CONTRAST = 14
_LEAST_SEEN = 0.7
_MOST_DOUBT = 0.7
_PLAIN_FIT = 0.7
_NARROWEST_GAP = math.radians(2)
_SURE_IF_CLEAN, _SURE = 0.7, 0.98
"""Below these chances, a fault widens the intervals instead."""


class Fault(IntEnum):
    """What the encoder may find at a segment."""

    NONE = 0
    FOLDED = 1
    TOUCHED = 2
    CROWDED = 3


_WORDING = {
    Fault.FOLDED: "{} is folded",
    Fault.TOUCHED: TOUCHED,
    Fault.CROWDED: "{} is not laid clear",
}


class Chance(NamedTuple):
    """Of one fault, among all the segments."""

    lowest: float
    highest: float
    highest_at: int


def fault_chances(shape: Shape, head: Linear) -> list[Chance]:
    """By `Fault`. One odd segment is a crease, not a fault."""
    scores = head(shape.features)
    if shape.mirrored:
        scores = (scores + np.roll(head(shape.mirrored.features)[::-1], 1, axis=0)) / 2
    return [Chance(*peaks) for peaks in peak_chances(scores)]


def too_like_mat(outline: Outline) -> bool:
    return outline.contrast < _LEAST_CONTRAST or outline.seen < _LEAST_SEEN


def outline_faults(outline: Outline, chances: list[Chance]) -> list[str]:
    """What spoils the outline itself, after which its labels mean little."""
    if too_like_mat(outline):
        return [TOO_LIKE_MAT]
    if outline.off_table:
        return [TOUCHED if chances[Fault.TOUCHED].highest > _SURE else OFF_TABLE]
    return []


def is_guesswork(layout: Layout) -> bool:
    """Whether a landmark is nowhere to be seen, like the crotch of legs that lie together."""
    return bool(max(layout.errors.tolist()) > _MOST_DOUBT * layout.root_area)


def _in_slit(layout: Layout) -> int | None:
    """A crotch between legs that lie so close that they may overlap, and hide where they part."""
    for index, twin in enumerate(layout.type.twins):
        if index == twin:
            tip, before, after = (
                complex(*layout.landmarks[at % len(layout.landmarks)].tolist())
                for at in (index, index - 1, index + 1)
            )
            if abs(cmath.phase((before - tip) * (after - tip).conjugate())) < _NARROWEST_GAP:
                return index
    return None


def laying_faults(layout: Layout, shape: Shape, chances: list[Chance], fit: float) -> list[str]:
    # A rumpled edge excuses a suspected fault only on what is plainly a garment of its type.
    sure = shape.by_rumple(_SURE_IF_CLEAN, _SURE) if fit > _PLAIN_FIT else _SURE_IF_CLEAN
    reasons = [
        wording.format(in_words(layout.type.parts[layout.labels[chances[fault].highest_at]]))
        for fault, wording in _WORDING.items()
        if chances[fault].highest > sure
    ]
    unclear = layout.errors.argmax() if is_guesswork(layout) else _in_slit(layout)
    if not reasons and unclear is not None:
        reasons = [_WORDING[Fault.CROWDED].format(in_words(layout.type.parts[unclear]))]
    return reasons or ([WHICH_WAY_UP] if layout.margin < 0 else [])


def suspected_slack(layout: Layout, chances: list[Chance]) -> float:
    """How far a fault that is suspected, but too unsure to refuse, may put a measure out."""
    suspicion = max(1 - chances[Fault.NONE].lowest / 0.85, 0)
    return 0.3 * layout.root_area * math.pow(suspicion, 1.5)

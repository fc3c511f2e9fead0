"""Why a garment cannot be measured as it lies, in words that a worker can act on."""

import math
from enum import IntEnum

import cv2
import numpy as np

from hemlight.arrays import Floats
from hemlight.garment.encoder import Linear, softmax
from hemlight.garment.landmarks import Layout, Shape
from hemlight.garment.outline import Outline
from hemlight.garment.types import in_words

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


def fault_chances(shape: Shape, head: Linear) -> Floats:
    """The chance of each fault about each segment. One odd segment is a crease, not a fault."""
    chances = softmax(np.ascontiguousarray(head(shape.features).T), axis=0)
    wrapped = np.concatenate([chances[:, -1:], chances, chances[:, :1]], axis=1)
    return np.asarray(cv2.blur(wrapped, (3, 1))[:, 1:-1])


def too_like_mat(outline: Outline) -> bool:
    return outline.contrast < _LEAST_CONTRAST or outline.seen < _LEAST_SEEN


def outline_faults(outline: Outline, chances: Floats) -> list[str]:
    """What spoils the outline itself, after which its labels mean little."""
    if too_like_mat(outline):
        return [TOO_LIKE_MAT]
    if outline.off_table:
        return [TOUCHED if chances[Fault.TOUCHED].max() > _SURE else OFF_TABLE]
    return []


def is_guesswork(layout: Layout) -> bool:
    """Whether a landmark is nowhere to be seen, like the crotch of legs that lie together."""
    return bool(layout.errors.max() > _MOST_DOUBT * layout.root_area)


def laying_faults(layout: Layout, shape: Shape, chances: Floats) -> list[str]:
    sure = shape.by_rumple(_SURE_IF_CLEAN, _SURE)
    reasons = [
        wording.format(in_words(layout.type.parts[layout.labels[chances[fault].argmax()]]))
        for fault, wording in _WORDING.items()
        if chances[fault].max() > sure
    ]
    if not reasons and is_guesswork(layout):
        part = layout.type.parts[layout.errors.argmax()]
        reasons = [_WORDING[Fault.CROWDED].format(in_words(part))]
    return reasons or ([WHICH_WAY_UP] if layout.margin < 0 else [])


def suspected_slack(layout: Layout, chances: Floats) -> float:
    """How far a fault that is suspected, but too unsure to refuse, may put a measure out."""
    suspicion = max(1 - float(chances[Fault.NONE].min()) / 0.85, 0)
    return 0.3 * layout.root_area * math.pow(suspicion, 1.5)

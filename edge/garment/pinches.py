"""Opening the gap under an arm or between two legs where the cloth has pinched it shut."""

from collections.abc import Sequence

import cv2
import numpy as np

from hemlight.arrays import Image, Ints

_MOST_GAPS = 3
# Lengths here are shares of the square root of the piece's area.
_SHORTEST_GAP, _NARROWEST_GAP, _LONGEST_PINCH, _NOTCH_ARM = 0.15, 0.019, 0.14, 0.1


def opened_pinches(mask: Image, piece: Ints, holes: Sequence[Ints]) -> Image | None:
    """The mask with a slit from each long hole to the notch that it points at, if any does."""
    unit = cv2.contourArea(piece) ** 0.5
    long = [hole for hole in holes if len(hole) > 2 * _SHORTEST_GAP * unit]
    if not 0 < len(long) <= _MOST_GAPS:
        return None
    rim, arm = piece[:, 0] @ np.array([1, 1j]), max(round(_NOTCH_ARM * unit), 3)
    # OpenCV runs anticlockwise round a piece, so a turn to the right is a notch.
    notches = rim[np.angle((np.roll(rim, -arm) - rim) * (rim - np.roll(rim, arm)).conj()) > 1]
    opened = None
    for hole in long if len(notches) else ():
        width, length = sorted(cv2.minAreaRect(hole)[1])
        # A gap is a plain sliver, where a zip is thinner and a print is wide or ragged.
        is_thin = cv2.contourArea(hole) < _NARROWEST_GAP * unit * length
        if is_thin or width > 0.3 * length or cv2.arcLength(hole, True) > 2.5 * length:
            continue
        edge = hole[:, 0] @ np.array([1, 1j])
        apart = np.abs(edge[:, None] - notches)
        tip, notch = np.unravel_index(apart.argmin(), apart.shape)
        is_end = abs(edge[tip] - edge.mean()) > 0.7 * np.abs(edge - edge.mean()).max()
        if is_end and apart.min() < _LONGEST_PINCH * unit:
            opened = mask.copy() if opened is None else opened
            start, end = ((int(at.real), int(at.imag)) for at in (edge[tip], notches[notch]))
            cv2.line(opened, start, end, (0,), 2)
    return opened

"""Undoing the cuts that a print in the mat's colour makes in a silhouette."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from hemlight.arrays import Image, Ints
from hemlight.garment.masks import filled, on_border, pieces_and_holes, window_about, without_dents
from hemlight.garment.pinches import opened_pinches

WIDEST_STRIPE = 0.05
"""As a share of the picture's diagonal."""
_MANY = 5
_SHORTEST_STRIPE = 0.1
"""As a share of the longest outline. Smaller pieces are specks on the table."""
_COMB = 9
"""An outline this many roots of its area long runs in and out of stripes."""
_WIDEST_SLIT, _WIDEST_BAND = 0.026, 0.4
"""As shares of the square root of the area."""
_LIKE_COLOUR = 30
_SHORTEST_BAND = 0.08
"""As a share of the outline of the piece that it cuts off."""


def close_prints(mask: Image, picture: Image) -> tuple[list[Ints], bool]:
    """The outer contours of a mask, with pieces of one cloth joined and dense prints closed.

    Also whether it is so cut up that a pattern in the mat's colour may run all over it.
    """
    pieces, holes = pieces_and_holes(mask)
    widest = WIDEST_STRIPE * math.hypot(*mask.shape)
    inner = [piece for piece in pieces if not on_border(piece, mask.shape)]
    if not inner:
        return pieces, False
    largest = max(inner, key=len)
    is_comb = len(largest) > _COMB * cv2.contourArea(largest) ** 0.5
    stripes = sum(len(piece) > _SHORTEST_STRIPE * len(largest) for piece in inner)
    is_cut_up = is_comb or stripes + len(holes) >= _MANY
    if len(inner) > 1 and (bridges := _bands(inner, mask, picture)).any():
        pieces, holes = pieces_and_holes(mask | bridges)
    elif (opened := opened_pinches(mask, largest, holes)) is not None:
        return pieces_and_holes(opened)[0], is_cut_up
    radius = _slit_radius(mask, largest)
    if len(holes) >= _MANY:
        widths = [4 * cv2.contourArea(hole) / cv2.arcLength(hole, True) for hole in holes]
        radius = max(radius, min(0.6 * float(np.quantile(widths, 0.9)) + 1, widest / 2))
    closed = [without_dents(one, radius) for one in pieces] if radius else pieces
    return closed, is_cut_up


def _slit_radius(mask: Image, piece: Ints) -> float:
    """What closes a long, thin cut such as a zip makes, or 0. The tip of a notch is far smaller."""
    unit = cv2.contourArea(piece) ** 0.5
    width, there_and_back = int(_WIDEST_SLIT * unit) | 1, int(0.3 * unit) + 1
    points = piece.astype(np.float32).view(np.complex64)
    if np.abs(points[there_and_back:] - points[:-there_and_back]).min() > width + 1:
        return 0
    mask = mask[window_about(piece, 12)]
    cloth = cv2.countNonZero(mask)
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((width, width), np.uint8))
    return width / 2 if cv2.countNonZero(closed) - cloth > 0.2 * width * unit else 0


def _bands(pieces: Sequence[Ints], mask: Image, picture: Image) -> Image:
    """Bridges across single bands: long, even gaps with like cloth on both sides."""
    bridges = np.zeros_like(mask)
    largest, *others = sorted(pieces, key=cv2.contourArea, reverse=True)[:_MANY]
    rim, unit = largest[:, 0] @ np.array([1, 1j]), cv2.contourArea(largest) ** 0.5
    for piece in (other for other in others if len(other) >= 0.04 * len(largest)):
        every = 1 + len(piece) // 120
        apart = np.abs(piece[::every] @ np.array([1, 1j]) - rim).min(axis=1)
        gap = 1.04 * float(apart.min()) + 1.6
        facing, nearly = (every * np.count_nonzero(apart <= gap + more) for more in (0, 4))
        # The side of a heap curves away, where a band's runs level and then ends.
        is_level = facing > max(0.7 * gap, _SHORTEST_BAND * len(piece), 0.75 * (nearly - 8))
        if gap > _WIDEST_BAND * unit or not is_level:
            continue
        one, other = (filled([own], mask.shape) for own in (largest, piece))
        colours = [cv2.mean(picture, cv2.bitwise_and(own, mask)) for own in (one, other)]
        if np.ptp(colours, axis=0).max() < _LIKE_COLOUR:
            beside = [cv2.distanceTransform(~own, cv2.DIST_L2, 5) for own in (one, other)]
            bridges[beside[0] + beside[1] <= gap + 1] = 255
    return bridges

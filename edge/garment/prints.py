"""Undoing the cuts that a print in the mat's colour makes in a silhouette."""

from collections.abc import Sequence

import cv2
import numpy as np

from hemlight.arrays import Image, Ints

WIDEST_STRIPE = 0.05
"""As a share of the picture's diagonal."""
_SPECK_PIXELS = 20
_LIKE_COLOUR = 45
_LEAST_SHARE_FACING = 0.3


def close_prints(mask: Image, picture: Image) -> list[Ints]:
    """The outer contours of a mask, with pieces of one cloth joined and dense prints closed."""
    pieces, holes = _contours(mask)
    widest = WIDEST_STRIPE * float(np.hypot(*mask.shape))
    if _may_be_cut(pieces, picture, widest):
        mask = _join(pieces, mask, picture, widest)
        pieces, holes = _contours(mask)
    if len(holes) >= 5:
        widths = [4 * cv2.contourArea(hole) / cv2.arcLength(hole, True) for hole in holes]
        radius = min(0.6 * float(np.quantile(widths, 0.9)) + 1, widest / 2)
        return [_closed_alone(piece, mask.shape, radius) for piece in pieces]
    return pieces


def _contours(mask: Image) -> tuple[list[Ints], list[Ints]]:
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    areas = [cv2.contourArea(contour, oriented=True) for contour in contours]
    pairs = list(zip(contours, areas, strict=True))
    pieces = [contour for contour, area in pairs if area < -_SPECK_PIXELS]
    return pieces, [contour for contour, area in pairs if area > 4]


def _may_be_cut(pieces: Sequence[Ints], picture: Image, widest: float) -> bool:
    """A quick test, so that a plain garment beside a keyboard pays for no joining."""
    if len(pieces) > 6:
        return True
    rims = [piece[:: 1 + len(piece) // 60, 0] @ np.array([1, 1j]) for piece in pieces]
    return any(
        (np.abs(small[:, None] - large).min(axis=1) < widest).mean() > _LEAST_SHARE_FACING
        for small in rims
        for large in rims
        if small is not large
    )


def _join(pieces: Sequence[Ints], mask: Image, picture: Image, widest: float) -> Image:
    """Bridge the narrowest gaps first, so that stripes close before a sleeve meets the body."""
    filled = np.zeros_like(mask)
    cv2.drawContours(filled, list(pieces), -1, (255,), cv2.FILLED)
    for radius in widest / np.array([12, 7, 4, 2.8, 2]):
        count, labels = cv2.connectedComponents(filled)
        if count <= 2:
            break
        shown = np.where(mask, labels, 0).ravel()
        sums = [np.bincount(shown, channel, count) for channel in picture.reshape(-1, 3).T]
        colours = np.column_stack(sums) / (np.bincount(shown, minlength=count)[:, None] + 1e-9)
        filled |= _bridges(_closed(filled, radius) & ~filled, labels, colours)
    return mask | (filled & ~_filled_holes(pieces, mask))


def _filled_holes(pieces: Sequence[Ints], mask: Image) -> Image:
    filled = np.zeros_like(mask)
    cv2.drawContours(filled, list(pieces), -1, (255,), cv2.FILLED)
    return filled


def _bridges(gaps: Image, labels: Ints, colours: np.ndarray) -> Image:
    """The gaps that run along a good share of one piece and have like cloth on the other side."""
    count, gap_labels = cv2.connectedComponents(gaps)
    square = np.ones((3, 3), np.uint8)
    rim = (labels > 0) & (cv2.dilate((labels == 0).view(np.uint8), square) > 0)
    beside = cv2.dilate(gap_labels.astype(np.uint16), square)[rim].astype(int)
    contact = np.bincount(beside * len(colours) + labels[rim], minlength=count * len(colours))
    contact = contact.reshape(count, len(colours))
    shares = contact / (contact.sum(axis=0) + 1e-9)
    joins = np.zeros(count, np.uint8)
    for gap in np.flatnonzero((contact[1:] > 2).sum(axis=1) > 1) + 1:
        one, other = np.argsort(contact[gap])[-2:]
        alike = np.abs(colours[one] - colours[other]).max() < _LIKE_COLOUR
        joins[gap] = 255 * (alike and shares[gap].max() > _LEAST_SHARE_FACING)
    return joins[gap_labels]


def _closed_alone(piece: Ints, shape: tuple[int, ...], radius: float) -> Ints:
    if len(piece) < 100:
        return piece
    canvas = np.zeros(shape, np.uint8)
    cv2.drawContours(canvas, [piece], -1, (255,), cv2.FILLED)
    return max(_contours(_closed(canvas, radius))[0], key=len, default=piece)


def _closed(mask: Image, radius: float) -> Image:
    """Closing by a disc, at a cost that does not grow with it."""
    margin = int(radius) + 2
    padded = cv2.copyMakeBorder(~mask, *[margin] * 4, cv2.BORDER_CONSTANT, value=(255,))
    grown = cv2.distanceTransform(padded, cv2.DIST_L2, 5) <= radius
    shrunk = cv2.distanceTransform(grown.view(np.uint8), cv2.DIST_L2, 5) > radius
    return mask | shrunk[margin:-margin, margin:-margin] * np.uint8(255)

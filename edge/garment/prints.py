"""Undoing the cuts that a print in the mat's colour makes in a silhouette."""

from collections.abc import Sequence

import cv2
import numpy as np

from hemlight.arrays import Floats, Image, Ints

WIDEST_STRIPE = 0.05
"""As a share of the picture's diagonal."""
_MANY = 5
_SPECK_PIXELS = 20
_LIKE_COLOUR = 45
_LEAST_SHARE_FACING = 0.3


def close_prints(mask: Image, picture: Image) -> tuple[list[Ints], float]:
    """The outer contours of a mask, with pieces of one cloth joined and dense prints closed.

    Also the width of any stripes that were bridged, since one more may lie unseen at the edge.
    """
    pieces, holes = _contours(mask)
    widest, stripe = WIDEST_STRIPE * float(np.hypot(*mask.shape)), 0.0
    inner = [piece for piece in pieces if not on_border(piece, mask.shape)]
    if _may_be_cut(inner, widest):
        bridges, stripe = _join(inner, mask, picture, widest)
        pieces, holes = _contours(mask | bridges)
    radius = stripe / 2
    if len(holes) >= _MANY:
        widths = [4 * cv2.contourArea(hole) / cv2.arcLength(hole, True) for hole in holes]
        radius = max(radius, min(0.6 * float(np.quantile(widths, 0.9)) + 1, widest / 2))
    return [_closed_alone(one, mask.shape, radius) if radius else one for one in pieces], stripe


def on_border(contour: Ints, shape: tuple[int, ...]) -> bool:
    left, top, width, height = cv2.boundingRect(contour)
    return min(left, top, shape[1] - left - width, shape[0] - top - height) == 0


def _contours(mask: Image) -> tuple[list[Ints], list[Ints]]:
    contours: Sequence[Image] = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    areas = [cv2.contourArea(contour, oriented=True) for contour in contours]
    pairs = list(zip(contours, areas, strict=True))
    pieces = [contour for contour, area in pairs if area < -_SPECK_PIXELS]
    return pieces, [contour for contour, area in pairs if area > 4]


def _may_be_cut(pieces: Sequence[Ints], widest: float) -> bool:
    """A quick test, so that a plain garment beside a keyboard pays for no joining."""
    if len(pieces) > _MANY:
        return True
    rims = [piece[:: 1 + len(piece) // 60, 0] @ np.array([1, 1j]) for piece in pieces]
    return any(
        (np.abs(small[:, None] - large).min(axis=1) < widest).mean() > _LEAST_SHARE_FACING
        for small in rims
        for large in rims
        if small is not large
    )


def _join(
    pieces: Sequence[Ints], mask: Image, picture: Image, widest: float
) -> tuple[Image, float]:
    """Bridge the narrowest gaps first, so that stripes close before a sleeve meets the body.

    Returns the bridges and, for a striped cloth, the width of its stripes.
    """
    apart = _filled(pieces, mask.shape)
    joined, stripes, striped = apart.copy(), 0.0, len(pieces) >= _MANY
    for radius in widest / np.array([12, 7, 4, 2.8, 2]):
        count, labels = cv2.connectedComponents(joined)
        if count <= 2:
            break
        shown = np.where(mask, labels, 0).ravel()
        sums = [np.bincount(shown, channel, count) for channel in picture.reshape(-1, 3).T]
        colours = np.column_stack(sums) / (np.bincount(shown, minlength=count)[:, None] + 1e-9)
        joined |= _bridges(_closed(joined, radius) & ~joined, labels, colours, striped)
        if count - cv2.connectedComponents(joined)[0] >= _MANY - 1:
            stripes = 2 * radius
    return joined & ~apart, stripes


def _filled(pieces: Sequence[Ints], shape: tuple[int, ...]) -> Image:
    return cv2.drawContours(np.zeros(shape, np.uint8), list(pieces), -1, (255,), cv2.FILLED)


def _bridges(gaps: Image, labels: Image, colours: Floats, striped: bool) -> Image:
    """The gaps that run along a good share of one piece, between stripes or between like cloth."""
    count, gap_labels = cv2.connectedComponents(gaps)
    square = np.ones((3, 3), np.uint8)
    rim = (labels > 0) & (cv2.dilate((labels == 0).view(np.uint8), square) > 0)
    beside = cv2.dilate(gap_labels.astype(np.uint16), square)[rim].astype(int)
    contact = np.bincount(beside * len(colours) + labels[rim], minlength=count * len(colours))
    contact = contact.reshape(count, len(colours))
    shares = contact / (contact.sum(axis=0) + 1e-9)
    joins, areas = np.zeros(count, np.uint8), np.bincount(gap_labels.ravel())
    for gap in np.flatnonzero((contact[1:] > 2).sum(axis=1) > 1) + 1:
        one, other = np.argsort(contact[gap])[-2:]
        alike = np.abs(colours[one] - colours[other]).max() < _LIKE_COLOUR
        slender = contact[gap, one] ** 2 > 3 * areas[gap]
        joins[gap] = 255 * (
            (striped or (alike and slender)) and shares[gap].max() > _LEAST_SHARE_FACING
        )
    return joins.take(np.asarray(gap_labels, int))


def _closed_alone(piece: Ints, shape: tuple[int, ...], radius: float) -> Ints:
    if len(piece) < 100:
        return piece
    return max(_contours(_closed(_filled([piece], shape), radius))[0], key=len, default=piece)


def _closed(mask: Image, radius: float) -> Image:
    """Closing by a disc, at a cost that does not grow with it."""
    margin = int(radius) + 2
    padded = np.pad(~mask, margin, constant_values=255)
    grown = cv2.distanceTransform(padded, cv2.DIST_L2, 5) <= radius
    shrunk = cv2.distanceTransform(grown.view(np.uint8), cv2.DIST_L2, 5) > radius
    return np.where(shrunk[margin:-margin, margin:-margin], np.uint8(255), mask)

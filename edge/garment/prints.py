"""Undoing the cuts that a print in the mat's colour makes in a silhouette."""

from collections.abc import Sequence

import cv2
import numpy as np

from hemlight.arrays import Image, Ints
from hemlight.garment.pinches import opened_pinches

WIDEST_STRIPE = 0.05
"""As a share of the picture's diagonal."""
_MANY = 5
_WIDEST_SLIT = 0.026
"""As a share of the square root of the area."""
_SPECK_PIXELS = 8
_LIKE_COLOUR = 45
_LEAST_SHARE_FACING = 0.3


def close_prints(mask: Image, picture: Image) -> tuple[list[Ints], float]:
    """The outer contours of a mask, with pieces of one cloth joined and dense prints closed.

    Also the width of any stripes that were bridged, since one more may lie unseen at the edge.
    """
    pieces, holes = _contours(mask)
    widest, stripe = WIDEST_STRIPE * float(np.hypot(*mask.shape)), 0.0
    inner = [piece for piece in pieces if not on_border(piece, mask.shape)]
    if len(inner) >= _MANY:
        stripes, stripe = _stripes(inner, mask.shape, widest)
    if stripe:
        pieces, holes = _contours(mask | _closed(_filled(stripes, mask.shape), 0.6 * stripe + 1))
    elif len(inner) > 1 and (bridges := _bands(inner, mask, picture, widest)).any():
        pieces, holes = _contours(mask | bridges)
    elif inner and (opened := opened_pinches(mask, max(inner, key=len), holes)) is not None:
        return _contours(opened)[0], 0
    radius = max(0.7 * stripe, _slit_radius(mask))
    if len(holes) >= _MANY:
        widths = [4 * cv2.contourArea(hole) / cv2.arcLength(hole, True) for hole in holes]
        radius = max(radius, min(0.6 * float(np.quantile(widths, 0.9)) + 1, widest / 2))
    return [_closed_alone(one, mask.shape, radius) if radius else one for one in pieces], stripe


def _slit_radius(mask: Image) -> float:
    """What closes a long, thin cut such as a zip makes, or 0. The tip of a notch is far smaller."""
    cloth = cv2.countNonZero(mask)
    width = int(_WIDEST_SLIT * cloth**0.5) | 1
    closed = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((width, width), np.uint8))
    return width / 2 if cv2.countNonZero(closed) - cloth > 0.2 * width * cloth**0.5 else 0


def on_border(contour: Ints, shape: tuple[int, ...]) -> bool:
    left, top, width, height = cv2.boundingRect(contour)
    return min(left, top, shape[1] - left - width, shape[0] - top - height) == 0


def _contours(mask: Image) -> tuple[list[Ints], list[Ints]]:
    contours: Sequence[Image] = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    areas = [cv2.contourArea(contour, oriented=True) for contour in contours]
    pairs = list(zip(contours, areas, strict=True))
    pieces = [contour for contour, area in pairs if area < -_SPECK_PIXELS]
    return pieces, [contour for contour, area in pairs if area > 4]


def _stripes(
    pieces: Sequence[Ints], shape: tuple[int, ...], widest: float
) -> tuple[list[Ints], float]:
    """The pieces of a striped cloth, and the gap that joins most of them; or none, and 0."""
    areas = np.array([cv2.contourArea(piece) for piece in pieces])
    distances = cv2.distanceTransform(~_filled(pieces, shape), cv2.DIST_L2, 5)
    x, y = np.array([piece[0, 0] for piece in pieces]).T
    gaps, groups = np.geomspace(3, widest, 11), []
    for gap in gaps:
        labels = cv2.connectedComponents((distances <= gap / 2).view(np.uint8))[1][y, x].astype(int)
        groups.append(labels == np.bincount(labels, np.sqrt(areas)).argmax())
    sizes = np.array(groups) @ np.sqrt(areas)
    chosen = min(int(np.argmax(sizes >= 0.9 * sizes.max())) + 1, len(gaps) - 1)
    own = areas[groups[chosen]]
    # Specks on a rough table gather round a garment too, but add next to nothing to it.
    if len(own) < _MANY or own.sum() < 1.12 * own.max():
        return [], 0
    return [pieces[index] for index in np.flatnonzero(groups[chosen]).tolist()], float(gaps[chosen])


def _bands(pieces: Sequence[Ints], mask: Image, picture: Image, widest: float) -> Image:
    """Bridges across single bands: long, narrow gaps with like cloth on both sides."""
    bridges = np.zeros_like(mask)
    largest, *others = sorted(pieces, key=cv2.contourArea, reverse=True)[:_MANY]
    rim = largest[:, 0] @ np.array([1, 1j])
    for piece in others:
        apart = np.abs(piece[:: 1 + len(piece) // 60] @ np.array([1, 1j]) - rim).min(axis=1)
        gap = float(np.quantile(apart, _LEAST_SHARE_FACING))
        even = gap < 1.5 * apart.min() + 2
        if not even or gap > min(widest, 0.15 * len(piece)) or len(piece) < 0.04 * len(largest):
            continue
        one, other = (_filled([own], mask.shape) for own in (largest, piece))
        colours = [cv2.mean(picture, cv2.bitwise_and(own, mask)) for own in (one, other)]
        if np.ptp(colours, axis=0).max() < _LIKE_COLOUR:
            beside = [cv2.distanceTransform(~own, cv2.DIST_L2, 5) for own in (one, other)]
            bridges[beside[0] + beside[1] <= gap + 2] = 255
    return bridges


def _filled(pieces: Sequence[Ints], shape: tuple[int, ...]) -> Image:
    return cv2.drawContours(np.zeros(shape, np.uint8), list(pieces), -1, (255,), cv2.FILLED)


def _closed_alone(piece: Ints, shape: tuple[int, ...], radius: float) -> Ints:
    if len(piece) < 100:
        return piece
    whole = _filled([piece], shape)
    closed = _closed(whole, radius)
    # A dent at the end of a wider hollow is no print, but a crotch or an armpit.
    hollows: Image = cv2.subtract(_closed(closed, 3 * radius), closed)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(hollows)
    wide = (stats[:, cv2.CC_STAT_AREA] > max(5 * radius**2, 100)).take(np.asarray(labels, int)) & (
        hollows > 0
    )
    count, joined = cv2.connectedComponents(
        cv2.add(cv2.subtract(closed, whole), hollows), connectivity=4
    )
    in_notch = np.bincount(joined[wide], minlength=count) > 0
    closed[in_notch.take(np.asarray(joined, int))] = 0
    return max(_contours(closed)[0], key=len, default=piece)


def _closed(mask: Image, radius: float) -> Image:
    """Closing by a disc, at a cost that does not grow with it."""
    margin = int(radius) + 2
    padded = np.pad(~mask, margin, constant_values=255)
    grown = cv2.distanceTransform(padded, cv2.DIST_L2, 5) <= radius
    shrunk = cv2.distanceTransform(grown.view(np.uint8), cv2.DIST_L2, 5) > radius
    return np.where(shrunk[margin:-margin, margin:-margin], np.uint8(255), mask)

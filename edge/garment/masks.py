"""Silhouettes as masks and as contours, and closing their dents."""

from collections.abc import Sequence

import cv2
import numpy as np

from hemlight.arrays import Image, Ints

NEIGHBOURS = np.ones((3, 3), np.uint8)
_SPECK_PIXELS = 8


def window_about(shape: Image | Ints, margin: int) -> tuple[slice, slice]:
    """The rows and columns that hold a mask's pixels or a contour's points, with a margin."""
    left, top, across, down = cv2.boundingRect(shape)
    return (
        slice(max(top - margin, 0), top + down + margin),
        slice(max(left - margin, 0), left + across + margin),
    )


def quantile(picture: Image, mask: Image, share: float) -> int:
    counts = cv2.calcHist([picture], [0], mask, [256], [0, 256]).cumsum()
    return int(counts.searchsorted(share * counts[-1]))


def on_border(contour: Ints, shape: tuple[int, ...]) -> bool:
    left, top, width, height = cv2.boundingRect(contour)
    return min(left, top, shape[1] - left - width, shape[0] - top - height) == 0


def pieces_and_holes(mask: Image) -> tuple[list[Ints], list[Ints]]:
    contours: Sequence[Image] = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    areas = [cv2.contourArea(contour, oriented=True) for contour in contours]
    pairs = list(zip(contours, areas, strict=True))
    pieces = [contour for contour, area in pairs if area < -_SPECK_PIXELS]
    return pieces, [contour for contour, area in pairs if area > 4]


def filled(pieces: Sequence[Ints], shape: tuple[int, ...]) -> Image:
    return cv2.drawContours(np.zeros(shape, np.uint8), list(pieces), -1, (255,), cv2.FILLED)


def without_dents(piece: Ints, radius: float, deepest: float = np.inf) -> Ints:
    """One piece, closed by a disc but for the tips of its notches, and dents over `deepest`."""
    if len(piece) < 100:
        return piece
    left, top, across, down = cv2.boundingRect(piece)
    corner = np.array([left - 1, top - 1], np.int32)
    whole = filled([piece - corner], (down + 2, across + 2))
    closed = closed_by_disc(whole, radius)
    # A dent at the end of a wider hollow is no print, but a crotch or an armpit.
    hollows: Image = cv2.subtract(closed_by_disc(closed, 3 * radius), closed)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(hollows)
    wide = (stats[:, cv2.CC_STAT_AREA] > max(5 * radius**2, 100)).take(np.asarray(labels, int)) & (
        hollows > 0
    )
    count, joined = cv2.connectedComponents(
        cv2.add(cv2.subtract(closed, whole), hollows), connectivity=4
    )
    if deepest < np.inf:
        wide |= (cv2.distanceTransform(closed, cv2.DIST_L2, 3) > deepest) & (whole == 0)
    in_notch = np.bincount(joined[wide], minlength=count) > 0
    closed[in_notch.take(np.asarray(joined, int))] = 0
    return max((one + corner for one in pieces_and_holes(closed)[0]), key=len, default=piece)


def closed_by_disc(mask: Image, radius: float) -> Image:
    """Closing by a disc, at a cost that does not grow with it."""
    margin = int(radius) + 2
    padded = np.pad(~mask, margin, constant_values=255)
    grown = cv2.distanceTransform(padded, cv2.DIST_L2, 5) <= radius
    shrunk = cv2.distanceTransform(grown.view(np.uint8), cv2.DIST_L2, 5) > radius
    return np.where(shrunk[margin:-margin, margin:-margin], np.uint8(255), mask)

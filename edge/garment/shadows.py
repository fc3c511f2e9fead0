"""Taking out of a silhouette the shadows, glare and creased sheet that colour alone let in.

Cloth ends at a sharp edge. A patch of table that merely looks odd fades into the rest of it.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from hemlight.arrays import Flags, Image
from hemlight.garment.masks import NEIGHBOURS, filled, pieces_and_holes, quantile, window_about
from hemlight.native.colours import oddness

_LEAST_OPEN = 0.3
_SURE = 0.6
_BINS, _RAREST = 16, 0.0015
_CORE = 0.08
"""How far in from the edge no shadow reaches, as a share of the square root of the area."""


def shadows_in(mask: Image, picture: Image, *, deep: bool = False) -> Image:
    """The part of a thumbnail's mask that is near the table's colour and is open to the table.

    A `deep` shadow may be of any colour that the middle of the garment lacks, and fade steeply.
    """
    box = window_about(mask, 12)
    shadows = np.zeros_like(mask)
    shadows[box] = _shadows_in(mask[box], picture[box], deep)
    return shadows


def _shadows_in(mask: Image, picture: Image, deep: bool) -> Image:
    bare = cv2.erode(~mask, NEIGHBOURS)
    if not bare.any():
        return np.zeros_like(mask)
    smooth = cv2.medianBlur(picture, 3)
    channels = cv2.split(smooth)[:3]
    mat = [quantile(channel[::5], bare[::5], 0.5) for channel in channels]
    apart = oddness(smooth, cv2.add(np.zeros_like(smooth), np.array([*mat, 0.0])), 0.6)
    odd = cv2.bitwise_and(mask, _where(apart > int(_SURE * quantile(apart, mask, 0.6))))
    sure: Image = cv2.morphologyEx(
        _like_middle(odd, smooth) if deep else odd, cv2.MORPH_OPEN, NEIGHBOURS
    )
    sure_rim = cv2.morphologyEx(sure, cv2.MORPH_GRADIENT, NEIGHBOURS)
    if not sure_rim.any():
        return sure_rim
    gentle = _where((_soft if deep else _gentle)(channels, sure_rim, bare))
    beside_cloth = cv2.dilate(sure, NEIGHBOURS, iterations=3)
    shadows: Image = np.zeros_like(mask)
    for _ in range(2):
        shadows |= _open_patches(
            mask & ~shadows & ~sure & gentle, (~mask | shadows) & gentle, beside_cloth
        )
    return cv2.bitwise_and(cv2.dilate(shadows, NEIGHBOURS, iterations=2), cv2.subtract(mask, sure))


def _like_middle(mask: Image, picture: Image) -> Image:
    """The part of a mask whose colours are common well inside it."""
    depth = cv2.distanceTransform(filled(pieces_and_holes(mask)[0], mask.shape), cv2.DIST_L2, 3)
    deep_inside = depth > min(_CORE * cv2.countNonZero(mask) ** 0.5, 0.6 * depth.max())
    core = cv2.bitwise_and(mask, _where(deep_inside))
    counts = cv2.calcHist([picture], [0, 1, 2], core, [_BINS] * 3, [0, 256] * 3)
    blue, green, red, _ = cv2.split(picture // (256 // _BINS))
    return mask & _where((counts > _RAREST * counts.sum())[blue, green, red])


def _gentle(channels: Sequence[Image], rim: Image, bare: Image) -> Flags:
    """Where the colour changes little, beside the garment's `rim` and the `bare` table's grain."""
    slopes, broad_slopes = _change(channels, 3), _change(channels, 7)
    edge, grain = quantile(slopes, rim, 0.6), quantile(slopes[::3], bare[::3], 0.9)
    # A shadow's border may be steep, but it goes on changing where a hem's is over at once.
    blurred = slopes < np.minimum(cv2.convertScaleAbs(broad_slopes, alpha=0.55), round(0.3 * edge))
    return blurred | (slopes < round(min(max(grain, 10), 0.45 * edge)))


def _soft(channels: Sequence[Image], rim: Image, bare: Image) -> Flags:
    """Where a blur would take little from the change in colour, however steep that is."""
    blurred = [cv2.blur(channel, (7, 7)) for channel in channels]
    lost = cv2.addWeighted(_change(channels, 3), 1, _change(blurred, 3), -1.3, 0)
    edge, grain = quantile(lost, rim, 0.6), quantile(lost[::3], bare[::3], 0.9)
    return lost <= min(max(grain, 4, 0.12 * edge), 0.45 * edge)


def _change(channels: Sequence[Image], side: int) -> Image:
    """The largest range of any channel, in a square about each pixel."""
    square = np.ones((side, side), np.uint8)
    blue, green, red = (cv2.morphologyEx(one, cv2.MORPH_GRADIENT, square) for one in channels)
    return cv2.max(cv2.max(blue, green), red)


def _open_patches(doubtful: Image, table: Image, beside_cloth: Image) -> Image:
    """The patches that meet the table along much of the rim that cloth does not bound."""
    meets = cv2.dilate(table, NEIGHBOURS)
    contours, _ = cv2.findContours(doubtful, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    patches = np.zeros_like(doubtful)
    if not contours:
        return patches
    x, y = np.concatenate(contours)[:, 0].T
    starts = np.cumsum([0, *map(len, contours[:-1])])
    met, free = (
        np.add.reduceat(part > 0, starts, dtype=int)
        for part in (meets[y, x], meets[y, x] | ~beside_cloth[y, x])
    )
    opened = [contours[index] for index in np.flatnonzero(met > _LEAST_OPEN * free + 1).tolist()]
    return cv2.bitwise_and(cv2.drawContours(patches, opened, -1, (255,), cv2.FILLED), doubtful)


def _where(condition: Flags) -> Image:
    return condition.view(np.uint8) * np.uint8(255)

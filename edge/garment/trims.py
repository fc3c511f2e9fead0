"""Cuffs, hems and waistbands of another colour, which colour alone may leave out of an outline."""

from collections.abc import Iterator

import cv2
import numpy as np

from hemlight.arrays import Image, Ints
from hemlight.garment.background import GROUND_SQUARE, Survey
from hemlight.garment.masks import NEIGHBOURS, filled, pieces_and_holes
from hemlight.garment.rims import Rim, runs_of

_FEWEST_SPOTS, _MOST_COLOURS = 6, 4
_WIDEST = 22
"""In the thumbnail's pixels."""
_SHORTEST = 0.125
"""As a share of the square root of the area."""
_LEAST_OBLONG = 0.68
_MOST_OF_TABLE = 0.004
_LEAST_PATCH = np.ones((2, 2), np.uint8)


def trims_of(rim: Rim, picture: Image, survey: Survey) -> list[Ints]:
    """The contours, on the thumbnail, of any bands of cloth that lie along an outline."""
    if not (runs := runs_of(rim.beyond > rim.step)):
        return []
    shape = picture.shape[:2]
    edge, middles = (
        ((rim.outward(share) + 0.5) // rim.step).clip(0, np.flip(shape) - 1).astype(np.int32)
        for share in (0, 0.5)
    )
    outside = ~filled([edge], shape)
    return [
        trim
        for run in runs[-_MOST_COLOURS:]
        for trim in _bands_like(middles[run], outside, picture, survey)
    ]


def sewn_on(trims: list[Ints], chance: Image) -> Image:
    """The blend of two colours along a seam is like neither, and must be filled in."""
    mask = filled(trims, chance.shape)
    closed = cv2.morphologyEx(cv2.max(mask, chance), cv2.MORPH_CLOSE, NEIGHBOURS, iterations=2)
    return cv2.max(chance, cv2.bitwise_and(closed, cv2.dilate(mask, NEIGHBOURS, iterations=4)))


def _bands_like(spots: Ints, outside: Image, picture: Image, survey: Survey) -> Iterator[Ints]:
    """The band that holds the spots, and any like it: a shadow may hide the other cuff's edge."""
    x, y = spots.T
    colour = np.median(picture[y, x], axis=0)
    ground = survey.ground[y // GROUND_SQUARE, x // GROUND_SQUARE]
    latitude = 0.35 * np.median(np.abs(colour - ground)[:, :3].max(axis=1))
    like = cv2.inRange(picture, colour - latitude, colour + latitude) & outside
    far: Image = cv2.erode(outside, NEIGHBOURS, iterations=_WIDEST)
    # Planks and tiles have crisp edges too, but their colours come again all over the table.
    if cv2.countNonZero(like & far) > _MOST_OF_TABLE * cv2.countNonZero(far):
        return
    beside = cv2.dilate(~outside, NEIGHBOURS, iterations=3)
    shortest, bands, width = _SHORTEST * cv2.countNonZero(~outside) ** 0.5, [], np.inf
    for piece in pieces_and_holes(cv2.morphologyEx(like & ~far, cv2.MORPH_OPEN, _LEAST_PATCH))[0]:
        across, along = sorted(np.add(cv2.minAreaRect(piece)[1], 1))
        own = filled([piece], outside.shape)
        # The shadow of a hard light is crisp, but tapers.
        is_band = along > shortest and cv2.countNonZero(own) > _LEAST_OBLONG * across * along
        if is_band and (own & beside).any():
            bands.append((across, piece))
            width = across if np.count_nonzero(own[y, x]) >= _FEWEST_SPOTS else width
    yield from (piece for across, piece in bands if across > 0.7 * width)

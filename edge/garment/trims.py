"""Cuffs, hems and waistbands of another colour, which colour alone may leave out of an outline."""

from collections.abc import Iterator

import cv2
import numpy as np

from hemlight.arrays import Image, Ints, Points
from hemlight.garment.background import Survey, Thumbnail
from hemlight.garment.masks import SQUARE, filled, pieces_and_holes
from hemlight.native.trims import find_trims

_SCOUTED = 5
"""One point in this many is tried first, since most garments have no trim."""
_FEWEST_POINTS, _MOST_COLOURS = 6, 4
_WIDEST = 22
"""In the thumbnail's pixels."""
_SHORTEST = 0.125
"""As a share of the square root of the area."""
_LEAST_OBLONG = 0.68
_MOST_OF_TABLE = 0.004
_PAIR = np.ones((2, 2), np.uint8)


def trims_of(outline: Points, frame: Image, small: Thumbnail, survey: Survey) -> list[Ints]:
    """The contours, on the thumbnail, of any bands of cloth that lie along an outline."""
    if not find_trims(frame, survey.ground, small.step, outline, _SCOUTED).any():
        return []
    beyond = find_trims(frame, survey.ground, small.step, outline, 1)
    shape = small.picture.shape[:2]
    rim, middles = (
        ((points + 0.5) // small.step).astype(np.int32).clip(0, np.flip(shape) - 1)
        for points in (outline, outline + beyond / 2)
    )
    outside = ~filled([rim.astype(np.int32)], shape)
    found = np.flatnonzero(beyond.any(axis=1) & (outside[middles[:, 1], middles[:, 0]] > 0))
    runs = sorted(np.split(found, np.flatnonzero(np.diff(found) > 4) + 1), key=len)
    return [
        trim
        for run in runs[-_MOST_COLOURS:]
        if len(run) >= _FEWEST_POINTS
        for trim in _bands_like(middles[run], outside, small.picture, survey)
    ]


def _bands_like(spots: Ints, outside: Image, picture: Image, survey: Survey) -> Iterator[Ints]:
    """The band that holds the spots, and any like it: a shadow may hide the other cuff's edge."""
    x, y = spots.T
    colour = np.median(picture[y, x], axis=0)
    latitude = 0.35 * np.median(np.abs(colour - survey.ground[y // 8, x // 8])[:, :3].max(axis=1))
    like = cv2.inRange(picture, colour - latitude, colour + latitude) & outside
    far = cv2.erode(outside, SQUARE, iterations=_WIDEST)
    # Planks and tiles have crisp edges too, but their colours come again all over the table.
    if cv2.countNonZero(like & far) > _MOST_OF_TABLE * cv2.countNonZero(far):
        return
    beside = cv2.dilate(~outside, SQUARE, iterations=3)
    shortest, bands, width = _SHORTEST * cv2.countNonZero(~outside) ** 0.5, [], np.inf
    for piece in pieces_and_holes(cv2.morphologyEx(like & ~far, cv2.MORPH_OPEN, _PAIR))[0]:
        across, along = sorted(np.add(cv2.minAreaRect(piece)[1], 1))
        own = filled([piece], outside.shape)
        # The shadow of a hard light is crisp, but tapers.
        is_band = along > shortest and cv2.countNonZero(own) > _LEAST_OBLONG * across * along
        if is_band and (own & beside).any():
            bands.append((across, piece))
            width = across if np.count_nonzero(own[y, x]) >= _FEWEST_POINTS else width
    yield from (piece for across, piece in bands if across > 0.7 * width)

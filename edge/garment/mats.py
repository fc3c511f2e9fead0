"""A mat that is smaller than the view, and so is found first, as a thing on the table."""

import cv2
import numpy as np

from hemlight.arrays import Image
from hemlight.garment.background import LEAST_SIDE_PX
from hemlight.garment.outline import Outline
from hemlight.garment.segments import root_area
from hemlight.garment.things import find_outlines

_LEAST_OF_VIEW, _LEAST_COVERED = 0.12, 0.1
_MARGIN = 0.008
"""As a share of the square root of the mat's area."""


def outlines_on(mat: Outline, frame: Image) -> list[Outline]:
    """The large things that lie on it, if it is a large oblong and about square to the view."""
    side = root_area(mat.points)
    hull = cv2.convexHull(mat.points.astype(np.float32))
    corners = cv2.approxPolyDP(hull, 0.08 * side, closed=True)[:, 0]
    if len(corners) != 4 or side**2 < _LEAST_OF_VIEW * frame.shape[0] * frame.shape[1]:
        return []
    if abs(cv2.contourArea(corners) / side**2 - 1) > 0.02:  # a skirt's sides are less straight
        return []
    inner = np.sort(corners, axis=0)[1:3] + np.array([[1], [-1]]) * (_MARGIN * side + 2)
    (left, top), (right, bottom) = inner.clip(0, frame.shape[1::-1]).astype(int)
    width, height = right - left, bottom - top
    if min(width, height) < max(LEAST_SIDE_PX, side / 3) or not 0.7 < width * height / side**2 < 1:
        return []
    return [
        outline._replace(points=outline.points + np.array([left, top]))
        for outline in find_outlines(frame[top:bottom, left:right])
        if root_area(outline.points) ** 2 > _LEAST_COVERED * side**2
    ]

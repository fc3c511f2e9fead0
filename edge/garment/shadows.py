"""Taking out of a silhouette the shadows, glare and creased sheet that colour alone let in.

Cloth ends at a sharp edge. A patch of table that merely looks odd fades into the rest of it.
"""

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats, Image

_SQUARE = np.ones((3, 3), np.uint8)
_LEAST_OPEN = 0.3
_SURE = 0.6


def shadows_in(mask: Image, picture: Image) -> Image:
    """The part of a mask that is near the table's colour and is open to the table."""
    left, top, width, height = cv2.boundingRect(mask)
    box = np.s_[max(top - 12, 0) : top + height + 12, max(left - 12, 0) : left + width + 12]
    shadows = np.zeros_like(mask)
    shadows[box] = _shadows_in(mask[box], cv2.cvtColor(picture[box], cv2.COLOR_BGRA2BGR))
    return shadows


def _shadows_in(mask: Image, picture: Image) -> Image:
    bare = cv2.erode(~mask, _SQUARE)
    if not bare[::3, ::3].any():
        return np.zeros_like(mask)
    smooth = cv2.medianBlur(picture, 3)
    mat = np.median(smooth[::3, ::3][bare[::3, ::3] > 0], axis=0)
    apart = oddness(cv2.subtract(smooth, np.append(mat, 0), dtype=cv2.CV_32F), mat, 0.6)
    usual = float(np.quantile(apart[mask > 0][::7], 0.6))
    odd = cv2.bitwise_and(mask, _where(apart > _SURE * usual))
    sure: Image = cv2.morphologyEx(odd, cv2.MORPH_OPEN, _SQUARE)
    slopes, broad_slopes = _change(smooth, 3), _change(smooth, 7)
    sure_rim = cv2.morphologyEx(sure, cv2.MORPH_GRADIENT, _SQUARE)
    if not sure_rim.any():
        return sure_rim
    edge, grain = np.quantile(slopes[sure_rim > 0], 0.6), np.quantile(slopes[bare > 0][::7], 0.9)
    # A shadow's border may be steep, but it goes on changing where a hem's is over at once.
    blurred = (slopes < 0.3 * edge) & (slopes < 0.55 * broad_slopes)
    gentle = _where(blurred | (slopes < min(max(grain, 10), 0.45 * edge)))
    beside_cloth = cv2.dilate(sure, _SQUARE, iterations=3)
    shadows: Image = np.zeros_like(mask)
    for _ in range(2):
        shadows |= _open_patches(
            mask & ~shadows & ~sure & gentle, (~mask | shadows) & gentle, beside_cloth
        )
    return cv2.bitwise_and(cv2.dilate(shadows, _SQUARE, iterations=2), cv2.subtract(mask, sure))


def _change(picture: Image, side: int) -> Image:
    """The largest range of any channel, in a square about each pixel."""
    ranges = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8))
    return np.asarray(np.maximum.reduce(cv2.split(ranges)))


def oddness(apart: Image, mat: Floats, discount: float) -> Floats:
    """The size of each colour's difference from the table, less a share of any change of light."""
    ray = (mat + 8) / np.linalg.norm(mat + 8)
    weighed = cv2.transform(apart, np.eye(3) - discount * np.outer(ray, ray))
    return np.asarray(cv2.sqrt(cv2.transform(weighed * weighed, np.ones((1, 3)))))


def _open_patches(doubtful: Image, table: Image, beside_cloth: Image) -> Image:
    """The patches that meet the table along much of the rim that cloth does not bound."""
    count, patches = cv2.connectedComponents(doubtful, connectivity=4)
    contours, _ = cv2.findContours(doubtful, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    rim: Image = cv2.drawContours(np.zeros_like(doubtful), contours, -1, (255,))
    meeting = rim & cv2.dilate(table, _SQUARE)
    met, free = (
        np.bincount(patches[part > 0], minlength=count)
        for part in (meeting, rim & (meeting | ~beside_cloth))
    )
    return _where(met > _LEAST_OPEN * free + 1).take(np.asarray(patches, int))


def _where(condition: Flags) -> Image:
    return condition.view(np.uint8) * np.uint8(255)

"""Finding seams, pocket edges and buttons, which are relief but not wrinkles."""

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.filters import dilated, quantile_inside

LEAST_SLOPE = 0.1
PROMINENCE = 5.0  # in squared slope, over the rougher part of the cloth
SHORTEST_SEAM_MM = 60
BUTTON_MM = (8, 45)
REACH_MM = 5  # of a seam's shoulders and shadows


def find_sewn(energy: Floats, cloth: Flags) -> Flags:
    """Mark what is far steeper than the rest of the cloth, and is long and straight or round."""
    level = max(LEAST_SLOPE**2, PROMINENCE * quantile_inside(energy, cloth, 0.85))
    steep = (energy > level) & cloth
    if not steep.any():
        return steep
    sewn = dilated(_seams(steep) | _buttons(steep), REACH_MM) & cloth
    rest = cloth & ~sewn
    if sewn.any() and np.count_nonzero(rest) > np.count_nonzero(sewn):
        # The strongest of several creases stands out too, but not from the next strongest.
        peak = quantile_inside(energy, sewn & steep, 0.9)
        if peak > PROMINENCE * quantile_inside(energy, rest, 0.985):
            return sewn
    return np.zeros_like(cloth)


def _seams(steep: Flags) -> Flags:
    drawn = np.zeros(steep.shape, np.uint8)
    found = cv2.HoughLinesP(
        steep.astype(np.uint8), 1, np.pi / 180, SHORTEST_SEAM_MM // 2, None, SHORTEST_SEAM_MM, 4
    )
    if found is not None and _are_square(lines := found.reshape(-1, 2, 2)):
        cv2.polylines(drawn, list(lines), False, 1, 2 * REACH_MM)
    return dilated(drawn.view(bool), REACH_MM) & steep


def _are_square(lines: Floats) -> bool:
    """Seams run mostly along and across a garment. Straight creases run any way."""
    runs = (lines[:, 1] - lines[:, 0]) @ np.array([1, 1j])
    return bool(abs(np.sum(np.abs(runs) * np.exp(4j * np.angle(runs)))) > 0.5 * np.abs(runs).sum())


def _buttons(steep: Flags) -> Flags:
    drawn = np.zeros(steep.shape, np.uint8)
    for outline in cv2.findContours(steep.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        _, radius = cv2.minEnclosingCircle(outline)
        is_round = cv2.contourArea(outline) > 0.6 * np.pi * radius**2
        if is_round and BUTTON_MM[0] <= 2 * radius <= BUTTON_MM[1]:
            cv2.drawContours(drawn, [outline], 0, 1, cv2.FILLED)
    return drawn.view(bool)

"""Cloth that moved between two pictures.

Plain registration fails here, because the shading differs from light to light. But dye and relief
both give two aligned pictures a cross-spectrum that is real, of either sign. Squaring it removes
the sign, and what is left of its phase is twice the shift.
"""

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.filters import TINY, blurred
from hemlight.smoothness.optics import directions
from hemlight.smoothness.rectify import Rectified

WINDOW_MM = 192
LEAST_SHIFT_MM = 1.0
SHADOW_SHIFT_MM = 2.5  # along the light's own move, which shifts each thread's bright side
SIGNIFICANCE = 6.5  # standard deviations
PROMINENCE = 2.5  # over the match with no shift


def motion_fault(rectified: Rectified, readable: Flags, middle: tuple[int, int]) -> str | None:
    sides = [min(WINDOW_MM, side // 4 * 4) for side in readable.shape]
    top, left = np.clip(np.subtract(middle, WINDOW_MM // 2), 0, np.subtract(readable.shape, sides))
    window = np.s_[top : top + sides[0], left : left + sides[1]]
    weight = blurred(readable[window].astype(np.float32), 3) ** 4 * readable[window]
    weight *= cv2.createHanningWindow(sides[::-1], cv2.CV_32F) ** 0.5

    phases = [_doubled_phases(picture[window], weight) for picture in rectified.pictures]
    swings = np.diff(directions(rectified.angles) @ np.array([1, 1j]))
    for index, angle in enumerate(rectified.angles[1:]):
        if shift_mm := _shift_mm(phases[index], phases[index + 1], swings[index]):
            return (
                f"the cloth or the camera moved by about {shift_mm:.0f} mm between the pictures "
                f"lit from {rectified.angles[index]:g} and {angle:g} degrees"
            )
    return None


def _doubled_phases(picture: Floats, weight: Floats) -> Floats:
    detail = (blurred(picture, 0.8) - blurred(picture, 4)) * weight
    spectrum = cv2.dft(detail, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)[..., 0]
    power = spectrum.real**2 + spectrum.imag**2
    # Frequencies that hold next to nothing get less say, or soft rumples would drown in noise.
    return np.asarray(spectrum * spectrum * (1 / (power + 0.1 * power.mean() + TINY)))


def _shift_mm(first: Floats, second: Floats, swing: complex) -> float:
    cross = (first * second.conj())[..., None].view(np.float32)
    match = np.abs(cv2.idft(cross, flags=cv2.DFT_REAL_OUTPUT))
    down, across = (np.fft.fftfreq(side, 2 / side).astype("f4") for side in match.shape)
    shifts = (across + 1j * down[:, None]) * np.complex64(abs(swing) / swing)
    still = match[
        (shifts.real / SHADOW_SHIFT_MM) ** 2 + (shifts.imag / LEAST_SHIFT_MM) ** 2 < 1
    ].max()
    if match.max() > max(PROMINENCE * still, SIGNIFICANCE * np.sqrt(np.mean(match**2))):
        return float(abs(shifts.flat[match.argmax()]))
    return 0.0

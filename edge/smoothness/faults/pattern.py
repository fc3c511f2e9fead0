"""Whether the light and dark in a picture come from dye or from shading."""

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.filters import TINY, blurred, shrunk
from hemlight.smoothness.sweep import Sweep

HUE_SPREAD = 0.025
TWO_TONE_KURTOSIS = 2.0  # shading has about 3 or more, and two inks about 1
SECTORS = 36
RULED_SHARE = 0.9  # of the detail in the four strongest sectors
BLIND_SHARE = 0.2  # of the usual detail, in the direction that a light cannot show


def is_multicoloured(sweep: Sweep) -> bool:
    """Shading changes all the channels alike, so only dye changes their shares."""
    pictures = [shot.colour for shot in sweep.exposures.values() if shot.colour.ndim == 3]
    if not pictures:
        return False
    colour = shrunk(np.sum(pictures, axis=0, dtype=np.float32), 3)
    shares = colour / (colour @ np.ones((3, 3), np.float32) + 1)
    inside = shrunk(sweep.cloth.astype(np.float32), 3) > 0.5
    return bool(np.linalg.norm(cv2.meanStdDev(shares, mask=inside.view(np.uint8))[1]) > HUE_SPREAD)


def looks_like_shading(picture: Floats, inside: Flags, towards: Floats) -> bool:
    """Whether a picture could be wrinkles under just one of the lights.

    A light shows no wrinkle that runs towards it, which leaves a gap in the spectrum. Stripes and
    checks leave gaps too, but hold nearly all their detail in a few directions.
    """
    spread = picture[inside] - picture[inside].mean()
    if np.mean(spread**4) < TWO_TONE_KURTOSIS * np.mean(spread**2) ** 2:
        return False
    window = cv2.createHanningWindow(picture.shape[::-1], cv2.CV_32F)
    detail = (picture - blurred(picture, 5)) * blurred(inside.astype(np.float32), 2) ** 4 * window
    power = np.abs(np.fft.fft2(detail)) ** 2
    frequencies = np.fft.fftfreq(power.shape[1]) + 1j * np.fft.fftfreq(power.shape[0])[:, None]
    shares = np.bincount(_sector(frequencies).ravel(), power.ravel(), SECTORS)
    shares /= shares.sum() + TINY
    if np.sort(shares)[-4:].sum() > RULED_SHARE:
        return False
    blind = _sector(1j * (towards[:, 0] + 1j * towards[:, 1]))
    gaps = shares[(blind[:, None] + np.arange(-2, 3)) % SECTORS].mean(axis=1)
    return bool(gaps.min() < BLIND_SHARE / SECTORS)


def _sector(vectors: Floats) -> Floats:
    return np.asarray(np.rint(np.angle(vectors) * SECTORS / np.pi).astype(int) % SECTORS)

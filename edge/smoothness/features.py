"""The numbers that a grader sees. Training and the box both get them from here."""

from typing import Literal

import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.filters import blurred, mean_inside, quantile_inside, shrunk
from hemlight.smoothness.masking import masking_features
from hemlight.smoothness.optics import Optics
from hemlight.smoothness.relief import Relief, log_slope
from hemlight.smoothness.stereo import relit

Method = Literal["relief", "paper"]
"""`relief` is the default. `paper` is the published method: MS-SMF features and OCF-LNE."""

RELIGHTING_ANGLES = (0, 90)


def paper_features(pictures: Floats, cloth: Flags) -> Floats:
    """MS-SMF of rectified pictures, averaged over their lights."""
    return np.asarray(np.mean([masking_features(each, cloth) for each in pictures], axis=0).ravel())


def relief_features(relief: Relief, is_stereo: bool) -> Floats:
    """The severity, then what says which kind of wrinkle it is.

    That is: whether stereo was used, how the slope divides among widths, how unevenly it is
    spread, and the masking of the relief relit as white cloth.
    """
    severity = relief.severity
    widths, slopes, graded = [], list(relief.slopes), relief.graded
    for _ in range(4):
        slopes = [blurred(component, 1.0) for component in slopes]
        widths.append(log_slope(mean_inside(slopes[0] ** 2 + slopes[1] ** 2, graded)))
        slopes = [shrunk(component, 2) for component in slopes]
        graded = shrunk(graded.astype(np.float32), 2) > 0
    spread = [log_slope(quantile_inside(relief.energy, relief.graded, q)) for q in (0.5, 0.95)]

    white = np.array([relit(relief.slopes, angle, Optics().rise) for angle in RELIGHTING_ANGLES])
    pooled = [masking_features(picture, relief.graded) for picture in white]
    masking = np.mean(pooled, axis=(0, 2))[:, :2].ravel()
    return np.array([severity, is_stereo, *np.subtract(widths + spread, severity), *masking])

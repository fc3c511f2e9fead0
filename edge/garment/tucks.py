"""How far a tuck may put a measure out. It leaves a clean edge, so only symmetry gives it away."""

import numpy as np

from hemlight.arrays import Floats
from hemlight.garment.landmarks import Layout, Shape
from hemlight.garment.model import TypeModel
from hemlight.native.tucks import skews, waviness

# Lengths here are shares of the square root of the garment's area.
_GAIN, _GAIN_IF_CLEAN = 3, 7
"""A tuck that is nearly level hides far more cloth than shows as skew."""
_DEEPEST, _DEEPEST_IF_RULED = 0.15, 0.2
_RULED = 0.0003
"""A fold is straighter than this, and a sewn edge seldom is."""
_SLIGHT_SKEW, _PLAIN_SKEW = 0.3, 0.45
"""As shares of the usual."""


def skew(layout: Layout) -> Floats:
    """How much each distance between landmarks differs from its mirror image, for unit area."""
    twins = layout.type.twins or range(len(layout.landmarks))
    return skews(layout.landmarks, np.array(twins, np.intp), layout.root_area)


def tuck_slack(layout: Layout, shape: Shape, model: TypeModel) -> float:
    if model.usual_skew is None:
        return 0.0
    skewed = skew(layout)
    unusual = max(float((skewed - model.usual_skew).max()), 0)
    slack = _GAIN * unusual + min(shape.by_rumple(_GAIN_IF_CLEAN, 0) * unusual, _DEEPEST)
    for part in layout.type.crosswise:
        ruled = 4 * (1 - waviness(layout.parts[part]) / (_RULED * layout.root_area))
        if ruled > 0:
            # One odd distance is the fault of its other end.
            tilt = float(np.sort(skewed[part] / (model.usual_skew[part] + 1e-9))[-2])
            tilted = (tilt - _SLIGHT_SKEW) / (_PLAIN_SKEW - _SLIGHT_SKEW)
            slack += _DEEPEST_IF_RULED * min(ruled, 1) * min(max(tilted, 0), 1)
    return slack * layout.root_area

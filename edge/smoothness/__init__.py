"""Grading cloth from SA-1 to SA-5, from pictures under raking light.

Pictures enter a `sweep`. `survey` checks them for `faults`, and passes them through `rectify` and
`stereo` to a `relief`. `grading` puts the relief's `features` through a `model`.
"""

from hemlight.smoothness.anchoring import anchor, make_example
from hemlight.smoothness.grading import Grading, grade, grade_sweep
from hemlight.smoothness.model import SmoothnessModel, load_model
from hemlight.smoothness.optics import Optics
from hemlight.smoothness.sweep import Sweep

__all__ = [
    "Grading",
    "Optics",
    "SmoothnessModel",
    "Sweep",
    "anchor",
    "grade",
    "grade_sweep",
    "load_model",
    "make_example",
]

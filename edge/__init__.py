"""Hemlight measures garments and grades their smoothness from an overhead camera."""

import importlib
import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hemlight.calibration.camera import read_calibration as read_calibration
    from hemlight.errors import HemlightError as HemlightError
    from hemlight.garment.reading import measure as measure
    from hemlight.garment.records import Measure as Measure
    from hemlight.garment.records import Measurement as Measurement
    from hemlight.smoothness import Grading as Grading
    from hemlight.smoothness import grade as grade

# onnxruntime reads this once, when it is imported, and otherwise reports home.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that measuring does not wait for onnxruntime to load.
_HOMES = {
    "Grading": "smoothness",
    "HemlightError": "errors",
    "Measure": "garment.records",
    "Measurement": "garment.records",
    "grade": "smoothness",
    "measure": "garment.reading",
    "read_calibration": "calibration.camera",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'hemlight' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"hemlight.{_HOMES[name]}"), name)
    return globals()[name]

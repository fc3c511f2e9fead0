"""Hemlight measures garments and grades their smoothness from an overhead camera."""

import os

# onnxruntime reads this once, when it is imported, and otherwise reports home.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

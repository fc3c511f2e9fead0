"""`hemlight.measure` on 18 simulated frames of a plain mat, in mean CPU time on one core."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from benchmarks.speed.timing import Bench, Row, cpu_seconds, peak_mb
from hemlight.arrays import Image
from hemlight.garment.background import EmptyTable
from hemlight.garment.reading import measure
from hemlight.simulator.garments.laying import RANGES, lay_garment
from hemlight.simulator.garments.scene import Scene, photograph

SIZES = ((1920, 1080), (4608, 2592))
PATHS = ("at a uniform scale", "with a calibration and an empty table")


def rows(_bench: Bench) -> Iterator[Row]:
    for size in SIZES:
        rng = np.random.default_rng(2029)
        costs = [
            _costs(photograph(lay_garment(name, rng), rng, size, plain=True), name)
            for name in [*RANGES] * 3
        ]
        times, peaks = zip(*costs, strict=True)
        baseline, *ours = np.mean(times, axis=0)
        for path, seconds, peak in zip(PATHS, ours, np.max(peaks, axis=0), strict=True):
            work = f"Frame to measures, {size[0]}x{size[1]}, {path}"
            yield Row(work, seconds, peak, "A plain OpenCV outline alone", baseline)


def plain_outline(frame: Image, low: Image, high: Image) -> Image:
    """A threshold in HSV, an opening, and the largest contour."""
    cloth = ~cv2.inRange(cv2.cvtColor(frame, cv2.COLOR_BGR2HSV), low, high)
    cloth = cv2.morphologyEx(cloth, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    contours, _ = cv2.findContours(cloth, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea)


def _costs(scene: Scene, name: str) -> tuple[list[float], list[float]]:
    """Seconds for the baseline and for each path, and megabytes for each path."""
    mat = cv2.cvtColor(scene.empty_table, cv2.COLOR_BGR2HSV)[::16, ::16].reshape(-1, 3)
    baseline = partial(plain_outline, scene.frame, mat.min(axis=0) - 8.0, mat.max(axis=0) + 8.0)
    table = EmptyTable(scene.empty_table)
    paths = (
        partial(measure, scene.frame, name, mm_per_px=1600 / scene.frame.shape[1]),
        partial(measure, scene.frame, name, calibration=scene.calibration, empty_table=table),
    )
    return cpu_seconds(baseline, *paths, turns=9), [peak_mb(path) for path in paths]

"""Frame to measures against a plain OpenCV outline: simulated frames, one core, CPU time."""

import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from hemlight.arrays import Image
from hemlight.garment.background import EmptyTable
from hemlight.garment.reading import measure
from hemlight.simulator.garments.laying import RANGES, lay_garment
from hemlight.simulator.garments.scene import Scene, photograph

ROUNDS = 9
SIZES = ((1920, 1080), (4608, 2592))


def run(_data: Path) -> None:
    for size in SIZES:
        rng = np.random.default_rng(2029)
        times = [
            _times(photograph(lay_garment(name, rng), rng, size, plain=True), name)
            for name in [*RANGES] * 3
        ]
        baseline, *ours = np.mean(times, axis=0)
        print(f"  {size[0]}x{size[1]}: the plain outline takes {baseline:.2f} ms")
        for path, taken in zip(
            ("a uniform scale", "a calibration and an empty table"), ours, strict=True
        ):
            print(f"    with {path}: {taken:.2f} ms, {baseline / taken:.1f} times as fast")


def plain_outline(frame: Image, low: Image, high: Image) -> Image:
    """A threshold in HSV, an opening, and the largest contour."""
    cloth = ~cv2.inRange(cv2.cvtColor(frame, cv2.COLOR_BGR2HSV), low, high)
    cloth = cv2.morphologyEx(cloth, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    contours, _ = cv2.findContours(cloth, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea)


def _times(scene: Scene, name: str) -> list[float]:
    """Median milliseconds, with the contenders taking turns so that they share any disturbance."""
    mat = cv2.cvtColor(scene.empty_table, cv2.COLOR_BGR2HSV)[::16, ::16].reshape(-1, 3)
    low, high = mat.min(axis=0) - 8.0, mat.max(axis=0) + 8.0
    table = EmptyTable(scene.empty_table)
    contenders: list[Callable[[], object]] = [
        lambda: plain_outline(scene.frame, low, high),
        lambda: measure(scene.frame, name, mm_per_px=1600 / scene.frame.shape[1]),
        lambda: measure(scene.frame, name, calibration=scene.calibration, empty_table=table),
    ]
    rounds = [[_milliseconds(contender) for contender in contenders] for _ in range(ROUNDS)]
    return list(np.median(rounds, axis=0))


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)

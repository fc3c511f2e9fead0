"""`hemlight.grade` on simulated pictures, in CPU time on one core."""

from collections.abc import Iterator, Mapping
from functools import partial
from unittest import mock

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.smoothness import formulas
from benchmarks.speed.data_sets import SPECIMEN_MM, specimen
from benchmarks.speed.timing import (
    Bench,
    Row,
    Work,
    cpu_seconds,
    function_row,
    keep_freed_memory,
    peak_mb,
)
from hemlight.arrays import Image
from hemlight.simulator.cloth import Studio, make_cloth, sewn, wrinkle_heights
from hemlight.smoothness import Grading, grade, masking

FRAME_MM_PER_PX = 0.35


def rows(_bench: Bench) -> Iterator[Row]:
    keep_freed_memory()
    rng = np.random.default_rng(2033)
    four = specimen(3, 1024, rng)
    two = {angle: four[angle] for angle in (0, 90)}
    for name, pictures in (("Two", two), ("Four", four)):
        for side, features in ((1024, "features alone"), (SPECIMEN_MM, "features, shrunk first")):
            yield function_row(
                f"{name} 1024x1024 pictures to a grade",
                _graded(partial(grade, pictures, SPECIMEN_MM / 1024)),
                f"NumPy and OpenCV {features}",
                partial(numpy_features, pictures, side),
            )
    garment = _graded(_garment(rng))
    name = "An 840 mm garment in four 4608x2592 frames"
    yield Row(name, *cpu_seconds(garment, turns=5), peak_mb(garment))


def numpy_features(pictures: Mapping[float, Image], side: int) -> None:
    """MS-SMF from OpenCV's pyramid and the NumPy formulas, at `side` pixels square."""
    with mock.patch.object(
        masking, "mask_level", lambda *level: formulas.mask_level(*level[:4])[1]
    ):
        for picture in pictures.values():
            grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
            grey = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
            masking.masking_features(grey / grey.mean(), np.ones(grey.shape, bool))


def _garment(rng: Generator) -> partial[Grading]:
    heights = wrinkle_heights(3.5, "laundered", (2400, 2400), FRAME_MM_PER_PX, rng)
    cloth = sewn(make_cloth(heights, FRAME_MM_PER_PX, rng, "stripes"))
    margins = [(96, 96), (1104, 1104)]
    pictures = Studio(distance_mm=1400).sweep(cloth, rng)
    frames = {angle: np.pad(picture, [*margins, (0, 0)]) for angle, picture in pictures.items()}
    mask = np.pad(np.ones_like(heights, bool), margins)
    return partial(grade, frames, FRAME_MM_PER_PX, mask=mask)


def _graded(work: partial[Grading]) -> Work:
    if reasons := work().reasons:  # a refusal would be quicker than a grade
        raise RuntimeError(reasons[0])
    return work

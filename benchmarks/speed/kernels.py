"""Kernels on random input, in CPU time on one core. Each small size is the one in use."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from benchmarks.smoothness import formulas
from benchmarks.speed import baselines
from benchmarks.speed.timing import Bench, Row, function_row, keep_freed_memory
from hemlight.native.curves import curvature
from hemlight.native.masking import mask_level
from hemlight.native.viterbi import decode_chain, decode_loop

PARTS = 12  # of a jacket


def rows(_bench: Bench) -> Iterator[Row]:
    keep_freed_memory()
    rng = np.random.default_rng(2031)
    for side in (380, 1024):
        finer = cv2.GaussianBlur(rng.normal(128, 40, (side, side)).astype(np.float32), (0, 0), 1.6)
        level = finer, cv2.GaussianBlur(finer, (0, 0), 1.2), np.ones(finer.shape, np.uint8), 0.1
        yield function_row(
            f"Masking, {side}x{side}",
            partial(mask_level, *level, np.empty_like(finer)),
            "NumPy",
            partial(formulas.mask_level, *level),
        )
    for count, sigma in ((160, 1.5), (1024, 3), (10_240, 30)):
        curve = rng.normal(size=(count, 2)).cumsum(axis=0), sigma
        yield function_row(
            f"Curvature, {count:,} points",
            partial(curvature, *curve),
            "SciPy",
            partial(baselines.curvature, *curve),
        )
    for count in (40, 400):
        scores = rng.normal(size=(count, PARTS)), rng.normal(size=(PARTS, PARTS))
        yield function_row(
            f"Viterbi, an open chain of {count}",
            partial(decode_chain, *scores),
            "NumPy",
            partial(baselines.decode_chain, *scores),
        )
    for count in (160, 1600):
        scores = rng.normal(size=(2, count, PARTS))
        yield function_row(
            f"Viterbi, a closed loop of {count:,}",
            partial(decode_loop, *scores),
            "NumPy",
            partial(baselines.decode_loop, *scores),
        )

"""`hemlight measure` as a whole process, by the clock. The baseline decodes and does no more."""

import os
import sys
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from benchmarks.speed.timing import Bench, Row, process_row
from hemlight.cli.output import Status
from hemlight.photos import write_photo
from hemlight.simulator.garments.laying import RANGES, lay_garment
from hemlight.simulator.garments.scene import photograph

FOLDER = 200
DECODE = "import cv2, sys\nfor path in sys.argv[1:]: cv2.imread(path).shape"
SIZES = {"1920x1080": (1920, 1080), "12-megapixel": (4608, 2592)}


def rows(bench: Bench) -> Iterator[Row]:
    rng = np.random.default_rng(2032)
    for name, size in SIZES.items():
        photos = [bench.scratch / f"{garment}-{name}.jpg" for garment in RANGES]
        for photo, garment in zip(photos, RANGES, strict=True):
            write_photo(photo, photograph(lay_garment(garment, rng), rng, size, plain=True).frame)
        yield _row(f"One simulated {name} JPEG", photos[:1], 1600 / size[0], turns=15)
        folder = list(islice(cycle(photos), FOLDER))
        yield _row(f"{FOLDER} of them, on {os.cpu_count()} cores", folder, 1600 / size[0], turns=1)
    if real := sorted(bench.data.glob("photos/laid-flat/*/*.jpg")):
        name = f"{len(real)} small real photos on floors and sheets"
        yield _row(name, real, 2, turns=1, status=Status.RECHECK)


def _row(name: str, photos: Sequence[Path], mm_per_px: float, turns: int, status: int = 0) -> Row:
    ours = ["measure", *photos, f"--mm-per-px={mm_per_px}", "--json"]
    theirs = [sys.executable, "-c", DECODE, *photos]
    return process_row(name, ours, "Python and `cv2.imread`", theirs, turns=turns, status=status)

"""Simulated data sets on disk, for the commands that read them."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.garment import aprons
from benchmarks.smoothness.scenes import moved
from hemlight.arrays import Image
from hemlight.calibration.camera import write_calibration
from hemlight.photos import write_photo
from hemlight.simulator.cloth import Studio, make_cloth, wrinkle_heights
from hemlight.smoothness.grades import GRADES

SPECIMEN_MM = 380
ARCHIVE_PX = 512


def specimen(
    grade: float, side_px: int, rng: Generator, angles: tuple[int, ...] = (0, 90, 180, 270)
) -> dict[float, Image]:
    """Pictures of a white specimen of the usual size."""
    mm_per_px = SPECIMEN_MM / side_px
    heights = wrinkle_heights(grade, "laundered", (side_px, side_px), mm_per_px, rng)
    return Studio().sweep(make_cloth(heights, mm_per_px, rng), rng, angles)


def write_specimen(folder: Path, pictures: dict[float, Image], suffix: str = ".png") -> Path:
    for angle, picture in pictures.items():
        write_photo(folder / f"light_{angle:03}{suffix}", picture)
    return folder


def write_archive(folder: Path, count: int, rng: Generator) -> list[str | Path]:
    """Specimens under two lights, 15% of them misgraded. Returns the words that name them."""
    ranks = np.arange(count) % len(GRADES)
    for index, (rank, given) in enumerate(zip(ranks, moved(ranks, 0.15, rng), strict=True)):
        pictures = specimen(GRADES[rank], ARCHIVE_PX, rng, (0, 90))
        write_specimen(folder / f"SA-{GRADES[given]:g}" / str(index), pictures, ".jpg")
    return [folder, f"--mm-per-px={SPECIMEN_MM / ARCHIVE_PX}"]


def write_aprons(folder: Path, count: int, rng: Generator) -> Path:
    aprons.write_data_set(folder, count, rng, drawn=False)
    write_calibration(folder / "calibration.json", aprons.CAMERA)
    return folder

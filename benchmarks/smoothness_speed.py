"""The masking kernel beside NumPy, and the time to a grade, all on one core."""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from benchmarks import smoothness_formulas
from benchmarks.smoothness_scenes import OPTICS, Scenes
from hemlight.native.masking import mask_level
from hemlight.photos import write_photo
from hemlight.smoothness import Sweep, grade, grade_sweep, load_model, masking

MM_PER_PX = 380 / 1024


def best_ms(work, repeats=15):
    return 1000 * min(timeit.repeat(work, number=1, repeat=repeats))


def numpy_features(pictures):
    """MS-SMF of the full-size pictures, from OpenCV's pyramid and the NumPy formulas."""

    def numpy_level(finer, coarser, inside, flat, _):
        return smoothness_formulas.mask_level(finer, coarser, inside, flat)[1]

    with mock.patch.object(masking, "mask_level", numpy_level):
        for picture in pictures.values():
            grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
            masking.masking_features(grey / grey.mean(), np.ones(grey.shape, bool))


def run(data, seed):
    cv2.setNumThreads(1)
    scenes = Scenes(data, seed, 6)
    four = scenes.pictures(scenes.cloth(scenes.heights(3, "laundered", (1024, 1024))))
    two = {angle: four[angle] for angle in (0, 90)}

    finer = cv2.GaussianBlur(four[0][..., 0].astype(np.float32), (0, 0), 1.6)
    level = finer, cv2.GaussianBlur(finer, (0, 0), 1.2), np.ones(finer.shape, np.uint8), 0.1
    out = np.empty_like(finer)
    kernel = best_ms(lambda: mask_level(*level, out))
    formulas = best_ms(lambda: smoothness_formulas.mask_level(*level))
    print(
        f"Masking 1024x1024: kernel {kernel:.2f} ms, NumPy {formulas:.2f} ms, {formulas / kernel:.1f}x"
    )

    baseline = best_ms(lambda: numpy_features(two))
    print(f"Two 1024x1024 pictures, NumPy and OpenCV features alone: {baseline:.1f} ms")
    for name, pictures in (("Two", two), ("Four", four)):
        whole = best_ms(lambda pictures=pictures: grade(pictures, MM_PER_PX))
        print(f"{name} 1024x1024 pictures to a grade: {whole:.1f} ms")
    sweep, model = Sweep(MM_PER_PX, OPTICS).filled(four), load_model()
    print(
        f"  of which after the last is added: {best_ms(lambda: grade_sweep(sweep, model)):.1f} ms"
    )

    with tempfile.TemporaryDirectory() as folder:
        for angle, picture in four.items():
            write_photo(Path(folder, f"light_{angle:03}.png"), picture)
        command = [
            Path(sys.executable).with_name("hemlight"),
            "grade",
            folder,
            f"--mm-per-px={MM_PER_PX}",
        ]
        whole = best_ms(lambda: subprocess.run(command, check=True, capture_output=True), 5)
    print(f"`hemlight grade` on four PNG files, whole process: {whole:.0f} ms")

"""CPU time on one core, each piece of work taking turns with its baseline, and peak memory."""

import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from benchmarks import smoothness_formulas
from benchmarks.smoothness_scenes import OPTICS, Scenes, sweep_of
from hemlight.native.masking import mask_level
from hemlight.photos import write_photo
from hemlight.simulator.cloth import Studio, make_cloth, sewn, wrinkle_heights
from hemlight.smoothness import grade, make_example, masking
from hemlight.smoothness.grades import GRADES
from hemlight.training.smoothness.refine import refine

MM_PER_PX = 380 / 1024
FRAME_MM_PER_PX = 0.35


def cpu_ms(*works, turns=25):
    """The median CPU time of each piece of work, with that of any process it starts."""

    def clock():
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def timed(work):
        start = clock()
        work()
        return clock() - start

    return 1000 * np.median([[timed(work) for work in works] for _ in range(turns)], axis=0)


def peak_mb(work):
    """The most that NumPy's and OpenCV's arrays hold at once, beyond the work's inputs."""
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def numpy_features(pictures, side):
    """MS-SMF from OpenCV's pyramid and the NumPy formulas, at `side` pixels square."""

    def numpy_level(finer, coarser, inside, flat, _):
        return smoothness_formulas.mask_level(finer, coarser, inside, flat)[1]

    with mock.patch.object(masking, "mask_level", numpy_level):
        for picture in pictures.values():
            grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
            grey = cv2.resize(grey, (side, side), interpolation=cv2.INTER_AREA).astype(np.float32)
            masking.masking_features(grey / grey.mean(), np.ones(grey.shape, bool))


def kernel(picture):
    for side in (256, 1024):
        finer = cv2.GaussianBlur(picture[:side, :side, 0].astype(np.float32), (0, 0), 1.6)
        level = finer, cv2.GaussianBlur(finer, (0, 0), 1.2), np.ones(finer.shape, np.uint8), 0.1
        ours, plain = cpu_ms(
            partial(mask_level, *level, np.empty_like(finer)),
            partial(smoothness_formulas.mask_level, *level),
        )
        print(f"Masking {side}x{side}: {ours:.2f} ms, NumPy {plain:.2f} ms, {plain / ours:.1f}x")


def specimen(four):
    two = {angle: four[angle] for angle in (0, 90)}
    ours, full, shrunk, with_four = cpu_ms(
        partial(grade, two, MM_PER_PX),
        partial(numpy_features, two, 1024),
        partial(numpy_features, two, 380),
        partial(grade, four, MM_PER_PX),
    )
    print(f"Two 1024x1024 pictures to a grade: {ours:.1f} ms; four: {with_four:.1f} ms")
    print(f"  NumPy and OpenCV features alone: {full:.1f} ms, {full / ours:.1f}x")
    print(f"  the same, shrunk first to a pixel a millimetre: {shrunk:.1f} ms")
    with tempfile.TemporaryDirectory() as folder:
        for angle, picture in four.items():
            write_photo(Path(folder, f"light_{angle:03}.png"), picture)
        program = Path(sys.executable).with_name("hemlight")
        command = [program, "grade", folder, f"--mm-per-px={MM_PER_PX}"]
        (whole,) = cpu_ms(
            partial(subprocess.run, command, check=True, capture_output=True), turns=5
        )
    print(f"`hemlight grade` on four PNG files, whole process: {whole:.0f} ms")


def garment(random):
    """An 840 mm square of sewn cloth, in four frames of 4608x2592."""
    heights = wrinkle_heights(3.5, "laundered", (2400, 2400), FRAME_MM_PER_PX, random)
    cloth = sewn(make_cloth(heights, FRAME_MM_PER_PX, random, "stripes"))
    margins = [(96, 96), (1104, 1104)]
    pictures = Studio(distance_mm=1400).sweep(cloth, random)
    frames = {angle: np.pad(picture, [*margins, (0, 0)]) for angle, picture in pictures.items()}
    work = partial(
        grade, frames, FRAME_MM_PER_PX, mask=np.pad(np.ones_like(heights, bool), margins)
    )
    assert not work().reasons
    (took,) = cpu_ms(work, turns=5)
    print(f"A garment in four 4608x2592 frames: {took:.0f} ms, {peak_mb(work):.0f} MB")


def training(scenes):
    """Large archives are made from 45 specimens, by jittering their features."""
    originals = []
    for label in 5 * GRADES:
        cloth = scenes.cloth(scenes.heights(label, shape=(400, 400)))
        originals.append(make_example("", label, sweep_of(scenes.pictures(cloth))))
    for count in (385, 3850):
        examples = []
        for index in range(count):
            original = originals[index % len(originals)]
            features = scenes.random.normal(original.features["relief"], 0.1).tolist()
            examples.append(replace(original, name=str(index), features={"relief": features}))
        work = partial(refine, examples, OPTICS)
        (took,) = cpu_ms(work, turns=1)
        print(f"Learning from {count} specimens: {took / 1000:.1f} s, {peak_mb(work):.0f} MB")


def run(data, seed):
    cv2.setNumThreads(1)
    scenes = Scenes(data, seed, 6)
    four = scenes.pictures(scenes.cloth(scenes.heights(3, "laundered", (1024, 1024))))
    with threadpool_limits(1):
        kernel(four[0])
        specimen(four)
        garment(scenes.random)
        training(scenes)

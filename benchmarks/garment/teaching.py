"""A new type, simulated, taught by `hemlight train` and scored on 60 other garments."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.garment import aprons
from hemlight.calibration.camera import write_calibration
from hemlight.garment.model import read_model
from hemlight.garment.reading import measure

SCORED = 60


def run(_data: Path) -> None:
    rng = np.random.default_rng(2030)
    garments = [aprons.apron(rng) for _ in range(SCORED)]
    frames = [aprons.scene_of(garment, rng).frame for garment in garments]
    for count, drawn in ((5, True), (15, False), (100, False)):
        with tempfile.TemporaryDirectory() as name:
            folder, bundle = Path(name), Path(name) / "aprons.hemlight"
            aprons.write_data_set(folder, count, rng, drawn=drawn)
            write_calibration(folder / "calibration.json", aprons.CAMERA)
            start = time.perf_counter()
            command = [Path(sys.executable).with_name("hemlight"), "train", folder, "--out", bundle]
            subprocess.run(command, check=True, capture_output=True)
            seconds, model = time.perf_counter() - start, read_model(bundle)
            kilobytes = bundle.stat().st_size / 1000 / len(model.types)
        results = [measure(frame, calibration=aprons.CAMERA, model=model) for frame in frames]
        errors, halves = np.abs(
            [
                (one.value_mm - garment.truth_mm[name], one.high_mm - one.value_mm)
                for garment, result in zip(garments, results, strict=True)
                if result.type == "apron"
                for name, one in result.measures.items()
            ]
        ).T
        measured = sum(result.type == "apron" and not result.reasons for result in results)
        print(
            f"  from {count}, measures {'drawn' if drawn else 'not drawn'}: "
            f"{measured} recognised and measured, mean error {errors.mean():.2f} mm, "
            f"{(errors <= halves).mean():.1%} covered by a median +/- {np.median(halves):.1f} mm; "
            f"trained in {seconds:.0f} s, {kilobytes:.0f} KB a type"
        )

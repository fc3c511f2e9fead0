"""Time Hemlight beside its baselines, and print the Markdown tables of docs/speed.md."""

import argparse
import compileall
import multiprocessing
import os
import platform
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from benchmarks.speed.table import print_part

ROOT = Path(__file__).parents[2]
USUAL = {
    "frames": "benchmarks.speed.frames",
    "photos": "benchmarks.speed.photos",
    "grading": "benchmarks.speed.grading",
    "kernels": "benchmarks.speed.kernels",
    "crf": "benchmarks.speed.crf",
    "learning": "benchmarks.speed.learning",
    "commands": "benchmarks.speed.commands",
    "fleet": "benchmarks.speed.fleet",
    "box": "benchmarks.box.speed",
}
PARTS = USUAL | {"tenfold": "benchmarks.speed.tenfold"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all but the last"
    )
    parser.add_argument(
        "--data", type=Path, default=ROOT.parent / "shared" / "data", help="the public data sets"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part named {min(unknown)}")

    for folder in ("edge", "native", "training"):  # as pip does, or each process compiles them
        compileall.compile_dir(ROOT / folder, quiet=1)
    print(
        f"{os.cpu_count()} cores of {platform.machine()}, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, OpenCV {cv2.__version__}.",
        flush=True,
    )
    for name in arguments.parts or USUAL:
        # Each in a new process, since what one leaves on the heap changes the next one's times.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            process.submit(print_part, name, PARTS[name], arguments.data).result()


if __name__ == "__main__":
    main()

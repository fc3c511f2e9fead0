"""Run the measuring benchmarks. docs/accuracy.md gives their methods and current figures."""

import argparse
import importlib
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

NAMES = ("jackets", "outlines", "photos", "tape", "mishaps", "teaching")

parser = argparse.ArgumentParser(prog="python -m benchmarks.garment", description=__doc__)
parser.add_argument("data", type=Path, help="the folder of public data sets")
parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}; default: all")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(NAMES):
    parser.error(f"there is no benchmark named {min(unknown)}")

cv2.setNumThreads(1)
with threadpool_limits(1):
    for name in arguments.names or NAMES:
        benchmark = importlib.import_module(f"benchmarks.garment.{name}")
        print(f"\n{benchmark.__doc__}")
        benchmark.run(arguments.data)

"""Time Hemlight beside its baselines, and print the Markdown tables of docs/speed.md."""

import argparse
import compileall
import importlib
import math
import os
import platform
import tempfile
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.speed.timing import Bench, Row

ROOT = Path(__file__).parents[2]
USUAL = {
    "frames": "benchmarks.speed.frames",
    "photos": "benchmarks.speed.photos",
    "grading": "benchmarks.speed.grading",
    "kernels": "benchmarks.speed.kernels",
    "crf": "benchmarks.speed.crf",
    "learning": "benchmarks.speed.learning",
    "commands": "benchmarks.speed.commands",
    "box": "benchmarks.box.speed",
}
PARTS = USUAL | {"tenfold": "benchmarks.speed.tenfold"}
COLUMNS = ("Work", "Time", "Peak MB", "Baseline", "Its time", "Speed-up", "Note")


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

    for folder in ("edge", "native", "training"):  # as pip does, or each process would compile them
        compileall.compile_dir(ROOT / folder, quiet=1)
    cv2.setNumThreads(1)
    print(
        f"{os.cpu_count()} cores of {platform.machine()}, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, OpenCV {cv2.__version__}."
    )
    for name in arguments.parts or USUAL:
        part = importlib.import_module(PARTS[name])
        print(f"\n### `{name}`\n\n{part.__doc__.strip()}\n")
        print(_line(*COLUMNS), "|---" * len(COLUMNS) + "|", sep="\n")
        with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
            for row in part.rows(Bench(arguments.data, Path(scratch))):
                print(_line(*_cells(row)), flush=True)


def _cells(row: Row) -> tuple[str, ...]:
    gain = row.seconds and row.baseline_seconds and row.baseline_seconds / row.seconds
    memory = "" if row.peak_mb is None else _rounded(row.peak_mb) if row.peak_mb >= 1 else "<1"
    ours, theirs = _duration(row.seconds), _duration(row.baseline_seconds)
    return (
        row.work,
        ours,
        memory,
        row.baseline,
        theirs,
        f"{_rounded(gain)}x" if gain else "",
        row.note,
    )


def _duration(seconds: float | None) -> str:
    if not seconds:
        return ""
    factor, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{_rounded(seconds * factor)} {unit}"


def _rounded(value: float) -> str:
    """To two figures, or to the nearest whole number."""
    return f"{value:,.{max(0, 1 - math.floor(math.log10(value)))}f}"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()

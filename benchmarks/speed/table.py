"""One part's rows, as a Markdown table."""

import importlib
import math
import tempfile
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from benchmarks.speed.timing import Bench, Row

COLUMNS = ("Work", "Time", "Peak MB", "Baseline", "Its time", "Speed-up", "Note")


def print_part(name: str, module: str, data: Path) -> None:
    part = importlib.import_module(module)
    print(f"\n### `{name}`\n\n{part.__doc__.strip()}\n")
    print(_line(*COLUMNS), "|---" * len(COLUMNS) + "|", sep="\n", flush=True)
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        for row in part.rows(Bench(data, Path(scratch))):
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

"""Clocks and scales, and the row that each benchmark reports."""

import ctypes
import json
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Work = Callable[[], object]
Command = Sequence[str | Path]

HEMLIGHT = Path(sys.executable).with_name("hemlight")
_LAUNCHER = Path(__file__).with_name("launcher.py")
_SHORTEST_TURN_S = 0.005


@dataclass(frozen=True)
class Row:
    work: str
    seconds: float | None
    peak_mb: float | None = None
    baseline: str = ""
    baseline_seconds: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Bench:
    """`data` holds the public data sets, and `scratch` is an empty folder."""

    data: Path
    scratch: Path


def keep_freed_memory() -> None:
    """Or glibc hands NumPy's temporary arrays back, and a baseline pays for new pages each time."""
    trim_threshold, mmap_threshold = -1, -3
    ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
    ctypes.CDLL(None).mallopt(mmap_threshold, 1 << 25)


def cpu_seconds(*works: Work, turns: int = 15) -> list[float]:
    """The median CPU time of each. They take turns, so that they share any disturbance."""
    repeats = [1 + int(_SHORTEST_TURN_S / _cpu_seconds(work, 1)) for work in works]
    rounds = [list(map(_cpu_seconds, works, repeats)) for _ in range(turns)]
    return [median(times) for times in zip(*rounds, strict=True)]


def peak_mb(work: Work) -> float:
    """The most that Python's objects and arrays hold at once, beyond the work's inputs."""
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def function_row(name: str, ours: Work, baseline: str, theirs: Work, note: str = "") -> Row:
    seconds, baseline_seconds = cpu_seconds(ours, theirs)
    return Row(name, seconds, peak_mb(ours), baseline, baseline_seconds, note)


def process_row(
    name: str,
    command: Command,
    baseline: str = "",
    theirs: Command = (),
    *,
    turns: int = 5,
    status: int = 0,
) -> Row:
    """Time `hemlight COMMAND` by the clock. An exit status other than `status` is an error."""
    ours, others = [], []
    for _ in range(turns):
        ours.append(_launch([HEMLIGHT, *command], status))
        if theirs:
            others.append(_launch(theirs, 0)[0])
    seconds, megabytes = zip(*ours, strict=True)
    return Row(name, median(seconds), max(megabytes), baseline, median(others) if others else None)


def _cpu_seconds(work: Work, repeats: int) -> float:
    start = time.process_time()
    for _ in range(repeats):
        work()
    return (time.process_time() - start) / repeats


def _launch(command: Command, status: int) -> tuple[float, float]:
    done = subprocess.run([sys.executable, "-IS", _LAUNCHER, *command], capture_output=True)
    if done.returncode != status:
        raise RuntimeError(f"{command[1]} exited with {done.returncode}: {done.stderr.decode()}")
    seconds, megabytes = json.loads(done.stdout)
    return seconds, megabytes

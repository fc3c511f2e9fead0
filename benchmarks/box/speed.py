"""The box on its simulated rig, at 4608x2592 and 14 frames a second, and with a million records."""

import contextlib
import json
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.box.sites import FULL_SIZE, SMALL, commission
from benchmarks.speed.timing import HEMLIGHT, Bench, Row, process_row
from hemlight.simulator.rig.apart import RunningBox
from hemlight.simulator.rig.box import BARCODE, PIN, SimulatedBox
from hemlight.simulator.rig.line import EIGHT_MEASURES, Line
from hemlight.simulator.rig.world import Scene

RECORDS, LOT = 1_000_000, 5_000
_GARMENTS = 20


def rows(bench: Bench) -> Iterator[Row]:
    yield from cycle_rows(bench.scratch / "cycle")
    yield from records_rows(bench.scratch / "records")


def cycle_rows(folder: Path) -> Iterator[Row]:
    """By `hemlight benchmark`. With no replicas, the starter's grader loads onnxruntime too."""
    with contextlib.closing(SimulatedBox(folder, FULL_SIZE)) as box:
        box.install(replicas=False)
    command = [HEMLIGHT, "benchmark", "--simulate", folder, "--count", "5", "--json"]
    figures = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    yield Row("Watching the table", None, note=f"{figures['idle_share']:.1%} of one core")
    for key, work in ("size", "size"), ("size_and_smoothness", "size and four arm positions"):
        timing = figures[key]
        note = f"{1000 * timing['cpu_s']:.0f} ms of computing"
        yield Row(
            f"Trigger to record, {work}", timing["median_s"], timing["allocated_mb"], note=note
        )
    buffers_mb = figures["camera_buffers_mb"]
    note = f"{buffers_mb:.0f} MB of it is the camera's buffers"
    yield Row("The whole box", None, figures["peak_mb"] + buffers_mb, note=note)


def records_rows(folder: Path) -> Iterator[Row]:
    _fill(folder)
    with contextlib.closing(RunningBox(folder)) as box:
        start = time.perf_counter()
        box.start().scan(BARCODE)
        if not box.worker.wait(60, lambda: box.banner == "lay_garment"):
            raise RuntimeError(f"the box says {box.banner}")
        yield Row("Starting, with a million records", time.perf_counter() - start)
        for work, call in {
            "The worker's screen": lambda: box.screen,
            "The supervisor's screen": lambda: box.act("office/overview", PIN)["lots"],
            "Recalling a garment": lambda: box.act("office/recall", PIN, number=RECORDS // 2)[0],
        }.items():
            yield Row(work, statistics.median(_seconds(call) for _ in range(5)))
    for kind in ("html", "csv", "xlsx"):
        command = ["report", "--data", folder, "--lot", "Lot 100", "--out", folder / f"lot.{kind}"]
        yield process_row(f"`report` on a lot of {LOT:,}, as {kind.upper()}", command, turns=3)


def _fill(folder: Path) -> None:
    """Inspect a few garments on eight measures, and copy their records over and over."""
    line, rng = Line(EIGHT_MEASURES, None), np.random.default_rng(1000)
    commission(folder, SMALL, line, rng)
    with contextlib.closing(SimulatedBox(folder)) as box:
        box.desk.scan(BARCODE)
        for shirt in islice(line.shirts(rng), _GARMENTS):
            box.worker.clear()
            box.inspect(Scene(shirt))
        box.worker.clear()
    with contextlib.closing(sqlite3.connect(folder / "records.db")) as database:
        database.executescript(f"""
            PRAGMA journal_mode = OFF;
            CREATE TEMP TABLE few AS SELECT * FROM inspections WHERE lot = 'Lot 1';
            WITH RECURSIVE copies(copy) AS (
                VALUES (0) UNION ALL SELECT copy + 1 FROM copies LIMIT {RECORDS // _GARMENTS}
            )
            INSERT INTO inspections SELECT
                NULL, first, at, date_trusted, 'Lot ' || (2 + copy / {LOT // _GARMENTS}),
                operator, purpose, lamp, verdict, terms_id, findings, ruling, flagged
            FROM copies CROSS JOIN few;
            INSERT OR IGNORE INTO lots SELECT DISTINCT lot, 0 FROM inspections;
            PRAGMA journal_mode = WAL;
        """)
    with contextlib.closing(SimulatedBox(folder)) as box:
        box.start_shift()


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start

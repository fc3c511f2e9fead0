"""Learning from simulated photos on disk, as a whole process, by the clock."""

from collections.abc import Iterator

import numpy as np

from benchmarks.speed import label_page
from benchmarks.speed.data_sets import write_aprons, write_archive
from benchmarks.speed.timing import Bench, Row, process_row

GARMENTS, SPECIMENS = 100, 385


def rows(bench: Bench, times: int = 1) -> Iterator[Row]:
    rng, scratch = np.random.default_rng(2034), bench.scratch
    garments, specimens = times * GARMENTS, times * SPECIMENS
    aprons = write_aprons(scratch / "aprons", garments, rng)
    teach = ["train", aprons, "--out", scratch / "aprons.zip"]
    yield process_row(f"`train`, {garments:,} garments at 1920x1080", teach, turns=1)
    yield from label_page.rows(aprons)

    archive = write_archive(scratch / "archive", specimens, rng)
    refine = ["train", *archive, "--out", scratch / "archive.zip"]
    yield process_row(f"`train`, {specimens:,} specimens at 512x512", refine, turns=1)
    nested = ["evaluate", *archive, "--published", "--folds=10", "--out", scratch / "report.html"]
    yield process_row("`evaluate` on them: both methods, 10x10 nested folds", nested, turns=1)

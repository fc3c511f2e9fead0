"""The other commands on simulated input, as whole processes, by the clock."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xlsxwriter
from numpy.random import Generator

from benchmarks.garment.aprons import CAMERA
from benchmarks.speed.data_sets import SPECIMEN_MM, specimen, write_aprons, write_specimen
from benchmarks.speed.timing import Bench, Command, Row, process_row
from hemlight.calibration.board import Board
from hemlight.photos import write_photo
from hemlight.simulator.board import held_up, lying_on_table, photograph
from hemlight.smoothness.grades import REPLICAS

SCALE = f"--mm-per-px={SPECIMEN_MM / 1024}"
CHART = [["Measure (cm)", "Tolerance", "S", "M", "L"], ["Chest", 1.3, 48, 52, 56]]
LONG_CHART_ROWS = 1000


def rows(bench: Bench) -> Iterator[Row]:
    rng, scratch = np.random.default_rng(2035), bench.scratch
    for name, command in _quick_commands(scratch, rng):
        yield process_row(name, command, turns=3)
    box = scratch / "box"
    demo = ["demo", "--json", "--count=0", "--keep", box]
    yield process_row("`demo`, setting up its box and a trial of ten", demo, turns=1)
    style = ["style", "tee", "--type=tshirt", "--chart", scratch / "short.xlsx", "--data", box]
    yield process_row("`style`", style, turns=3)
    yield process_row("`doctor`, on the simulated box", ["doctor", "--simulate", box], turns=1)
    aprons = write_aprons(scratch / "aprons", 15, rng)
    evaluate = ["evaluate", aprons, "--folds=2", "--out", scratch / "report.html"]
    yield process_row("`evaluate`, 15 garments in two folds", evaluate, turns=1)


def _quick_commands(scratch: Path, rng: Generator) -> Iterator[tuple[str, Command]]:
    out = "--out", scratch / "out"
    yield "`--help`", ["--help"]
    for name, extra_rows in (("short", 0), ("long", LONG_CHART_ROWS - 1)):
        chart = _write_chart(scratch / f"{name}.xlsx", extra_rows)
        yield f"`chart`, a {extra_rows + 1:,}-row workbook", ["chart", chart, "--type=tshirt"]
    yield "`board`", ["board", "--out", scratch / "board.pdf"]
    views = _write_views(scratch / "views", rng)
    board = "--chessboard=9x6", "--square-mm=40", "--table", views[0]
    yield f"`calibrate`, {len(views)} views at 1920x1080", ["calibrate", *views, *board, *out]
    replicas = [
        write_specimen(scratch / "replicas" / f"SA-{grade:g}", specimen(grade, 1024, rng))
        for grade in REPLICAS
    ]
    yield "`grade`, four 1024x1024 PNG files", ["grade", replicas[2], SCALE]
    yield "`grade`, 24 such specimens", ["grade", *replicas * 4, SCALE]
    yield "`flat-field`, four such files", ["flat-field", replicas[-1], *out]
    yield "`anchor`, six such replicas", ["anchor", scratch / "replicas", SCALE, *out]


def _write_chart(path: Path, extra_rows: int) -> Path:
    extras = [[f"Trim {number}", 0.5, 10, 11, 12] for number in range(extra_rows)]
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(CHART + extras):
            sheet.write_row(index, 0, row)
    return path


def _write_views(folder: Path, rng: Generator) -> list[Path]:
    board = Board((10, 7), (400, 280))
    poses = [lying_on_table(CAMERA, board, (0.5, 0.5), 10)]
    poses += [
        held_up(CAMERA, (x, y), rng, 30) for x in (0.2, 0.4, 0.6, 0.8) for y in (0.3, 0.5, 0.7)
    ]
    views = [folder / f"{index}.jpg" for index in range(len(poses))]
    for path, pose in zip(views, poses, strict=True):
        write_photo(path, photograph(board, pose, rng))
    return views

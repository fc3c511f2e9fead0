"""Damaged records: the box finds them, keeps what can be read, and carries on."""

import contextlib
import re
import sqlite3

import pytest

from hemlight.cli import main
from hemlight.simulator.rig.box import BARCODE
from hemlight.station.records import Records

PAGE = 4096
FINDINGS = b'"measures":'


@pytest.fixture
def database(folder):
    return folder / "records.db"


@pytest.fixture
def before(database):
    with contextlib.closing(Records(database)) as records:
        return records.of_lot("Trial")


def spoil_page(database, table):
    with contextlib.closing(sqlite3.connect(database)) as opened:
        pages = dict(opened.execute("SELECT name, rootpage FROM sqlite_master"))
    overwrite(database, PAGE * (pages.get(table, 1) - 1), PAGE)


def overwrite(database, start, count):
    with database.open("r+b") as file:
        file.seek(start)
        file.write(b"?" * count)


def salvaged(start):
    box = start()
    assert box.worker.wait(600, lambda: box.station.state.warnings)
    kept = box.station.shift.records.of_lot("Trial")
    assert f"damaged-1, and {len(kept)} inspections were salvaged" in box.station.state.warnings[0]
    box.station.shift.records.check()
    return box, kept


@pytest.mark.parametrize(
    ("table", "is_whole"),
    [("inspections_in_trial", True), ("shift_checks", True), ("terms", False), ("header", False)],
)
def test_the_damaged_file_is_kept_and_no_number_is_used_again(
    start, database, before, shirt, table, is_whole
):
    spoil_page(database, table)
    box, kept = salvaged(start)
    assert kept == (before if is_whole else [])
    assert b"?" * PAGE in (box.folder / "damaged-1" / "records.db").read_bytes()
    box.desk.scan("OP:Operator 1")
    box.worker.wait(0.3)
    assert box.station.state.prompt == "lay_template"
    box.start_shift()
    box.office.open_lot("Lot 1")
    box.desk.scan(BARCODE)
    lamp, inspection = box.inspect(shirt)
    assert (lamp, inspection.number > before[-1].number) == ("green", True)


@pytest.mark.parametrize("extent", ["page", "row"])
def test_only_the_rows_that_were_hit_are_lost(start, database, before, capsys, extent):
    content = database.read_bytes()
    hit = [found.start() for found in re.finditer(FINDINGS, content)][-8]
    first, count = (hit - hit % PAGE, PAGE) if extent == "page" else (hit, len(FINDINGS))
    overwrite(database, first, count)
    page = database.with_name("lot.html")
    report = ["report", "--lot=Trial", f"--data={database.parent}", f"--out={page}"]
    assert main(report) == 2
    assert re.search("damaged|malformed", capsys.readouterr().err)
    _, kept = salvaged(start)
    lost = [one for one in before if one not in kept]
    assert 0 < len(lost) == len(before) - len(kept)
    assert len(lost) == content[first : first + count].count(FINDINGS)
    assert main(report) == 0
    assert "may be missing" in page.read_text("utf-8")


def test_a_file_that_was_cut_short_keeps_its_earlier_rows(start, database, before):
    database.write_bytes(database.read_bytes()[:-PAGE])
    _, kept = salvaged(start)
    assert len(before) - 6 <= len(kept) < len(before)
    assert kept == before[: len(kept)]

import csv
import datetime
import json
import random
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from hemlight.cli import main
from hemlight.errors import HemlightError
from hemlight.spec import Limits, names, read_chart

CHARTS = Path(__file__).parent / "charts"
EXPECTED = json.loads((CHARTS / "expected.json").read_text())["sizes"]
MEASURES = ("chest", "length", "sleeve_opening")
SAMPLES = sorted(path.name for path in CHARTS.iterdir() if path.suffix != ".json")
TABLE = [["POM (cm)", "Tol", 32], ["Chest", 1, 52.5]]


@pytest.fixture
def chart(capsys):
    def run(path, *options):
        status = main(["chart", str(path), "--type", "tshirt", "--json", *options])
        return status, json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def workbook(tmp_path):
    def save(change=None, **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if change:
            change(book)
        book.save(tmp_path / "Größen.XLSX")
        return tmp_path / "Größen.XLSX"

    return save


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_samples(chart, sample):
    status, line = chart(CHARTS / sample)
    assert (status, line["sizes"]) == (0, EXPECTED)
    assert line["unchecked"] == (["NECK RIB HEIGHT"] if "tech-pack" in sample else [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("separator", "line_end"), [(",", "\r"), (";", "\r\n"), ("\t", "\n")])
def test_text_however_it_was_saved(chart, tmp_path, encoding, separator, line_end):
    rows = csv.reader((CHARTS / "increments.csv").read_text("utf-8").splitlines())
    with (tmp_path / "saved.txt").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator, lineterminator=line_end).writerows(rows)
    assert chart(tmp_path / "saved.txt")[1]["sizes"] == EXPECTED


def test_the_options(chart):
    line = chart(CHARTS / "tech-pack.csv", "--waive", "C9", "--map", "C8=biceps")[1]
    assert (line["unchecked"], line["waived"]) == ([], ["NECK RIB HEIGHT"])
    assert line["sizes"]["M"]["biceps"] == EXPECTED["M"]["sleeve_opening"]


def test_the_type_is_spelt_as_for_measuring(chart):
    assert chart(CHARTS / "plain.csv", "--type", "T-Shirt")[1]["sizes"] == EXPECTED
    assert "no type 'cape'" in chart(CHARTS / "plain.csv", "--type", "cape")[1]["error"]


def test_a_table_of_ones_own_names(chart, tmp_path):
    usual = Path(names.__file__).with_suffix(".toml").read_text("utf-8")
    (tmp_path / "names.toml").write_text(f'{usual}[[rule]]\nmeasures=["chest"]\nnames=["pecho"]')
    (tmp_path / "chart.csv").write_text("cm,Tol,M\nPecho,1,52")
    line = chart(tmp_path / "chart.csv", "--names", str(tmp_path / "names.toml"))[1]
    assert line["sizes"]["M"]["chest"]["nominal_mm"] == 520


def test_the_reading_is_shown_row_by_row(capsys):
    assert main(["chart", str(CHARTS / "tech-pack.csv"), "--type", "tshirt"]) == 0
    shown = capsys.readouterr().out
    for part in ("18.5 to 19.5", "(Circumf): chest, halved", "NECK RIB HEIGHT: UNCHECKED"):
        assert part in shown


def test_a_cover_sheet_and_a_hidden_revision_are_passed_over(workbook):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    cover = [["Style", 1042], ["Colour", "S", "M"], ["Navy", 100, 200]]
    path = workbook(hide, Cover=cover, Old=[TABLE[0], ["Chest", 1, 60]], Spec=TABLE)
    assert read_chart(path, MEASURES).sizes == {"32": {"chest": Limits(525, 515, 535)}}


def test_two_charts_need_a_choice(workbook):
    path = workbook(Men=TABLE, Women=[TABLE[0], ["Chest", 1, 46]])
    with pytest.raises(HemlightError, match="sheets Men, Women each hold a chart"):
        read_chart(path, MEASURES)
    assert read_chart(path, MEASURES, sheet="women").sizes["32"]["chest"].nominal_mm == 460


def test_merged_cells(workbook):
    def merge(book):
        for cells in ("A1:E1", "A2:A3", "B2:C2", "D2:E2", "B4:B5", "D5:E5"):
            book["Spec"].merge_cells(cells)

    rows = [
        ["Tee, in cm"],
        ["Measurement", "Tolerance", None, "Size"],
        [None, "-", "+", "S", "M"],
        ["Chest", 1, 2, 50, 52],
        ["Length", None, 1, 70],
    ]
    sizes = read_chart(workbook(merge, Spec=rows), MEASURES).sizes
    assert sizes["M"] == {"chest": Limits(520, 510, 540), "length": Limits(700, 690, 710)}


@pytest.mark.parametrize(
    ("value", "message"), [(datetime.date(2027, 1, 2), "is a date"), ("#REF!", "is not one number")]
)
def test_a_spoiled_cell_is_named(workbook, value, message):
    with pytest.raises(HemlightError, match=f"sheet Spec: cell B2 .* {message}"):
        read_chart(workbook(Spec=[TABLE[0], ["Chest", value, 52]]), MEASURES)


def test_a_stray_cell_far_away_is_refused(workbook):
    path = workbook(lambda book: book["Spec"].cell(1_000_000, 90, "x"), Spec=TABLE)
    with pytest.raises(HemlightError, match="limit of 10000 rows"):
        read_chart(path, MEASURES)


def test_sheets_that_together_span_too_many_cells_are_refused(workbook):
    def with_strays(book):
        for sheet in book:
            sheet.cell(3000, 200, "x")

    with pytest.raises(HemlightError, match="limit of 1000000 cells"):
        read_chart(workbook(with_strays, Spec=TABLE, Notes=[["none"]]), MEASURES)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the memory")
def test_a_small_workbook_that_needs_a_gigabyte_is_refused():
    with pytest.raises(HemlightError, match="300 MB to open"):
        read_chart(CHARTS.parent / "stray-cell.xls", MEASURES)


@pytest.mark.parametrize(
    ("sample", "name", "ending"),
    [
        ("plain.csv", "export.xls", b""),
        ("tech-pack.xls", "attachment", b""),
        ("plain.csv", "blank rows.csv", b",,,,\r\n" * 1_000_000),
    ],
    ids=["text named as a workbook", "a workbook with no extension", "a million blank rows"],
)
def test_a_chart_is_known_by_its_content(tmp_path, sample, name, ending):
    (tmp_path / name).write_bytes((CHARTS / sample).read_bytes() + ending)
    assert read_chart(tmp_path / name, MEASURES) == read_chart(CHARTS / sample, MEASURES)


def test_a_workbook_that_unpacks_too_far_is_refused(workbook):
    path = workbook(Spec=TABLE)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet9.xml", bytes(51_000_000))
    with pytest.raises(HemlightError, match="unpack to more than 50 MB"):
        read_chart(path, MEASURES)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"a,b,c\n" * 10_001, "limit of 10000 rows"),
        ("a.csv", b"a," * 300, "256 columns"),
        ("a.csv", b"a" * 3000, "limit of 2000 characters"),
        ("a.csv", b"a" * 2_000_001, "limit of 2 MB"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.xls", b"<html></html>", "not a workbook"),
        ("a.csv", b"a\n" * 9000 + b"," * 200 + b"a", "limit of 1000000 cells"),
    ],
    ids=range(7),
)
def test_other_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(HemlightError, match=message):
        read_chart(tmp_path / name, MEASURES)


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_damaged_sample_gives_sane_limits_or_a_message(tmp_path, sample):
    rng, path, refused = random.Random(0), tmp_path / sample, 0
    for _ in range(40):
        content = bytearray((CHARTS / sample).read_bytes())
        for _ in range(3):
            start = rng.randrange(len(content))
            content[start : start + rng.randrange(3)] = rng.choices(b'019,;./+-" \nM\xbd', k=1)
        path.write_bytes(content)
        try:
            sizes = read_chart(path, MEASURES).sizes
        except HemlightError:
            refused += 1
            continue
        for limits in (limits for size in sizes.values() for limits in size.values()):
            assert 0 < limits.low_mm <= limits.nominal_mm <= limits.high_mm
    assert refused

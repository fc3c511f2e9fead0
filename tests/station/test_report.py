import contextlib
import csv
import io

import numpy as np
import openpyxl
import pytest
from markupsafe import escape
from msgspec.structs import replace

from hemlight.cli import main
from hemlight.garment.records import Measure
from hemlight.spec.chart import Limits
from hemlight.spec.ruling import Findings, Ruling
from hemlight.station.entries import Inspection, Overrule, Terms
from hemlight.station.records import Records
from hemlight.station.report.figures import LotFigures
from hemlight.station.report.page import report_page
from hemlight.station.report.rows import as_csv, as_xlsx

NAME = '=HYPERLINK("x")<script>'
TERMS = Terms(
    NAME, "M", "tshirt", "cm", {"chest": Limits(500, 490, 510)}, (), (), None, None,
    "model", "grader", "calibration", "0.1", simulated=False,
)  # fmt: skip
CHESTS_MM = [*range(495, 507), 513]


@pytest.fixture
def records(tmp_path):
    """Twelve that pass and one that fails, then an amber that passes when laid again."""
    with contextlib.closing(Records(tmp_path / "records.db")) as records:

        def add(chest_mm, ruling, first=None, purpose="production"):
            measures = {"chest": Measure(chest_mm, chest_mm - 1, chest_mm + 1)} if chest_mm else {}
            fields = {
                "at": "2027-01-04T08:00:00+06:00",
                "lot": "A'1",
                "operator": "+1",
                "first": first,
            }
            return records.add(
                Inspection(
                    **fields, date_trusted=True, purpose=purpose, lamp=ruling.verdict,
                    terms=TERMS, findings=Findings(measures), ruling=ruling,
                )
            ).number  # fmt: skip

        for chest_mm in CHESTS_MM:
            last = add(
                chest_mm, Ruling("pass") if chest_mm < 510 else Ruling("fail", causes=("chest",))
            )
        records.overrule(
            last, Overrule("2027-01-04T09:00:00", "Supervisor", "pass", "buyer agreed")
        )
        add(600, Ruling("pass"), first=add(None, Ruling("recheck", causes=("hem is folded",))))
        add(600, Ruling("fail"), purpose="trial")
        yield records


def test_figures_count_first_attempts(records):
    figures = LotFigures(records.of_lot("A'1"), [])
    assert figures.first_pass_yield == 12 / 14
    assert figures.final_verdicts == {"pass": 14}
    assert (figures.failures, figures.ambers) == ({"chest": 1}, {"hem is folded": 1})
    (chest,) = figures.series
    assert chest.cpk == pytest.approx((510 - np.mean(CHESTS_MM)) / 3 / np.std(CHESTS_MM, ddof=1))
    rise, bound = chest.drift_mm
    assert rise == pytest.approx(14.4, abs=0.1)
    assert bound < rise


def test_causes_that_differ_only_in_their_figures_are_counted_together(records):
    causes = ["moved by 2.5 mm", "moved by 21 mm", "pocket_1", "pocket_2"]
    lot = [
        replace(records.inspection(1), ruling=Ruling("recheck", causes=(one,))) for one in causes
    ]
    assert LotFigures(lot, []).ambers == {"moved by N mm": 2, "pocket_1": 1, "pocket_2": 1}


def report(records, folder, name):
    assert main(["report", "--data", str(folder), "--lot", "A'1", "--out", str(folder / name)]) == 0
    return folder / name


def test_the_page_stands_alone_and_keeps_text_as_text(records, tmp_path):
    page = report(records, tmp_path, "lot.html").read_text("utf-8")
    assert all(text in page for text in ("85.7%", "Cpk 0.58", "buyer agreed", "&lt;script&gt;"))
    assert not any(text in page for text in ("<script", "http", "simulated", "salvaged"))


def test_sheets_hold_numbers_as_numbers_and_no_formulas(records, tmp_path):
    with report(records, tmp_path, "lot.csv").open(encoding="utf-8-sig") as file:
        failed = list(csv.DictReader(file))[12]
    assert (failed["style"], failed["operator"]) == (f"'{NAME}", "'+1")
    assert (failed["verdict"], failed["final verdict"]) == ("fail", "pass")
    assert failed["chest (mm)"] == "513.0"
    headings, *rows = openpyxl.load_workbook(report(records, tmp_path, "lot.XLSX")).active.rows
    cells = {heading.value: cell for heading, cell in zip(headings, rows[12], strict=True)}
    assert (cells["style"].value, cells["style"].data_type) == (NAME, "s")
    assert cells["chest (mm)"].value == 513


@pytest.mark.parametrize(
    ("text", "in_csv"),
    [
        ("a;=1+1", "a;'=1+1"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("<r><t>&</r>", None),
        ("{=1+1}", None),
        ("mailto:007", None),
        ("'); DROP TABLE inspections; --", "'); DROP TABLE inspections;' --"),
        ("{{ 7 * 7 }} 衬衫", None),
    ],
)
def test_names_stay_text_in_the_database_and_every_report(records, text, in_csv):
    terms = replace(TERMS, style=text, size=text, waived=(text,))
    records.add(replace(records.inspection(1), lot=text, operator=text, terms=terms))
    records.note_lot(text, held=True)
    lot = records.of_lot(text)
    assert [(one.operator, one.terms) for one in lot] == [(text, terms)]
    assert records.lots() == {text: True}
    columns = ("lot", "operator", "style", "size", "waived")
    (row,) = csv.DictReader(io.StringIO(as_csv(lot).decode("utf-8-sig")))
    assert {row[column] for column in columns} == {in_csv or text}
    row = dict(zip(*openpyxl.load_workbook(io.BytesIO(as_xlsx(lot))).active.values, strict=True))
    assert {row[column] for column in columns} == {text}
    assert f"<h1>Lot report: {escape(text)}</h1>" in report_page(text, LotFigures(lot, []), True)


def test_the_chart_of_a_long_lot_leaves_out_no_value_beyond_the_limits(records):
    good, bad = records.inspection(1), records.inspection(13)
    lot = [replace(bad if n % 500 == 7 else good, number=n) for n in range(1, 3001)]
    page = report_page("Long", LotFigures(lot, []), held=False)
    assert (page.count('<circle class="outside"'), page.count("<circle")) == (6, 406)


def test_overrules_keep_their_order(records):
    for verdict in ("fail", "recheck", "fail"):
        records.overrule(13, Overrule("", "Supervisor", verdict, "second thoughts"))
    verdicts = [one.verdict for one in records.inspection(13).overrules]
    assert verdicts == ["pass", "fail", "recheck", "fail"]


def test_an_unknown_lot_or_folder_is_named(records, tmp_path, capsys):
    records.note_lot("A'1", held=False)
    assert main(["report", "--data", str(tmp_path), "--lot", "B"]) == 2
    assert main(["report", "--data", str(tmp_path / "none")]) == 2
    errors = capsys.readouterr().err
    assert "the latest lots are: A'1" in errors
    assert "there are no records" in errors

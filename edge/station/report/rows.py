"""A lot's inspections as a sheet, in which people's text stays text."""

import csv
import io
import re
from collections.abc import Sequence

import xlsxwriter

from hemlight.station.entries import Inspection

Value = str | float | None
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"]*[=+\-@])""")
"""Where one could start. In much of the world, Excel splits a CSV file's lines at semicolons."""


def as_csv(inspections: Sequence[Inspection]) -> bytes:
    """With the mark by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([_defused(value) for value in row] for row in _table(inspections))
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(inspections: Sequence[Inspection]) -> bytes:
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Inspections")
        sheet.freeze_panes(1, 1)
        for row, values in enumerate(_table(inspections)):
            for column, value in enumerate(values):
                if value not in (None, ""):
                    write = sheet.write_string if isinstance(value, str) else sheet.write_number
                    write(row, column, value)
    return content.getvalue()


def _table(inspections: Sequence[Inspection]) -> list[list[Value]]:
    rows = [_row(inspection) for inspection in inspections]
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    return [[*headings], *([row.get(heading) for heading in headings] for row in rows)]


def _row(inspection: Inspection) -> dict[str, Value]:
    terms, findings = inspection.terms, inspection.findings
    row: dict[str, Value] = {
        "number": inspection.number,
        "first attempt": inspection.garment,
        "time": inspection.at,
        "lot": inspection.lot,
        "operator": inspection.operator,
        "style": terms.style,
        "size": terms.size,
        "purpose": inspection.purpose,
        "verdict": inspection.ruling.verdict,
        "lamp": inspection.lamp,
        "reasons": "; ".join(inspection.ruling.reasons),
        "final verdict": inspection.verdict,
        "overrules": "; ".join(f"{one.supervisor}: {one.reason}" for one in inspection.overrules),
        "flagged": "yes" if inspection.flagged else "",
        "simulated": "yes" if terms.simulated else "",
        "waived": "; ".join(terms.waived),
        "model": terms.model,
        "update": terms.update,
        "calibration": terms.calibration,
        "smoothness": findings.grade.grade if findings.grade else None,
        "smoothness limit": terms.lowest_grade,
    }
    for check in inspection.read_checks:
        if reading := check.reading:
            row[f"{check.label} (mm)"] = reading.value_mm
            row[f"{check.label} doubt (mm)"] = round(reading.high_mm - reading.value_mm, 2)
            row[f"{check.label} low limit (mm)"] = check.limits.low_mm
            row[f"{check.label} high limit (mm)"] = check.limits.high_mm
    return row | {f"{label} taped": value for label, value in findings.tapes.items()}


def _defused(value: Value) -> Value:
    """A spreadsheet would run text that starts like a formula."""
    return _FORMULA.sub("'", value) if isinstance(value, str) else value

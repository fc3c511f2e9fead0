"""`hemlight report`: a lot's figures as one HTML file, or its rows as a sheet."""

import argparse
import contextlib
from pathlib import Path

from hemlight.cli.output import Status
from hemlight.cli.places import add_data_option
from hemlight.errors import HemlightError
from hemlight.files import write_file
from hemlight.spec.sheets import plain
from hemlight.station.records import Records
from hemlight.station.report.figures import LotFigures
from hemlight.station.report.page import report_page
from hemlight.station.report.rows import as_csv, as_xlsx
from hemlight.station.site import Folder

_SHEETS = {".csv": as_csv, ".xlsx": as_xlsx}
_LOTS_NAMED = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lot", metavar="NAME", help="default: the lot that is open")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("report.html"),
        metavar="FILE",
        help="ending in .html, .csv or .xlsx (default: %(default)s)",
    )
    add_data_option(parser)


def run(arguments: argparse.Namespace) -> Status:
    if (kind := arguments.out.suffix.lower()) not in (".html", *_SHEETS):
        raise HemlightError(f"{arguments.out} should end in .html, .csv or .xlsx")
    with contextlib.closing(Records(Folder(arguments.data).records, read_only=True)) as records:
        lot, lots = plain(arguments.lot or records.recall("lot")), records.lots()
        if not (inspections := records.of_lot(lot)):
            known = ", ".join(list(lots)[-_LOTS_NAMED:]) or "none"
            raise HemlightError(f'lot "{lot}" has no inspections; the latest lots are: {known}')
        checks, salvaged_to = records.shift_checks(), int(records.recall("salvaged") or 0)
    if kind in _SHEETS:
        content = _SHEETS[kind](inspections)
    else:
        figures = LotFigures(inspections, checks)
        content = report_page(lot, figures, lots.get(lot, False), salvaged_to).encode()
    write_file(arguments.out, content)
    print(f'Wrote {arguments.out}: lot "{lot}", {len(inspections)} inspections.')
    return Status.OK

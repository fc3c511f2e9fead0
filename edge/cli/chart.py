"""`hemlight chart`: how a size chart is read."""

import argparse
from pathlib import Path

from hemlight.cli.chart_options import add_chart_options, chart_from
from hemlight.cli.output import Status, print_json
from hemlight.garment.model import read_model
from hemlight.spec import Chart, Limits
from hemlight.spec.chart import Row
from hemlight.spec.lengths import Unit, in_unit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV, XLSX, XLS or ODS")
    parser.add_argument("--type", required=True, help="the type of garment, such as tshirt")
    parser.add_argument("--model", type=Path, metavar="FILE", help="for a type that you taught")
    add_chart_options(parser)
    parser.add_argument("--json", action="store_true", help="print the limits, in millimetres")


def run(arguments: argparse.Namespace) -> Status:
    model = read_model(arguments.model)
    measures = model.types[model.type_named(arguments.type)].regressions
    chart = chart_from(arguments, arguments.file, measures)
    if arguments.json:
        print_json({"sizes": chart.sizes, "unchecked": chart.unchecked, "waived": chart.waived})
    else:
        _show(chart)
    return Status.OK


def _show(chart: Chart) -> None:
    checked = [row for row in chart.rows if row.checked and row.written]
    measures = dict.fromkeys(row.measure for row in checked if row.measure)
    table = [[f"Flat limits ({chart.unit})", *chart.sizes]]
    for measure in measures:
        spans = (_span(size.get(measure), chart.unit) for size in chart.sizes.values())
        table.append([measure, *spans])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        print("   ".join(map(str.ljust, line, widths)).rstrip())
    print()
    for row in chart.rows:
        print(f"{row.cell:<5} {row.name}: {_reading(row, chart)}")
    if chart.unchecked:
        print("\nNo garment can pass until each unchecked row is given to --map or --waive.")


def _span(limits: Limits | None, unit: Unit) -> str:
    return f"{in_unit(limits.low_mm, unit)} to {in_unit(limits.high_mm, unit)}" if limits else "-"


def _reading(row: Row, chart: Chart) -> str:
    if not row.sizes:
        return "applies to no size"
    if not row.checked:
        return "waived" if row.waived else "UNCHECKED"
    halved = ", halved" if row.girth == "round" else ""
    empty = ", ".join(size for size in row.sizes if row.measure not in chart.sizes[size])
    return f"{row.measure}{halved}" + (
        f"; UNCHECKED where it is empty, in {empty}" if empty else ""
    )

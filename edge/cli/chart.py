"""`hemlight chart`: how a size chart is read. Also the options of any command that takes one."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from hemlight.cli.output import Status, print_json
from hemlight.garment.types import starter_types
from hemlight.spec import Chart, Limits, read_chart
from hemlight.spec.chart import Row
from hemlight.spec.grading import Increments
from hemlight.spec.lengths import MM_PER_UNIT, Unit, in_unit
from hemlight.spec.names import read_names


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="CSV, XLSX, XLS or ODS")
    parser.add_argument("--type", required=True, type=str.lower, choices=starter_types())
    add_chart_options(parser)
    parser.add_argument("--json", action="store_true", help="print the limits, in millimetres")


def run(arguments: argparse.Namespace) -> Status:
    chart = chart_from(arguments, arguments.file, starter_types()[arguments.type].measures)
    if arguments.json:
        print_json({"sizes": chart.sizes, "unchecked": chart.unchecked, "waived": chart.waived})
    else:
        _show(chart)
    return Status.OK


def add_chart_options(parser: argparse.ArgumentParser) -> None:
    options = parser.add_argument_group("reading the size chart")
    options.add_argument(
        "--unit", type=str.lower, choices=MM_PER_UNIT, help="for a chart that names none"
    )
    options.add_argument(
        "--waive",
        action="append",
        default=[],
        metavar="ROW",
        help="let garments pass without this row, given by its name or its cell; repeatable",
    )
    options.add_argument(
        "--map",
        type=_mapping,
        action="append",
        default=[],
        metavar="ROW=MEASURE",
        help="check a row as this measure, with :flat or :round if that is in doubt; repeatable",
    )
    options.add_argument("--sheet", metavar="NAME", help="for a workbook with several charts")
    options.add_argument(
        "--increments",
        choices=get_args(Increments),
        help="whether increments are from the base size, or steps from one size to the next",
    )
    options.add_argument("--names", type=Path, metavar="FILE", help="your own table of row names")


def chart_from(arguments: argparse.Namespace, path: Path, measures: Iterable[str]) -> Chart:
    """Read a chart as the options of `add_chart_options` say."""
    return read_chart(
        path,
        measures,
        arguments.unit,
        mapped=dict(arguments.map),
        waived=arguments.waive,
        sheet=arguments.sheet,
        increments=arguments.increments,
        names=read_names(arguments.names) if arguments.names else None,
    )


def _mapping(text: str) -> tuple[str, str]:
    row, _, measure = text.rpartition("=")
    if not row or not measure:
        raise argparse.ArgumentTypeError(f"{text} is not ROW=MEASURE")
    return row, measure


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
        print(f"{row.cell:<5} {row.name}: {_reading(row)}")
    if chart.unchecked:
        print("\nNo garment can pass until each unchecked row is given to --map or --waive.")


def _span(limits: Limits | None, unit: Unit) -> str:
    return f"{in_unit(limits.low_mm, unit)} to {in_unit(limits.high_mm, unit)}" if limits else "-"


def _reading(row: Row) -> str:
    if not row.sizes:
        return "applies to no size"
    if not row.checked:
        return "waived" if row.waived else "UNCHECKED"
    halved = ", halved" if row.girth == "round" else ""
    empty = ", ".join(size for size in row.sizes if size not in row.written)
    return f"{row.measure}{halved}" + (
        f"; UNCHECKED where it is empty, in {empty}" if empty else ""
    )

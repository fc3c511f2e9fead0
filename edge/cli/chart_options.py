"""The options of any command that takes a size chart."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hemlight.spec import Chart


def add_chart_options(parser: argparse.ArgumentParser) -> None:
    options = parser.add_argument_group("reading the size chart")
    options.add_argument(
        "--unit", type=str.lower, choices=("mm", "cm", "in"), help="for a chart that names none"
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
        choices=("base", "step"),
        help="whether increments are from the base size, or steps from one size to the next",
    )
    options.add_argument("--names", type=Path, metavar="FILE", help="your own table of row names")


def chart_from(arguments: argparse.Namespace, path: Path, measures: Iterable[str]) -> "Chart":
    """Read a chart as the options of `add_chart_options` say."""
    # Loaded only now, so that a command that is given no chart starts sooner.
    from hemlight.spec.names import read_names
    from hemlight.spec.reader import read_chart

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

"""`hemlight evaluate`: one HTML file on how well a model does on a data set."""

import argparse
import sys
from pathlib import Path
from typing import Any

from hemlight.cli.chart_options import add_chart_options, chart_from
from hemlight.cli.output import Status, print_json
from hemlight.cli.specimen_options import add_light_arguments, chosen_flat_field
from hemlight.errors import HemlightError
from hemlight.files import write_file
from hemlight.garment import model as garment
from hemlight.smoothness import model as smoothness
from hemlight.training.bundles import holder_of
from hemlight.training.data_sets import (
    add_data_set_arguments,
    data_set_folder,
    data_set_scale,
    holds_specimens,
    read_garments,
    with_own_lighting,
)
from hemlight.training.evaluate import garment_report, smoothness_report
from hemlight.training.evaluate.garment_trials import GarmentTrials
from hemlight.training.evaluate.page import Report
from hemlight.training.evaluate.smoothness_trials import SmoothnessTrials


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_set_arguments(parser)
    parser.add_argument(
        "--out", type=Path, default="evaluation.html", metavar="FILE", help="default: %(default)s"
    )
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="the new bundle; default: cross-validate"
    )
    parser.add_argument(
        "--in-service", type=Path, metavar="FILE", help="the boxes' bundle; default: the starter"
    )
    parser.add_argument("--published", action="store_true", help="try the paper's method too")
    parser.add_argument("--folds", type=int, default=5, metavar="N", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--simulated", action="store_true", help="say so in the report")
    parser.add_argument("--json", action="store_true", help="print the figures as a line of JSON")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="whose tolerances to use")
    add_chart_options(parser)
    add_light_arguments(parser)


def run(arguments: argparse.Namespace) -> Status:
    folder = data_set_folder(arguments)
    if arguments.folds < 2 or arguments.seed < 0:
        raise HemlightError("--folds must be 2 or more, and --seed 0 or more")
    if arguments.out.suffix.lower() not in (".html", ".htm"):
        raise HemlightError(f"--out must end in .html, so that {arguments.out} is not written over")
    heading = {
        "data_set": folder.resolve().name,
        "is_simulated": arguments.simulated,
        "chart": arguments.chart and arguments.chart.name,
    }
    report = (_smoothness if holds_specimens(folder) else _garments)(arguments, heading)
    write_file(arguments.out, report.page.encode())
    if arguments.json:
        print_json(
            {"report": str(arguments.out), "simulated": arguments.simulated} | report.figures
        )
    else:
        print(*report.summary, f"Wrote {arguments.out}.", sep="\n")
    return Status.OK


def _garments(arguments: argparse.Namespace, heading: dict[str, Any]) -> Report:
    old = holder_of(garment.SECTION, arguments.in_service)
    types = garment.read_model(old).types | garment.read_model(arguments.model or old).types
    scale = data_set_scale(arguments)
    data = read_garments(arguments.dataset, types, scale)
    taped = [name for tape in data.tapes.values() for name in tape]
    measures = dict.fromkeys([*data.type.measures, *taped])
    chart = chart_from(arguments, arguments.chart, measures) if arguments.chart else None
    trials = GarmentTrials(data, scale, arguments.folds, arguments.seed, _say)
    entries = garment_report.choose_entries(trials, arguments.model, old, arguments.published)
    return garment_report.garment_report(trials, entries, chart, heading)


def _smoothness(arguments: argparse.Namespace, heading: dict[str, Any]) -> Report:
    arguments = with_own_lighting(arguments)
    if arguments.mm_per_px is None or arguments.chart:
        raise HemlightError("a smoothness data set needs --mm-per-px, and takes no --chart")
    light = arguments.light_elevation, arguments.tone
    trials = SmoothnessTrials(
        arguments.dataset, arguments.mm_per_px, light, chosen_flat_field(arguments), _say
    )
    entries = smoothness_report.choose_entries(
        trials,
        arguments.model,
        holder_of(smoothness.SECTION, arguments.in_service),
        arguments.published,
        arguments.folds,
        arguments.seed,
    )
    return smoothness_report.smoothness_report(trials, entries, heading)


def _say(step: str) -> None:
    print(step, file=sys.stderr)

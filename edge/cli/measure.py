"""`hemlight measure`: the landmarks, measures and verdict of the garment in each photo."""

import argparse
import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from hemlight.cli.chart_options import add_chart_options, chart_from
from hemlight.cli.output import Status, print_json, report_each
from hemlight.cli.parallel import attempts
from hemlight.cli.scale_options import add_scale_options, check_way_up, chosen_scale
from hemlight.errors import HemlightError
from hemlight.garment.background import EmptyTable
from hemlight.garment.model import read_model
from hemlight.garment.overlay import draw_overlay
from hemlight.garment.reading import measure
from hemlight.garment.records import Measure, Measurement
from hemlight.photos import read_photo, write_photo

if TYPE_CHECKING:
    from hemlight.spec import Chart

_NOTABLE_SLACK_MM = 5
_TWELVE_BIT_WHITE = 16  # in a 16-bit file, once that is read as 8-bit
_NEARLY_BLACK = "the photo is nearly black: if the camera has 10 or 12 bits, save it with 8"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", metavar="PHOTO", help="a garment, from above")
    parser.add_argument("--type", help="the type of garment; default: recognise it")
    parser.add_argument("--model", type=Path, metavar="FILE", help="default: the starter model")
    add_scale_options(parser)
    parser.add_argument(
        "--empty-table", type=Path, metavar="PHOTO", help="the same view, with no garment"
    )
    parser.add_argument("--chart", type=Path, metavar="FILE", help="judge against this size chart")
    parser.add_argument("--size", help="the size on the garments' labels")
    parser.add_argument("--overlay", type=Path, metavar="DIR", help="save each photo, drawn on")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each photo")
    add_chart_options(parser)


def run(arguments: argparse.Namespace) -> Status:
    def start() -> Iterator[Measurement | HemlightError]:
        drawings = _overlay_paths(arguments.photos, arguments.overlay)
        return attempts(_Inspector(arguments), map(Path, arguments.photos), drawings)

    report = _report_json if arguments.json else _report
    return report_each("photo", arguments.photos, start, report, as_json=arguments.json)


class _Inspector:
    """Reads all that the photos share, so that a mistake in it stops the run at the start."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._model = read_model(arguments.model)
        self._type = arguments.type and self._model.type_named(arguments.type)
        self._scale = chosen_scale(arguments)
        self._empty_table = arguments.empty_table and EmptyTable(read_photo(arguments.empty_table))
        self._chart = functools.cache(self._read_chart)
        if (arguments.chart is None) != (arguments.size is None):
            raise HemlightError("--chart and --size go together")
        if arguments.chart and self._scale is None:
            raise HemlightError("--chart needs a scale: give --mm-per-px or --calibration")
        if arguments.chart and self._type:
            self._chart(self._type)

    def __call__(self, photo: Path, drawing: Path | None) -> Measurement:
        image = read_photo(photo)
        check_way_up(self._scale, [photo])
        result = measure(
            image,
            self._type,
            calibration=self._scale,
            model=self._model,
            empty_table=self._empty_table,
        )
        if result.reasons and image.max() <= _TWELVE_BIT_WHITE:
            result = replace(result, reasons=[_NEARLY_BLACK])
        if self._arguments.chart and result.type and not result.reasons:
            result = self._judged(result, result.type)
        if drawing:
            write_photo(drawing, draw_overlay(image, result))
        return result

    def _judged(self, result: Measurement, type_name: str) -> Measurement:
        from hemlight.spec import judge  # without a chart, none of that package need be loaded

        verdict = judge(result.measures, self._chart(type_name), self._arguments.size)
        return replace(result, verdict=verdict.verdict, reasons=verdict.reasons)

    def _read_chart(self, type_name: str) -> "Chart":
        measures = self._model.types[type_name].regressions
        chart = chart_from(self._arguments, self._arguments.chart, measures)
        chart.size_named(self._arguments.size)
        return chart


def _overlay_paths(photos: Sequence[str], folder: Path | None) -> Iterator[Path | None]:
    """One for each photo, and none that would replace another overlay or one of the photos."""
    taken = {str(Path(photo).resolve()).casefold() for photo in photos} if folder else set()
    for photo in photos:
        if folder is None:
            yield None
            continue
        stem, repeat = f"{Path(photo).stem}.overlay", 1
        path = folder / f"{stem}.jpg"
        while (key := str(path.resolve()).casefold()) in taken:
            repeat += 1
            path = folder / f"{stem}-{repeat}.jpg"
        taken.add(key)
        yield path


def _report_json(photo: str, result: Measurement) -> Status:
    print_json({"photo": photo, **result.as_json()})
    return Status.of(result.verdict)


def _report(photo: str, result: Measurement) -> Status:
    print(f"{photo}:", *_in_words(result), sep="\n  ")
    return Status.of(result.verdict)


def _in_words(result: Measurement) -> Iterator[str]:
    yield ": ".join(filter(None, [result.type, result.verdict and result.verdict.upper()]))
    yield from result.reasons
    for name, one in result.measures.items():
        sides = (f"{side} {_interval(value).strip()}" for side, value in (one.sides or {}).items())
        yield f"{name.replace('_', ' '):<15}{_interval(one)}   {', '.join(sides)}".rstrip()
    if result.slack_mm >= _NOTABLE_SLACK_MM:
        yield f"{result.slack_mm:.0f} mm of each +/- is for a possible fold, or a hidden stripe."
        yield "To narrow them, lay both sides alike and take the photo from straight above."
    if not result.measures and not result.reasons:
        yield f"{len(result.landmarks)} landmarks; for lengths, give --mm-per-px or --calibration"


def _interval(measure: Measure) -> str:
    return f"{measure.value_mm:7.1f} +/- {measure.high_mm - measure.value_mm:.1f} mm"

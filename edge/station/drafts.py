"""Making and changing a style, and foreseeing how much amber it will cause."""

import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from hemlight.errors import HemlightError
from hemlight.garment.reading import measure
from hemlight.garment.records import Measure
from hemlight.garment.types import Definition
from hemlight.simulator.garments.laying import RANGES, lay_garment
from hemlight.simulator.garments.scene import photograph
from hemlight.spec import read_chart
from hemlight.spec.chart import Chart, decided
from hemlight.spec.increments import Increments
from hemlight.spec.lengths import Unit
from hemlight.spec.sheets import WORKBOOK_SUFFIXES
from hemlight.spec.style import NO_CHART, Style, typed_name
from hemlight.spec.trial import amber_share, half_width_mm
from hemlight.station.entries import Inspection
from hemlight.station.models import Models

_CHART_SUFFIXES = {*WORKBOOK_SUFFIXES, ".csv", ".tsv"}
_USB_DEPTH, _MOST_FILES = 4, 200
_FEWEST_READINGS = 5


class Draft(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A supervisor's choices. With no `file`, they change the style of that name."""

    name: str
    type: str
    file: str | None = None
    unit: Unit | None = None
    sheet: str | None = None
    increments: Increments | None = None
    mapped: dict[str, str] = {}
    waived: tuple[str, ...] = ()
    advisory: tuple[str, ...] = ()
    barcodes: dict[str, str] = {}
    lowest_grade: float | None = None
    definitions: dict[str, Definition] | None = None
    edge_height_mm: tuple[float, float] | None = None

    @property
    def style_name(self) -> str:
        return typed_name(self.name, "a style's name")


@dataclass(frozen=True)
class Forecast:
    doubt_mm: float
    amber: float
    """The share of a well-run lot, for the size with the tightest limits."""
    basis: str


def chart_files(usb: Path) -> list[str]:
    """The files on USB sticks that could be charts."""
    found = (
        path.relative_to(usb).as_posix()
        for depth in range(_USB_DEPTH)
        for path in usb.glob("[!.]*/" * depth + "[!.~]*")
        if path.suffix.lower() in _CHART_SUFFIXES
    )
    return sorted(found)[:_MOST_FILES]


def drafted_chart(draft: Draft, usb: Path, earlier: Style | None, models: Models) -> Chart:
    if draft.file is None:
        if earlier is None:
            return NO_CHART
        if earlier.type != draft.type:
            raise HemlightError("choose the chart's file")
        chart = earlier.chart
        return replace(chart, rows=decided(chart.rows, chart.measures, draft.mapped, draft.waived))
    if draft.file not in chart_files(usb):
        raise HemlightError(f"{draft.file} is not on the USB stick")
    return read_chart(
        usb / draft.file,
        models.measures_of(draft.type),
        draft.unit,
        mapped=draft.mapped,
        waived=draft.waived,
        sheet=draft.sheet,
        increments=draft.increments,
    )


def drafted_style(draft: Draft, chart: Chart, earlier: Style | None) -> Style:
    """A new chart for a known style keeps its points of measure and its release."""
    kept = earlier if earlier and earlier.type == draft.type else None
    return Style(
        name=draft.style_name,
        type=draft.type,
        chart=chart,
        barcodes={
            typed_name(code, "a barcode"): chart.size_named(size)
            for code, size in draft.barcodes.items()
        },
        advisory=draft.advisory,
        lowest_grade=draft.lowest_grade,
        definitions=draft.definitions or (kept.definitions if kept else {}),
        edge_height_mm=draft.edge_height_mm or (kept.edge_height_mm if kept else None),
        from_sample=bool(kept and kept.from_sample and draft.file is None),
        release=kept.release if kept else None,
    )


def forecast(style: Style, models: Models, recent: Iterable[Inspection]) -> dict[str, Forecast]:
    """For each measure of the chart, from the best evidence that there is of its interval."""
    if style.is_only_graded:
        return {}
    models.garment_for(style)  # which refuses definitions that the type cannot have
    model = models.name_for(style)
    seen = [one.findings.measures for one in recent if one.terms.model == model]
    if release := style.release_with(model):
        doubts = {name: bias.doubt_mm for name, bias in release.biases.items()}
        basis = "this style's trial"
    elif len(seen := list(filter(None, seen))) >= _FEWEST_READINGS:
        doubts, basis = _usual_doubts(seen), "garments of this type on this box"
    else:
        doubts, basis = _usual_doubts(_simulated(style, models)), "simulated garments"
    shares: dict[str, float] = {}
    for name, limits in (pair for size in style.chart.sizes.values() for pair in size.items()):
        if name in doubts:
            shares[name] = max(shares.get(name, 0), amber_share(limits, doubts[name]))
    return {
        name: Forecast(round(doubts[name], 1), round(share, 3), basis)
        for name, share in shares.items()
    }


def _usual_doubts(readings: Iterable[Mapping[str, Measure]]) -> dict[str, float]:
    widths: dict[str, list[float]] = {}
    for name, reading in (pair for measures in readings for pair in measures.items()):
        widths.setdefault(name, []).extend(
            map(half_width_mm, (reading.sides or {"": reading}).values())
        )
    return {name: statistics.median(halves) for name, halves in widths.items()}


def _simulated(style: Style, models: Models) -> list[dict[str, Measure]]:
    key = models.name_for(style)
    if key not in models.simulated_readings and style.type in RANGES:
        rng, model = np.random.default_rng(0), models.garment_for(style)
        garments = (lay_garment(style.type, rng) for _ in range(_FEWEST_READINGS))
        scenes = (photograph(garment, rng, (1280, 720)) for garment in garments)
        models.simulated_readings[key] = [
            measure(scene.frame, style.type, calibration=scene.calibration, model=model).measures
            for scene in scenes
        ]
    return models.simulated_readings.get(key, [])

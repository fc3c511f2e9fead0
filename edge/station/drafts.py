"""Making and changing a style."""

from dataclasses import replace
from pathlib import Path

import msgspec

from hemlight.errors import HemlightError
from hemlight.garment.types import Definition
from hemlight.spec import read_chart
from hemlight.spec.chart import Chart, decided
from hemlight.spec.increments import Increments
from hemlight.spec.lengths import Unit
from hemlight.spec.sheets import WORKBOOK_SUFFIXES
from hemlight.spec.style import NO_CHART, Style, typed_name
from hemlight.station.models import Models

_CHART_SUFFIXES = {*WORKBOOK_SUFFIXES, ".csv", ".tsv"}
_USB_DEPTH, _MOST_FILES = 4, 200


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

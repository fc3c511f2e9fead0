"""A style: a type of garment, its chart, its barcodes and how smooth it must be."""

import math
from collections.abc import Mapping
from dataclasses import astuple, replace
from typing import Self

from msgspec import Struct, structs

from hemlight.errors import HemlightError
from hemlight.garment.records import Measure
from hemlight.garment.types import Definition
from hemlight.spec.chart import Chart, Limits, Row
from hemlight.spec.lengths import Unit
from hemlight.spec.sheets import plain
from hemlight.spec.trial import Bias

FORMAT = 1
MAX_NAME_CHARACTERS = 200
NO_CHART = Chart((Row("sizes", "A1", ("any",), waived=True),), "mm", ())
"""That of a style that is only graded, whose garments need not be wholly in view."""


class Release(Struct, frozen=True):
    """A supervisor's word that the box agrees with the tape. It holds for one model only."""

    supervisor: str
    model: str
    biases: dict[str, Bias]


class Style(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """docs/formats-box.md describes each field."""

    format: int = FORMAT
    name: str
    type: str
    chart: Chart
    barcodes: dict[str, str] = {}
    advisory: tuple[str, ...] = ()
    lowest_grade: float | None = None
    definitions: dict[str, Definition] = {}
    edge_height_mm: tuple[float, float] | None = None
    from_sample: bool = False
    release: Release | None = None

    def __post_init__(self) -> None:
        for size in self.barcodes.values():
            if size not in self.chart.sizes:
                raise HemlightError(f"a barcode is for size {size}, which the chart lacks")
        for size, measures in self.chart.sizes.items():
            for name, limits in measures.items():
                if not all(map(math.isfinite, astuple(limits))):
                    raise HemlightError(f"the limits of the {name} in size {size} are not numbers")
        if unknown := set(self.advisory) - set(self.chart.measures):
            raise HemlightError(f"a {self.type} has no measure {min(unknown)} to make advisory")
        if self.lowest_grade is not None:
            check_grade(self.lowest_grade)
        elif self.is_only_graded:
            raise HemlightError("a style needs a chart, or a limit on its smoothness")
        if not all(0 <= mm <= 100 for mm in self.edge_height_mm or ()):
            raise HemlightError("an edge's height and its error must be from 0 to 100 mm")

    @property
    def is_only_graded(self) -> bool:
        return not self.chart.measures

    @property
    def binding_chart(self) -> Chart:
        """The chart less its advisory measures, which are shown and recorded but decide nothing."""
        rows = (
            replace(row, waived=True) if row.measure in self.advisory else row
            for row in self.chart.rows
        )
        return replace(self.chart, rows=tuple(rows))

    @property
    def binding_measures(self) -> set[str]:
        checked = {measure for size in self.chart.sizes.values() for measure in size}
        return checked - set(self.advisory)

    def released(self, release: Release) -> Self:
        """A sample's chart is the camera's reading of it, so it loses the same bias."""
        chart = self.chart
        if self.from_sample:
            rows = tuple(_less(row, release.biases.get(row.measure or "")) for row in chart.rows)
            chart = replace(chart, rows=rows)
        return structs.replace(self, chart=chart, from_sample=False, release=release)

    def release_with(self, model: str) -> Release | None:
        """None while the style is in trial, as it is again with a new model or a new measure."""
        release = self.release
        if release and release.model == model and self.binding_measures <= release.biases.keys():
            return release
        return None


def _less(row: Row, bias: Bias | None) -> Row:
    shift_mm = bias.bias_mm if bias else 0
    written = {
        size: Limits(*(mm - shift_mm for mm in astuple(limits)))
        for size, limits in row.written.items()
    }
    return replace(row, written=written)


def check_grade(grade: float) -> None:
    if not 1 <= grade <= 5 or grade % 0.5:
        raise HemlightError(f"{grade:g} is not one of the grades 1, 1.5, ... 5")


def typed_name(text: str, what: str) -> str:
    """A name or a barcode as it was typed or scanned, with one spelling for what looks alike."""
    if not 0 < len(name := plain(text)) <= MAX_NAME_CHARACTERS or not name.isprintable():
        raise HemlightError(f"{what} must be 1 to {MAX_NAME_CHARACTERS} printable characters")
    return name


def chart_of_sample(
    measures: Mapping[str, Measure], size: str, tolerance_mm: float, unit: Unit
) -> Chart:
    """A chart of one size, about the measures of an approved garment."""
    if not 0 < tolerance_mm <= 100:
        raise HemlightError("the tolerance must be above 0 and at most 100 mm")
    rows = []
    for number, (name, reading) in enumerate(measures.items(), 1):
        nominal = round(reading.value_mm)
        limits = Limits(nominal, nominal - tolerance_mm, nominal + tolerance_mm)
        rows.append(Row(name.replace("_", " "), f"A{number}", (size,), {size: limits}, name))
    return Chart(tuple(rows), unit, tuple(measures))

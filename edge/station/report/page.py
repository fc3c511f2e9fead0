"""The report as one HTML file, with its charts drawn in it."""

from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np

from hemlight.arrays import Flags, Floats, Ints
from hemlight.spec.lengths import in_unit
from hemlight.station.report.figures import LotFigures, Series

_BINS = 36
_MOST_POINTS = 400


@dataclass(frozen=True)
class Plot:
    """A series' histogram and run chart. Places are shares of the range that is drawn."""

    series: Series
    low: float
    nominal: float
    high: float
    bars: list[tuple[float, float, int, bool]]
    """Left edge, height, count, and whether it lies outside the limits."""
    points: list[tuple[float, float, bool]]
    bar_width: float = 1 / _BINS


def report_page(lot: str, figures: LotFigures, held: bool, salvaged_to: int = 0) -> str:
    """Inspections up to `salvaged_to` came out of damaged records."""
    templates = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.filters["in_unit"] = in_unit
    template = templates.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    terms = {id(one.terms): one.terms for one in figures.inspections}.values()
    plots = [_plot(series) for series in figures.series]
    return template.render(
        lot=lot,
        held=held,
        figures=figures,
        all_terms=list(terms),
        salvaged_to=salvaged_to,
        plots=plots,
    )


def _plot(series: Series) -> Plot:
    # The limits take the middle third, so each falls on the edge of a bin.
    limits = series.limits
    span_mm = max(limits.high_mm - limits.low_mm, 1)
    places = np.clip((np.array(series.values_mm) - limits.low_mm + span_mm) / (3 * span_mm), 0, 1)
    counts, edges = np.histogram(places, _BINS, (0, 1))
    times = (np.array(series.numbers) - series.numbers[0]) / max(np.ptp(series.numbers), 1)
    is_outside = _is_outside(places)
    drawn = _thinned(np.flatnonzero(~is_outside)) + _thinned(np.flatnonzero(is_outside))
    return Plot(
        series,
        low=1 / 3,
        nominal=(limits.nominal_mm - limits.low_mm + span_mm) / (3 * span_mm),
        high=2 / 3,
        bars=[
            (edge, count / counts.max(), count, bool(_is_outside(edge + 0.5 / _BINS)))
            for edge, count in zip(edges.tolist(), counts.tolist(), strict=False)
            if count
        ],
        points=[(times[index], places[index], is_outside[index]) for index in drawn],
    )


def _is_outside(places: Floats) -> Flags:
    return np.asarray(np.abs(places - 0.5) > 1 / 6 + 1e-9)  # a value on its limit is inside


def _thinned(indices: Ints) -> list[int]:
    """Drawn by lot, since every other value could be the same side of a pair."""
    return list(np.random.default_rng(0).permutation(indices)[:_MOST_POINTS])

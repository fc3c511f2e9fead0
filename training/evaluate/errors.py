"""Measures against the tape: the sizing paper's table, and the use of a tolerance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from hemlight.arrays import Floats
from hemlight.garment.records import Measurement
from hemlight.spec import Chart

WITHIN_MM = (20, 40, 60)
WITHIN_SHARE = (0.025, 0.05, 0.1)
TIGHT_TOLERANCE_MM = 6.0
"""Stands in where there is no chart. Usual tolerances are from 6 to 13 mm."""

Tapes = Mapping[Path, Mapping[str, float]]


@dataclass(frozen=True)
class Errors:
    """Of one measure, or the mean over measures. Shares are from 0 to 1."""

    count: int
    within_mm: list[float]
    within_share: list[float]
    spread_mm: float | None
    """The errors' standard deviation, which the paper calls uncertainty."""
    mean_error_mm: float
    bias_mm: float
    usual_worst_mm: float
    """Nineteen in twenty errors are no larger."""
    interval_mm: float
    """The median half-width."""
    covered: float

    @classmethod
    def of(cls, tape_mm: Floats, value_mm: Floats, low_mm: Floats, high_mm: Floats) -> Self:
        errors = value_mm - tape_mm
        sizes = np.abs(errors)
        return cls(
            count=len(errors),
            within_mm=[float(np.mean(sizes < limit)) for limit in WITHIN_MM],
            within_share=[float(np.mean(sizes < limit * tape_mm)) for limit in WITHIN_SHARE],
            spread_mm=float(errors.std(ddof=1)) if len(errors) > 1 else None,
            mean_error_mm=float(sizes.mean()),
            bias_mm=float(errors.mean()),
            usual_worst_mm=float(np.quantile(sizes, 0.95, method="higher")),
            interval_mm=float(np.median(high_mm - value_mm)),
            covered=float(np.mean((low_mm <= tape_mm) & (tape_mm <= high_mm))),
        )

    @classmethod
    def mean(cls, rows: Sequence[Self]) -> Self:
        """Each measure counts once, as in the paper."""
        means: dict[str, Any] = {}
        for name in vars(rows[0]).keys() - {"count"}:
            known = [value for row in rows if (value := getattr(row, name)) is not None]
            means[name] = np.mean(known, axis=0).tolist() if known else None
        return cls(count=sum(row.count for row in rows), **means)


def errors_by_measure(results: Mapping[Path, Measurement], tapes: Tapes) -> dict[str, Errors]:
    readings: dict[str, list[tuple[float, float, float, float]]] = {}
    for photo, result in results.items():
        for name, tape_mm in tapes.get(photo, {}).items():
            if one := result.measures.get(name):
                reading = tape_mm, one.value_mm, one.low_mm, one.high_mm
                readings.setdefault(name, []).append(reading)
    return {name: Errors.of(*np.transpose(rows)) for name, rows in readings.items()}


def errors_by_photo(
    results: Mapping[Path, Measurement], tapes: Tapes
) -> dict[Path, dict[str, float]]:
    """Signed, for the photos that were both measured and taped."""
    errors = {
        photo: {
            name: result.measures[name].value_mm - tape_mm
            for name, tape_mm in tapes.get(photo, {}).items()
            if name in result.measures
        }
        for photo, result in results.items()
    }
    return {photo: own for photo, own in errors.items() if own}


@dataclass(frozen=True)
class ToleranceUse:
    tolerance_mm: float
    """Half of the range allowed, in the size where that is narrowest."""
    by_error: float
    by_interval: float

    @property
    def finding(self) -> str:
        if self.by_interval >= 1:
            return "none can pass"
        return "many rechecks" if max(self.by_error, self.by_interval) > 0.5 else "fits"


def tolerance_use(errors: Mapping[str, Errors], chart: Chart | None) -> dict[str, ToleranceUse]:
    uses = {}
    for name, row in errors.items():
        limits = [size[name] for size in chart.sizes.values() if name in size] if chart else []
        if limits or not chart:
            halves = [(one.high_mm - one.low_mm) / 2 for one in limits]
            half = max(min(halves, default=TIGHT_TOLERANCE_MM), 0.1)
            uses[name] = ToleranceUse(half, row.usual_worst_mm / half, row.interval_mm / half)
    return uses

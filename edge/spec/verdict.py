"""Holds a garment's measures against its size. Green means sure."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from hemlight.garment.records import Measure
from hemlight.spec.chart import Chart, Limits
from hemlight.spec.lengths import Unit, in_unit

Outcome = Literal["pass", "fail", "recheck"]


@dataclass(frozen=True)
class Verdict:
    verdict: Outcome
    reasons: list[str]


@dataclass(frozen=True)
class Check:
    """One measure, or one side of it, against its limits."""

    measure: str
    side: str | None
    reading: Measure | None
    limits: Limits

    @property
    def label(self) -> str:
        return f"{self.side or ''} {self.measure.replace('_', ' ')}".strip()

    @property
    def outcome(self) -> Outcome:
        reading, limits = self.reading, self.limits
        if reading is None:
            return "recheck"
        if reading.high_mm < limits.low_mm or reading.low_mm > limits.high_mm:
            return "fail"
        is_inside = limits.low_mm <= reading.low_mm and reading.high_mm <= limits.high_mm
        return "pass" if is_inside else "recheck"

    @property
    def is_vague(self) -> bool:
        """Whether it is in doubt for the width of its interval, and not for being near a limit."""
        if self.reading is None or self.outcome != "recheck":
            return False
        low, high = self.limits.low_mm, self.limits.high_mm
        is_central = abs(self.reading.value_mm - (low + high) / 2) < (high - low) / 4
        return is_central or self.reading.high_mm - self.reading.low_mm > high - low

    @property
    def excess_mm(self) -> float:
        """How far the value is above its limits or, if negative, below them."""
        value_mm = self.reading.value_mm if self.reading else self.limits.nominal_mm
        return value_mm - min(max(value_mm, self.limits.low_mm), self.limits.high_mm)


def judge(measures: Mapping[str, Measure], chart: Chart, size: str) -> Verdict:
    """Pass if every interval is inside its limits, fail if one is wholly outside, else recheck.

    Each side of a paired measure is judged. An unknown size raises `HemlightError`.
    """
    size = chart.size_named(size)
    checks = checks_of(measures, chart.sizes[size])
    if failures := [_failure(one, chart.unit) for one in checks if one.outcome == "fail"]:
        return Verdict("fail", [*failures, _advice_on_label(measures, chart, size)])
    doubts = [_doubt(one, chart.unit) for one in checks if one.outcome == "recheck"]
    doubts += gaps_in(chart, size)
    return Verdict("recheck" if doubts else "pass", doubts)


def checks_of(measures: Mapping[str, Measure], size: Mapping[str, Limits]) -> list[Check]:
    checks = []
    for name, limits in size.items():
        measure = measures.get(name)
        readings: dict[str | None, Measure | None] = {None: measure}
        if measure and measure.sides:
            readings = {side: measure.sides.get(side) for side in ("left", "right")}
        for side, reading in readings.items():
            sound = reading and reading.low_mm <= reading.value_mm <= reading.high_mm  # not NaN
            checks.append(Check(name, side, reading if sound else None, limits))
    return checks


def gaps_in(chart: Chart, size: str) -> list[str]:
    """What keeps every garment of a size from passing."""
    gaps = [
        f"the chart has no {row.measure} for size {size}: fill it in, or write NR"
        if row.measure
        else f'the chart\'s row "{row.name}" is not checked: map it to a measure, or waive it'
        for row in chart.unchecked_in(size)
    ]
    if not chart.sizes[size]:
        gaps.append(f"the chart has nothing to check for size {size}")
    return gaps


def fitting_sizes(
    measures: Mapping[str, Measure], chart: Chart, labelled: str
) -> tuple[list[str], list[str]]:
    """The sizes that a garment surely fits, and those that it may."""
    sure, likely = [], []
    for size, wanted in chart.sizes.items():
        checks = [check for check in checks_of(measures, wanted) if check.reading]
        # A size that leaves out a measure of the labelled one would fit for want of that check.
        if not checks or not wanted.keys() >= chart.sizes[labelled].keys():
            continue
        if all(check.outcome == "pass" for check in checks):
            sure.append(size)
        elif not any(check.excess_mm for check in checks):
            likely.append(size)
    return sure, likely


def _failure(check: Check, unit: Unit) -> str:
    assert check.reading
    excess = f"{in_unit(abs(check.excess_mm), unit)} {unit}"
    return (
        f"{check.label} is {excess} too {'large' if check.excess_mm > 0 else 'small'}: "
        f"{in_unit(check.reading.value_mm, unit)} {unit}, and {_allowed(check.limits, unit)}"
    )


def _doubt(check: Check, unit: Unit) -> str:
    if (reading := check.reading) is None:
        return f"{check.label} could not be measured: tape it"
    between = f"{in_unit(reading.low_mm, unit)} to {in_unit(reading.high_mm, unit)} {unit}"
    allowed = _allowed(check.limits, unit)
    if check.is_vague:
        return (
            f"{check.label} could not be read closely enough: {between}, and {allowed}; "
            "lay it more evenly or tape it, and if this keeps happening, teach the type"
        )
    return f"{check.label} is too near a limit to tell: {between}, and {allowed}; tape it"


def _allowed(limits: Limits, unit: Unit) -> str:
    return (
        f"the limits are {in_unit(limits.low_mm, unit)} to {in_unit(limits.high_mm, unit)} {unit}"
    )


def _advice_on_label(measures: Mapping[str, Measure], chart: Chart, labelled: str) -> str:
    sure, likely = fitting_sizes(measures, chart, labelled)
    if not sure + likely:
        return "it fits no size in the chart"
    return f"it {'fits' if sure else 'may fit'} size {' or '.join(sure or likely)}: check the label"

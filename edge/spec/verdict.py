"""Holds a garment's measures against its size. Green means sure."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from hemlight.garment.records import Measure
from hemlight.spec.chart import Chart, Limits
from hemlight.spec.lengths import Unit, in_unit


@dataclass(frozen=True)
class Verdict:
    verdict: Literal["pass", "fail", "recheck"]
    reasons: list[str]


def judge(measures: Mapping[str, Measure], chart: Chart, size: str) -> Verdict:
    """Pass if every interval is inside its limits, fail if one is wholly outside, else recheck.

    Each side of a paired measure is judged. An unknown size raises `HemlightError`.
    """
    size = chart.size_named(size)
    failures, doubts = [], []
    for label, reading, limits in _checks(measures, chart.sizes[size]):
        if reading is None:
            doubts.append(f"{label} could not be measured: tape it")
        elif reading.high_mm < limits.low_mm or reading.low_mm > limits.high_mm:
            failures.append(_failure(label, reading, limits, chart.unit))
        elif not _surely_inside(reading, limits):
            doubts.append(_doubt(label, reading, limits, chart.unit))
    if failures:
        return Verdict("fail", [*failures, _fitting_sizes(measures, chart, size)])
    for row in chart.unchecked_in(size):
        doubts.append(
            f"the chart has no {row.measure} for size {size}: fill it in, or write NR"
            if row.measure
            else f'the chart\'s row "{row.name}" is not checked: map it to a measure, or waive it'
        )
    if not chart.sizes[size]:
        doubts.append(f"the chart has nothing to check for size {size}")
    return Verdict("recheck" if doubts else "pass", doubts)


def _checks(
    measures: Mapping[str, Measure], size: Mapping[str, Limits]
) -> Iterator[tuple[str, Measure | None, Limits]]:
    for name, limits in size.items():
        label, measure = name.replace("_", " "), measures.get(name)
        readings = {label: measure}
        if measure and measure.sides:
            readings = {f"{side} {label}": measure.sides.get(side) for side in ("left", "right")}
        for label, reading in readings.items():
            sound = reading and reading.low_mm <= reading.value_mm <= reading.high_mm  # not NaN
            yield label, reading if sound else None, limits


def _surely_inside(reading: Measure, limits: Limits) -> bool:
    return limits.low_mm <= reading.low_mm and reading.high_mm <= limits.high_mm


def _failure(label: str, reading: Measure, limits: Limits, unit: Unit) -> str:
    over = reading.value_mm > limits.high_mm
    excess_mm = abs(reading.value_mm - (limits.high_mm if over else limits.low_mm))
    return (
        f"{label} is {in_unit(excess_mm, unit)} {unit} too {'large' if over else 'small'}: "
        f"{in_unit(reading.value_mm, unit)} {unit}, and {_allowed(limits, unit)}"
    )


def _doubt(label: str, reading: Measure, limits: Limits, unit: Unit) -> str:
    between = f"{in_unit(reading.low_mm, unit)} to {in_unit(reading.high_mm, unit)} {unit}"
    return f"{label} is too near a limit to tell: {between}, and {_allowed(limits, unit)}; tape it"


def _allowed(limits: Limits, unit: Unit) -> str:
    return (
        f"the limits are {in_unit(limits.low_mm, unit)} to {in_unit(limits.high_mm, unit)} {unit}"
    )


def _fitting_sizes(measures: Mapping[str, Measure], chart: Chart, labelled: str) -> str:
    sure, likely = [], []
    for size, wanted in chart.sizes.items():
        checks = [(reading, limits) for _, reading, limits in _checks(measures, wanted) if reading]
        # A size that leaves out a measure of the labelled one would fit for want of that check.
        if not checks or not wanted.keys() >= chart.sizes[labelled].keys():
            continue
        if all(_surely_inside(*check) for check in checks):
            sure.append(size)
        elif all(limits.low_mm <= one.value_mm <= limits.high_mm for one, limits in checks):
            likely.append(size)
    if not sure + likely:
        return "it fits no size in the chart"
    return f"it {'fits' if sure else 'may fit'} size {' or '.join(sure or likely)}: check the label"

"""One garment laid ten times: is the box steady enough for these tolerances?"""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from hemlight.station.entries import Inspection

LAYINGS = 10
GOOD, USABLE = 0.1, 0.3
"""The usual limits of a gauge study, for six deviations as a share of the range allowed."""


@dataclass(frozen=True)
class Spread:
    label: str
    deviation_mm: float
    share_of_range: float
    finding: str


def spreads(layings: Sequence[Inspection]) -> list[Spread]:
    values: dict[str, list[float]] = {}
    ranges_mm = {}
    for check in (check for laying in layings for check in laying.read_checks):
        if check.reading:
            values.setdefault(check.label, []).append(check.reading.value_mm)
            ranges_mm[check.label] = max(check.limits.high_mm - check.limits.low_mm, 0.1)
    found = []
    for label, readings in values.items():
        if len(readings) >= 2:
            deviation = statistics.stdev(readings)
            share = 6 * deviation / ranges_mm[label]
            finding = "good" if share <= GOOD else "usable" if share <= USABLE else "too coarse"
            found.append(Spread(label, round(deviation, 2), round(share, 3), finding))
    return found

"""What a quality engineer asks of a lot. First attempts count, so re-laying hides nothing."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hemlight.spec.chart import Limits
from hemlight.spec.lengths import Unit
from hemlight.station.entries import Inspection, ShiftCheck
from hemlight.station.repeatability import Spread, spreads

FEWEST_FOR_CPK = 10
_FIGURE = re.compile(r"(?<= )\d+(\.\d+)?\b")
"""In a cause, such as how far the cloth moved, where it would make each one unique."""


@dataclass
class Series:
    """One measure of one size, in order of inspection. Each side of a pair is a value."""

    title: str
    limits: Limits
    unit: Unit
    numbers: list[int] = field(default_factory=list)
    values_mm: list[float] = field(default_factory=list)

    @property
    def garments(self) -> int:
        return len(set(self.numbers))

    @property
    def mean_mm(self) -> float:
        return float(np.mean(self.values_mm))

    @property
    def deviation_mm(self) -> float | None:
        return float(np.std(self.values_mm, ddof=1)) if self.garments >= FEWEST_FOR_CPK else None

    @property
    def cpk(self) -> float | None:
        """From the whole lot's deviation, which some manuals call Ppk."""
        room_mm = min(self.limits.high_mm - self.mean_mm, self.mean_mm - self.limits.low_mm)
        return room_mm / (3 * deviation) if (deviation := self.deviation_mm) else None

    @property
    def drift_mm(self) -> tuple[float, float] | None:
        """How far a straight line through the values rises over the lot, and its 95% bound."""
        if self.garments < FEWEST_FOR_CPK:
            return None
        shares = (np.array(self.numbers) - self.numbers[0]) / np.ptp(self.numbers)
        (rise, _), covariance = np.polyfit(shares, self.values_mm, 1, cov=True)
        # Two sides of one garment are not two independent values.
        variance = covariance[0, 0] * len(self.numbers) / self.garments
        return float(rise), 2 * float(np.sqrt(variance))


class LotFigures:
    def __init__(self, inspections: Sequence[Inspection], checks: Sequence[ShiftCheck]) -> None:
        self.inspections = inspections
        production = [one for one in inspections if one.purpose == "production"]
        self.firsts = [one for one in production if one.first is None]
        self.first_verdicts = Counter(one.ruling.verdict for one in self.firsts)
        last_attempts = {one.garment: one for one in production}
        self.final_verdicts = Counter(one.verdict for one in last_attempts.values())
        self.in_trial = len({one.garment for one in inspections if one.purpose == "trial"})
        self.failures, self.ambers = (
            Counter(
                _FIGURE.sub("N", cause)
                for one in self.firsts
                if one.ruling.verdict == verdict
                for cause in one.ruling.causes
            )
            for verdict in ("fail", "recheck")
        )
        self.grades = Counter(one.findings.grade.grade for one in self.firsts if one.findings.grade)
        self.flagged = [one.number for one in inspections if one.flagged]
        self.overruled = [one for one in inspections if one.overrules]
        self.shift_checks = _checks_around(inspections, checks)

    @property
    def first_pass_yield(self) -> float | None:
        return self.first_verdicts["pass"] / len(self.firsts) if self.firsts else None

    @property
    def series(self) -> list[Series]:
        found: dict[tuple[str, Limits], Series] = {}
        for one in self.firsts:
            for check in one.read_checks:
                if check.reading:
                    title = (
                        f"{one.terms.style}, {one.terms.size}: {check.measure.replace('_', ' ')}"
                    )
                    if (key := (title, check.limits)) not in found:
                        found[key] = Series(title, check.limits, one.terms.unit)
                    found[key].numbers.append(one.number)
                    found[key].values_mm.append(check.reading.value_mm)
        return list(found.values())

    @property
    def repeatability(self) -> dict[int, list[Spread]]:
        """By the number of each check's first laying."""
        layings: dict[int, list[Inspection]] = {}
        for one in self.inspections:
            if one.purpose == "repeat":
                layings.setdefault(one.garment, []).append(one)
        return {number: spreads(each) for number, each in layings.items()}


def _checks_around(lot: Sequence[Inspection], checks: Sequence[ShiftCheck]) -> list[ShiftCheck]:
    """From the last one before the lot to the first one after it."""
    first, last = lot[0].number, lot[-1].number
    start = max((check.after for check in checks if check.after < first), default=0)
    end = min((check.after for check in checks if check.after >= last), default=last)
    return [check for check in reversed(checks) if start <= check.after <= end]

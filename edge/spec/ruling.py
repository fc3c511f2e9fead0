"""The verdict on a garment of a style: its sizes, its smoothness, and what a worker has taped."""

import statistics
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from hemlight.garment.records import Measure
from hemlight.spec.style import Style
from hemlight.spec.verdict import Check, Outcome, Verdict, checks_of, fitting_sizes, gaps_in, judge

SMOOTHNESS = "smoothness"
"""Its label, beside those of the measures."""

Advice = Literal["lay_again", "tape", "call_supervisor"]


class Grade(Struct, frozen=True):
    """Smoothness, as far as the verdict and the records need it."""

    grade: float
    low: float
    high: float
    provisional: bool = False

    def outcome(self, lowest_grade: float) -> Outcome:
        if self.provisional or self.low < lowest_grade <= self.high:
            return "recheck"
        return "pass" if self.low >= lowest_grade else "fail"


class Findings(Struct, frozen=True, omit_defaults=True):
    """All that is known about one laying of a garment."""

    measures: dict[str, Measure] = {}
    grade: Grade | None = None
    mislaid: tuple[str, ...] = ()
    """Why the garment, as it lay, could not be measured or graded."""
    tapes: dict[str, float] = {}
    """What a worker found, by a check's label: millimetres, or a grade."""

    @property
    def known_grade(self) -> Grade | None:
        by_eye = self.tapes.get(SMOOTHNESS)
        return self.grade if by_eye is None else Grade(by_eye, by_eye, by_eye)


class Ruling(Struct, frozen=True, omit_defaults=True):
    verdict: Outcome
    reasons: tuple[str, ...] = ()
    causes: tuple[str, ...] = ()
    """What to count it under: the measures that failed or are in doubt, or how it lay."""
    advice: Advice | None = None
    fits: tuple[str, ...] = ()
    """The other sizes that a failed garment fits, or may."""


def rule(style: Style, size: str, findings: Findings) -> Ruling:
    chart = style.binding_chart
    measures = with_tapes(findings, checks_of(findings.measures, chart.sizes[size]))
    sizes = Verdict("pass", []) if style.is_only_graded else judge(measures, chart, size)
    outcomes = [(one.measure, one.outcome) for one in checks_of(measures, chart.sizes[size])]
    reasons: dict[Outcome, list[str]] = {"fail": [], "recheck": [], sizes.verdict: sizes.reasons}
    if style.lowest_grade is not None:
        outcome, reason = _smoothness(findings.known_grade, style.lowest_grade)
        outcomes.append((SMOOTHNESS, outcome))
        if outcome != "pass":
            reasons[outcome].insert(0, reason)

    def causes(wanted: Outcome) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for name, outcome in outcomes if outcome == wanted))

    is_graded_by_eye = SMOOTHNESS in findings.tapes and (findings.measures or style.is_only_graded)
    if findings.mislaid and not (reasons["fail"] or is_graded_by_eye):
        return Ruling("recheck", findings.mislaid, findings.mislaid[:1], "lay_again")
    if reasons["fail"]:
        sure, likely = fitting_sizes(measures, chart, size) if sizes.verdict == "fail" else ([], [])
        return Ruling("fail", tuple(reasons["fail"]), causes("fail"), fits=tuple(sure or likely))
    if sizes.verdict == "recheck" and (gaps := gaps_in(chart, size)):
        return Ruling("recheck", tuple(reasons["recheck"]), (gaps[0],), "call_supervisor")
    if reasons["recheck"]:
        return Ruling("recheck", tuple(reasons["recheck"]), causes("recheck"), "tape")
    return Ruling("pass")


def with_tapes(findings: Findings, checks: list[Check]) -> Mapping[str, Measure]:
    """The measures, with the tape's word in place of the camera's wherever there is one."""
    measures = dict(findings.measures)
    for check in checks:
        if (tape_mm := findings.tapes.get(check.label)) is None:
            continue
        taped = Measure(tape_mm, tape_mm, tape_mm)
        if check.side:
            sides = {**(measures[check.measure].sides or {}), check.side: taped}
            ends = [(one.value_mm, one.low_mm, one.high_mm) for one in sides.values()]
            value, low, high = map(statistics.fmean, zip(*ends, strict=True))
            taped = Measure(value, low, high, sides)
        measures[check.measure] = taped
    return measures


def _smoothness(grade: Grade | None, lowest: float) -> tuple[Outcome, str]:
    by_eye = "hold it against the replicas"
    if grade is None:
        return "recheck", f"smoothness was not graded: {by_eye}"
    if grade.provisional:
        return "recheck", f"the smoothness scale has not been anchored here: {by_eye}"
    if (outcome := grade.outcome(lowest)) == "fail":
        return outcome, f"smoothness is grade {grade.grade:g}, and the limit is {lowest:g}"
    return outcome, (
        f"smoothness is too near the limit to tell: grade {grade.low:g} to {grade.high:g}, "
        f"and the limit is {lowest:g}; {by_eye}"
    )

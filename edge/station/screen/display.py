"""The loop's state, as the words and numbers that the page draws."""

from typing import Any

from hemlight.spec.lengths import in_unit
from hemlight.spec.ruling import SMOOTHNESS
from hemlight.spec.verdict import Check
from hemlight.station.desk import to_tape
from hemlight.station.entries import Inspection
from hemlight.station.repeatability import LAYINGS, spreads
from hemlight.station.screen.wording import Wording
from hemlight.station.state import State

Shown = dict[str, Any]

_VERDICTS = ("pass", "fail", "recheck")
_TOLERANCE_SHARE = 0.5
"""Of a bar's width."""


def display(state: State, words: Wording) -> Shown:
    choice, cause, repeats = state.choice, state.cause_of_ambers, state.repeats
    # Under a fault, an earlier pass could be taken for that of the garment on the table.
    last = None if state.signal == "fault" else state.last
    # Taping takes no picture, and follows the inspection that did.
    is_pictured = last and (state.pictured == last.number or last.findings.tapes)
    return {
        "banner": _banner(state, words),
        "style": choice and choice.style.name,
        "size": choice and choice.size,
        "lot": state.lot,
        "operator": state.operator,
        "counts": {verdict: state.counts.get(verdict, 0) for verdict in _VERDICTS},
        "last": last and shown_inspection(last, words),
        "picture": state.pictured if is_pictured else None,
        "repeats": None
        if repeats is None
        else {"done": len(repeats), "of": LAYINGS, "spreads": spreads(repeats)},
        "warnings": [
            *([words.say("run_of_ambers", cause=_named(cause, words))] if cause else []),
            *map(words.term, state.warnings),
        ],
    }


def shown_inspection(inspection: Inspection, words: Wording) -> Shown:
    terms, grade = inspection.terms, inspection.findings.known_grade
    bars = [_length_bar(check, inspection, words) for check in inspection.checks if check.reading]
    if grade and terms.lowest_grade is not None:
        places = (terms.lowest_grade - 0.25, 5.25, grade.low, grade.grade, grade.high)
        bars.append(
            {
                "label": words.term(SMOOTHNESS),
                "value": f"{grade.grade:g}",
                "limits": [f"{terms.lowest_grade:g}", "5"],
                "outcome": grade.outcome(terms.lowest_grade),
                "places": [(place - 0.75) / 4.5 for place in places],
            }
        )
    return {
        "number": inspection.number,
        "about": [
            inspection.at[:16].replace("T", " "),
            terms.style,
            terms.size,
            inspection.operator,
        ],
        "attempt_at": inspection.first,
        "lamp": inspection.lamp,
        "headline": words.say(_headline(inspection)),
        "lines": _lines(inspection, words),
        "bars": bars,
        "unit": terms.unit,
        "to_tape": {label: words.term(label) for label in to_tape(inspection)},
        "taped": bool(inspection.findings.tapes),
        "graded": inspection.findings.grade is not None,
        "flagged": inspection.flagged,
        "overrules": inspection.overrules,
    }


def _banner(state: State, words: Wording) -> Shown:
    """It says what the lamps say, so that a pass leaves the screen when it leaves them."""
    key: str = state.prompt
    lines = []
    if state.fault:
        key, lines = state.fault.trouble, [str(state.fault)]
    elif state.last and state.signal in _VERDICTS:
        key, lines = _headline(state.last), _lines(state.last, words)
    return {"tone": state.signal, "key": key, "text": words.say(key), "lines": lines}


def _headline(inspection: Inspection) -> str:
    ruling = inspection.ruling
    if inspection.purpose == "repeat":
        return "repeat"
    if inspection.purpose == "trial" and ruling.advice != "lay_again":
        return "trial_taped" if inspection.findings.tapes else "trial"
    return ruling.advice or ruling.verdict


def _lines(inspection: Inspection, words: Wording) -> list[str]:
    ruling, unit = inspection.ruling, inspection.terms.unit
    if _headline(inspection) == "trial" and ruling.verdict != "fail":
        return [words.say("every_measure")]
    if ruling.verdict != "fail":
        causes = ", ".join(_named(cause, words) for cause in ruling.causes)
        is_vague = any(one.is_vague and one.measure in ruling.causes for one in inspection.checks)
        return list(filter(None, [causes, words.say("vague") if is_vague else ""]))
    lines = [words.say("fits", size=" / ".join(ruling.fits))] if ruling.fits else []
    lines += [
        words.say(
            "too_large" if check.excess_mm > 0 else "too_small",
            measure=words.term(check.label),
            amount=f"{in_unit(abs(check.excess_mm), unit)} {unit}",
        )
        for check in inspection.checks
        if check.outcome == "fail" and check.measure in ruling.causes
    ]
    if SMOOTHNESS in ruling.causes and (grade := inspection.findings.known_grade):
        lines.append(words.say("too_wrinkled", grade=f"{grade.grade:g}"))
    return lines


def _named(cause: str, words: Wording) -> str:
    return words.term(cause.replace("_", " "))


def _length_bar(check: Check, inspection: Inspection, words: Wording) -> Shown:
    assert check.reading
    reading, limits, unit = check.reading, check.limits, inspection.terms.unit
    middle, span = (limits.low_mm + limits.high_mm) / 2, max(limits.high_mm - limits.low_mm, 1)
    places = (limits.low_mm, limits.high_mm, reading.low_mm, reading.value_mm, reading.high_mm)
    return {
        "label": words.term(check.label),
        "value": in_unit(reading.value_mm, unit),
        "limits": [in_unit(limits.low_mm, unit), in_unit(limits.high_mm, unit)],
        "outcome": "advisory" if check.measure in inspection.terms.advisory else check.outcome,
        "places": [min(max(0.5 + (mm - middle) / span * _TOLERANCE_SHARE, 0), 1) for mm in places],
    }

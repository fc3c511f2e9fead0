"""What any worker may do. Each public method is an action of the screen, run by the loop."""

from dataclasses import dataclass

import msgspec

from hemlight.errors import HemlightError
from hemlight.spec.lengths import MM_PER_UNIT, Amount, amounts, in_unit
from hemlight.spec.ruling import SMOOTHNESS
from hemlight.spec.sheets import plain
from hemlight.spec.style import Style, check_grade, typed_name
from hemlight.station.entries import Inspection
from hemlight.station.state import Choice
from hemlight.station.station import Station

OPERATOR_BADGE, LOT_TICKET = "OP:", "LOT:"
_MOST_DISAGREEMENT = 0.15
_LEAST_DISAGREEMENT_MM = 50


@dataclass(frozen=True)
class Desk:
    _station: Station

    def scan(self, barcode: str) -> None:
        """Take a garment's barcode, an operator's badge or a lot's ticket."""
        station = self._station
        station.styles.refresh()
        if found := station.styles.with_barcode(barcode):
            station.choose(Choice(*found))
            return
        if station.teaching.name:  # whose garments have labels that no style knows yet
            if barcode.startswith(OPERATOR_BADGE):
                self.sign_in(barcode.removeprefix(OPERATOR_BADGE))
            return
        # Until it proves to be a badge or a ticket, so that no error leaves the last style chosen.
        choice = station.choice
        station.choice, station.unknown_barcode = None, barcode
        if barcode.startswith(OPERATOR_BADGE):
            self.sign_in(barcode.removeprefix(OPERATOR_BADGE))
        elif barcode.startswith(LOT_TICKET):
            station.shift.open_lot(typed_name(barcode.removeprefix(LOT_TICKET), "a lot's name"))
            choice = None
        else:
            station.cycle.forget()
            return
        station.choice = choice
        station.choose(choice)

    def list_styles(self) -> dict[str, list[str]]:
        self._station.styles.refresh()
        return {name: list(one.chart.sizes) for name, one in self._station.styles.by_name.items()}

    def choose(self, style: str, size: str) -> None:
        chosen = self._station.styles.named(style)
        self._station.choose(Choice(chosen, chosen.chart.size_named(size)))

    def sign_in(self, name: str) -> None:
        self._station.shift.sign_in(typed_name(name, "an operator's name"))

    def start_shift(self) -> None:
        self._station.shift.ask_for_check()
        self._station.cycle.forget()
        self._station.cycle.armed = True  # the template may be lying there already

    def lay_again(self, number: int) -> None:
        """The next garment is another attempt at this one."""
        self._station.cycle.expect(self._last(number)[0].garment)

    def settle(self, number: int, tapes: dict[str, str]) -> int:
        """Take tape values, in the chart's unit, and record the verdict that they give."""
        station, (earlier, style) = self._station, self._last(number)
        if not tapes or not tapes.keys() <= set(to_tape(earlier)):
            raise HemlightError(f"only these can be taped: {', '.join(to_tape(earlier)) or 'none'}")
        values = {label: _tape_value(earlier, label, text) for label, text in tapes.items()}
        findings = msgspec.structs.replace(earlier.findings, tapes=earlier.findings.tapes | values)
        inspection = station.record(
            style,
            findings,
            first=earlier.garment,
            lot=earlier.lot,
            purpose=earlier.purpose,
            terms=earlier.terms,
        )
        is_chosen = station.choice == Choice(style, earlier.terms.size) and not station.state.fault
        station.cycle.settled(station.sight if is_chosen else None, inspection.lamp)
        station.teaching.taped(inspection, style)
        return inspection.number

    def _last(self, number: int) -> tuple[Inspection, Style]:
        last = self._station.last
        if last is None or last[0].number != number:
            raise HemlightError(f"inspection {number} is no longer the last: lay the garment again")
        return last


def to_tape(inspection: Inspection) -> list[str]:
    """The labels that a worker may give a value for: those in doubt, or all in a trial."""
    terms, findings = inspection.terms, inspection.findings
    if (
        (terms.limits and not findings.measures)
        or inspection.purpose == "repeat"
        or inspection.overrules
    ):
        return []
    in_trial = inspection.purpose == "trial"
    if inspection.ruling.verdict == "fail" and not (in_trial or findings.tapes):
        return []
    labels = [
        check.label
        for check in inspection.read_checks
        if in_trial or (check.outcome == "recheck" and check.measure not in terms.advisory)
    ]
    lowest, grade = terms.lowest_grade, findings.grade
    if lowest is not None and (grade is None or grade.outcome(lowest) == "recheck"):
        labels.append(SMOOTHNESS)
    return labels


def typed_amount(text: str) -> Amount:
    found = amounts(plain(text))
    if len(found) != 1 or found[0].sign or found[0].percent:
        raise HemlightError(f'"{text[:40]}" is not one number, such as 52.5 or 20 1/2')
    return found[0]


def _tape_value(inspection: Inspection, label: str, text: str) -> float:
    amount = typed_amount(text)
    if label == SMOOTHNESS:
        check_grade(amount.value)
        return amount.value
    unit = amount.unit or inspection.terms.unit
    tape_mm = round(amount.value * MM_PER_UNIT[unit], 2)
    check = next(check for check in inspection.read_checks if check.label == label)
    seen_mm = check.reading.value_mm if check.reading else check.limits.nominal_mm
    if abs(tape_mm - seen_mm) > max(_MOST_DISAGREEMENT * seen_mm, _LEAST_DISAGREEMENT_MM):
        raise HemlightError(
            f"{in_unit(tape_mm, unit)} {unit} is far from what the camera saw: "
            f"tape the {label} flat, in {inspection.terms.unit}"
        )
    return tape_mm

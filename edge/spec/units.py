"""Which unit each number of a chart is in."""

from collections.abc import Iterable

from hemlight.errors import HemlightError
from hemlight.spec.headings import TOLERANCES, Role, says_tolerance
from hemlight.spec.layout import Entry, Field, Table
from hemlight.spec.lengths import Unit, amounts, units_named
from hemlight.spec.tolerances import sentences

_MOST_CENTIMETRES = 160
_ADVICE = "give --unit mm, cm or in"


class Units:
    """The nearest statement wins: a cell's own, its line's, its column's, then the sheet's."""

    def __init__(self, table: Table, given: Unit | None) -> None:
        self._given = given
        values = [field for entry in table.entries for field in entry.values.values()]
        self._of_sheet = (
            _named(table.notes)
            or _named(field.heading for field in values)
            or _shared_with_tolerances(table, values)
        )
        self._of_tolerances = _named(filter(says_tolerance, sentences(table.notes)))

    def of_value(self, entry: Entry, field: Field, own: Unit | None) -> Unit:
        if own:
            return own
        named = (
            _of_line(entry)
            or units_named(field.heading)
            or units_named(entry.name.heading)
            or self._of_sheet
        )
        if self._given and named and self._given not in named:
            raise field.cell.error(
                f"is in {_listed(named)} by the chart, but --unit is {self._given}"
            )
        if self._given:
            return self._given
        if len(named) > 1:
            raise field.cell.error(
                f"could be in {_listed(named)}, as the chart names both: {_ADVICE}"
            )
        if not named:
            raise field.cell.error(f"has no unit, and the chart names none: {_ADVICE}")
        return min(named)

    def of_tolerance(self, entry: Entry, field: Field, of_value: Unit) -> Unit | None:
        """The unit that its heading, or a note on tolerances, gives it."""
        of_column = units_named(field.heading)
        if len(named := of_column or self._of_tolerances) != 1:
            return None
        # A note that would widen it, or mix inches in, may be about another block of the sheet.
        if _of_line(entry) not in (set(), named) or not (of_column or named <= {"mm", of_value}):
            raise HemlightError(
                f"cell {field.cell.address} is in {_listed(named)} as a tolerance and in "
                f"{of_value} by its line: write the unit in the cell"
            )
        return min(named)


def _shared_with_tolerances(table: Table, values: Iterable[Field]) -> set[Unit]:
    """A chart may name its unit only there, but one in centimetres may have `Tol (mm)` too."""
    fields = [
        one.fields[role] for one in table.entries for role in TOLERANCES if role in one.fields
    ]
    written = {
        amount.unit for field in fields for amount in amounts(field.cell.text) if amount.unit
    }
    named = _named(field.heading for field in fields) or written
    numbers = (amount.magnitude for field in values for amount in amounts(field.cell.text))
    return named if any(number > _MOST_CENTIMETRES for number in numbers) else named - {"mm"}


def _of_line(entry: Entry) -> set[Unit]:
    if field := entry.fields.get(Role.UNIT):
        if not (named := units_named(field.cell.text)):
            raise field.cell.error("is not mm, cm or in")
        return named
    return units_named(entry.name.cell.text)


def _named(texts: Iterable[str]) -> set[Unit]:
    return {unit for text in set(texts) for unit in units_named(text)}


def _listed(units: set[Unit]) -> str:
    return " or ".join(sorted(units))

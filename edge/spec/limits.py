"""From a table's cells to limits in millimetres, or to the cell that stands in the way."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from hemlight.spec.bare_tolerances import BareTolerances
from hemlight.spec.chart import Limits
from hemlight.spec.headings import Role, size_rank
from hemlight.spec.increments import IncrementReader, Increments
from hemlight.spec.layout import Entry, Field, Table
from hemlight.spec.lengths import (
    MM_PER_UNIT,
    Amount,
    Unit,
    amounts,
    does_not_apply,
    read_amount,
    unreadable,
)
from hemlight.spec.tolerances import allowances, noted_tolerance
from hemlight.spec.units import Units

_SHORTEST_MM, _LONGEST_MM = 20, 5000
_LARGEST_JUMP = 1.8  # from one size to the next; more is a slipped decimal mark


class LimitReader:
    def __init__(self, table: Table, unit: Unit | None, increments: Increments | None) -> None:
        self._units = Units(table, unit)
        self._increments = IncrementReader(table, increments)
        self._noted = noted_tolerance(table.notes)
        self.units_met: Counter[Unit] = Counter()
        self.bare_tolerances = BareTolerances()

    def limits(self, entry: Entry) -> dict[str, Limits]:
        """An entry's limits as written, for the sizes that have a value."""
        if entry.strays:
            raise entry.strays[0].error(
                "is under no heading: add one or, in a CSV file, put quotes round decimal commas"
            )
        if "" in entry.values:
            raise entry.name.cell.error("has no size on its line: give one on every line")
        fields = {
            size: field
            for size, field in entry.values.items()
            if field.cell.text and not does_not_apply(field.cell.text)
        }
        written = [_value(field) for field in fields.values()]
        # A unit that is written once, as in 20" -1 +1, holds for the line.
        own = next((amount.unit for amount in written if amount.unit), None)
        units = [
            self._units.of_value(entry, field, amount.unit or own)
            for field, amount in zip(fields.values(), written, strict=True)
        ]
        self.units_met.update(units)
        in_mm = [
            replace(amount, magnitude=amount.magnitude * MM_PER_UNIT[unit])
            for amount, unit in zip(written, units, strict=True)
        ]
        cells = [field.cell for field in fields.values()]
        nominals = dict(zip(fields, self._increments.in_full(cells, in_mm), strict=True))
        sources = dict(zip(fields, zip(fields.values(), units, strict=True), strict=True))
        if len(fields) == 1 < len(entry.values) and Role.GRADE in entry.fields:
            (base,) = fields
            nominals = _graded(entry, base, nominals[base], units[0])
            sources = dict.fromkeys(nominals, sources[base])
        _check_plausible(entry, nominals)
        return {
            size: self._around(entry, mm, nominals.values(), *sources[size])
            for size, mm in nominals.items()
        }

    def _around(
        self, entry: Entry, nominal_mm: float, sizes_mm: Collection[float], value: Field, unit: Unit
    ) -> Limits:
        def own_unit(amount: Amount, field: Field) -> Unit | None:
            return amount.unit or self._units.of_tolerance(entry, field, unit)

        def in_mm(amount: Amount, field: Field) -> float:
            if amount.percent:
                return nominal_mm * amount.magnitude / 100
            return amount.magnitude * MM_PER_UNIT[own_unit(amount, field) or unit]

        least, most = entry.fields.get(Role.MINIMUM), entry.fields.get(Role.MAXIMUM)
        if least and most:
            if len(entry.values) > 1:
                raise least.cell.error("is one minimum for every size: give a tolerance instead")
            low, high = (in_mm(read_amount(field.cell), field) for field in (least, most))
            if not nominal_mm / 2 < low <= nominal_mm <= high < 2 * nominal_mm:
                raise least.cell.error(f"and cell {most.cell.address} do not lie round the value")
            return Limits((low + high) / 2 if value == least else nominal_mm, low, high)
        if half := least or most:
            raise half.cell.error("is a limit one way only: give both a minimum and a maximum")
        under, over = allowances(entry, value, self._noted)
        for amount, field in (under, over):
            if (allowed_mm := in_mm(amount, field)) > nominal_mm / 2:
                raise field.cell.error("is a tolerance of more than half the value: check its unit")
            if not (unit == "mm" or amount.percent or own_unit(amount, field)):
                self.bare_tolerances.weigh(entry.name.cell, field.cell, allowed_mm, sizes_mm)
        return Limits(nominal_mm, nominal_mm - in_mm(*under), nominal_mm + in_mm(*over))


def _value(field: Field) -> Amount:
    found = amounts(field.cell.text)
    if (
        not found
        or found[0].percent
        or found[0].sign == "±"
        or (found[1:] and found[1].sign != "±")
    ):
        raise unreadable(field.cell)
    return found[0]


def _graded(entry: Entry, base: str, base_mm: float, unit: Unit) -> dict[str, float]:
    """Every size, from the base size and the one step in a Grade column."""
    cell = entry.fields[Role.GRADE].cell
    step = read_amount(cell)
    ranks = [rank for size in entry.values if (rank := size_rank(size)) is not None]
    if step.percent or len({larger - smaller for smaller, larger in pairwise(ranks)}) > 1:
        raise cell.error("is not one step between all these sizes: fill in each size")
    step_mm = step.magnitude * MM_PER_UNIT[step.unit or unit]
    return {
        size: base_mm + step_mm * steps
        for steps, (size, field) in enumerate(entry.values.items(), -list(entry.values).index(base))
        if not does_not_apply(field.cell.text)
    }


def _check_plausible(entry: Entry, nominals: dict[str, float]) -> None:
    for size, mm in nominals.items():
        if not _SHORTEST_MM <= mm <= _LONGEST_MM:
            raise entry.values[size].cell.error(
                f"makes {mm:g} mm, which no garment measures: check the unit and the decimal "
                "mark, or write NR if the size does not apply"
            )
    for smaller, larger in pairwise(sorted(nominals, key=nominals.__getitem__)):
        if nominals[larger] > _LARGEST_JUMP * nominals[smaller]:
            other = entry.values[smaller].cell
            raise entry.values[larger].cell.error(
                f"is too far from cell {other.address} ({other.text}) for one measure in two sizes"
            )

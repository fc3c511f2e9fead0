"""Rows that give one size in full, and the others as increments from it."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

from hemlight.spec.layout import Table
from hemlight.spec.lengths import Amount, amounts
from hemlight.spec.sheets import Cell

Increments = Literal["base", "step"]
"""Whether each increment is from the base size, or from the size next to it."""

_WORDING: dict[Increments, str] = {
    "base": r"from (the )?(base|sample)|cumulative|relative",
    "step": r"between sizes|(previous|next|adjacent) size|per size|size to size|incremental",
}


class IncrementReader:
    """Turns a row of a table into full values."""

    def __init__(self, table: Table, given: Increments | None) -> None:
        notes = " ".join(table.notes).lower()
        self._announced = bool(given or re.search(r"increment|\bgrades\b|grade rule|base", notes))
        self._kind = given or self._infer(table, notes)

    def in_full(self, cells: Sequence[Cell], row: Sequence[Amount]) -> list[float]:
        """The row's values, smallest size first, whether or not they were increments."""
        values = [amount.value for amount in row]
        base = self._base(row)
        if base is None:
            for cell, amount in zip(cells, row, strict=True):
                if amount.sign:
                    raise cell.error("has a sign, but its line has no one base size to add it to")
            return values
        for index, (cell, value) in enumerate(zip(cells, values, strict=True)):
            if index != base and value * (index - base) < 0:
                raise cell.error("should be negative before the base size and positive after it")
        smaller, larger = _outwards(values, base)
        if self._kind is None and any(any(side[:-1]) for side in (smaller, larger)):
            raise cells[0 if any(smaller[:-1]) else -1].error(
                "could be an increment from the base size or from the size next to it: "
                "give --increments base or step"
            )
        if self._kind == "step":
            smaller, larger = list(accumulate(smaller)), list(accumulate(larger))
        return [values[base] + change for change in (*smaller[::-1], 0, *larger)]

    def _base(self, row: Sequence[Amount]) -> int | None:
        # A workbook keeps +1 as a plain 1, so signs alone cannot pick the base out.
        largest = max((amount.magnitude for amount in row), default=0)
        full = [index for index, amount in enumerate(row) if amount.magnitude > 0.4 * largest]
        unsigned = [index for index in full if not row[index].sign]
        marked = self._announced or any(amount.sign for amount in row)
        return unsigned[0] if len(unsigned) == 1 and len(row) > 1 and marked else None

    def _infer(self, table: Table, notes: str) -> Increments | None:
        """Increments from the base double at the second size out, and steps stay the same."""
        shown: set[Increments] = set()
        for entry in table.entries:
            row = [one for field in entry.values.values() for one in amounts(field.cell.text)[:1]]
            if (base := self._base(row)) is None:
                continue
            for side in _outwards([amount.value for amount in row], base):
                if len(side) > 1 and side[0] and not 1 < (growth := side[1] / side[0]) < 1.75:
                    shown.add("base" if growth > 1 else "step")
        said = {kind for kind, wording in _WORDING.items() if re.search(wording, notes)}
        agreed = said & shown if said and shown else said | shown
        return agreed.pop() if len(agreed) == 1 else None


def _outwards(values: list[float], base: int) -> tuple[list[float], list[float]]:
    return values[:base][::-1], values[base + 1 :]

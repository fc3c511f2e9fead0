"""A size chart: its rows, the measures they mean, and each size's limits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from hemlight.errors import HemlightError
from hemlight.spec.lengths import Unit
from hemlight.spec.names import Girth
from hemlight.spec.sheets import plain


@dataclass(frozen=True)
class Limits:
    nominal_mm: float
    low_mm: float
    high_mm: float

    def scaled(self, factor: float) -> "Limits":
        """Rounded to a ten-thousandth, so that one chart in two units gives the same limits."""
        nominal, low, high = (
            round(mm * factor, 4) for mm in (self.nominal_mm, self.low_mm, self.high_mm)
        )
        return Limits(nominal, low, high)


@dataclass(frozen=True)
class Row:
    """One point of measure."""

    name: str
    cell: str
    """The address of the name."""
    sizes: tuple[str, ...]
    """The sizes that it applies to."""
    written: Mapping[str, Limits] = field(default_factory=dict)
    """The limits as the chart gives them, for the sizes that have any."""
    measure: str | None = None
    girth: Girth | None = None
    waived: bool = False
    fault: str | None = None
    """Why its limits could not be read. That matters only if the row is to be checked."""

    @property
    def checked(self) -> bool:
        return self.measure is not None and not self.waived

    def answers_to(self, wanted: str) -> bool:
        return plain(wanted).casefold() in (self.name.casefold(), self.cell.casefold())


@dataclass(frozen=True)
class Chart:
    """Rows are referred to by their name, or by the address of their name, in any letter case."""

    rows: tuple[Row, ...]
    unit: Unit
    """The unit to speak in."""
    measures: tuple[str, ...]
    """What the box can measure on this type of garment."""

    def __post_init__(self) -> None:
        taken: dict[tuple[str | None, str], Row] = {}
        for row in filter(lambda row: row.checked, self.rows):
            if row.fault:
                raise HemlightError(row.fault)
            if row.girth == "unclear":
                raise HemlightError(
                    f"cell {row.cell} ({row.name}) could be flat or a circumference: say which in "
                    f"its name, or give --map {row.cell}={row.measure}:flat or :round"
                )
            for size in row.written:
                if (first := taken.setdefault((row.measure, size), row)) is not row:
                    raise HemlightError(
                        f"cells {first.cell} ({first.name}) and {row.cell} ({row.name}) are both "
                        f"the {row.measure}: leave one out, as with --waive {row.cell}"
                    )

    @cached_property
    def sizes(self) -> dict[str, dict[str, Limits]]:
        """Flat limits, by size and then by measure."""
        sizes: dict[str, dict[str, Limits]] = {size: {} for row in self.rows for size in row.sizes}
        for row in self.rows:
            if row.checked and row.measure:
                for size, limits in row.written.items():
                    sizes[size][row.measure] = limits.scaled(0.5 if row.girth == "round" else 1)
        return sizes

    @property
    def unchecked(self) -> list[str]:
        """The rows that keep a garment of some size from passing."""
        return list(
            dict.fromkeys(row.name for size in self.sizes for row in self.unchecked_in(size))
        )

    @property
    def waived(self) -> list[str]:
        return list(dict.fromkeys(row.name for row in self.rows if row.waived))

    def unchecked_in(self, size: str) -> list[Row]:
        """The rows that apply to a size, but mean no measure or one that has no value for it."""
        applying = [row for row in self.rows if size in row.sizes and not row.waived]
        return [row for row in applying if row.measure not in self.sizes[size]]

    def size_named(self, wanted: str) -> str:
        """The chart's own spelling of a size."""
        for size in self.sizes:
            if size.casefold() == plain(wanted).casefold():
                return size
        raise HemlightError(
            f"the chart has no size {wanted}; its sizes are {', '.join(self.sizes)}"
        )


def decided(
    rows: tuple[Row, ...],
    measures: tuple[str, ...],
    mapped: Mapping[str, str] | None = None,
    waived: Iterable[str] = (),
) -> tuple[Row, ...]:
    """The rows, with the user's decisions about them.

    `mapped` gives a row's measure, to which `:flat` or `:round` may be added. A `waived` row is
    neither checked nor in the way of a pass.
    """
    changed = list(rows)
    for wanted, target in (mapped or {}).items():
        measure, girth = _target(target, measures)
        for index in _find(rows, wanted):
            row = changed[index]
            changed[index] = replace(row, measure=measure, girth=girth or row.girth, waived=False)
    for wanted in waived:
        for index in _find(rows, wanted):
            changed[index] = replace(changed[index], waived=True)
    return tuple(changed)


def _find(rows: tuple[Row, ...], wanted: str) -> list[int]:
    found = [index for index, row in enumerate(rows) if row.answers_to(wanted)]
    if not found:
        known = "; ".join(f"{row.name} ({row.cell})" for row in rows)
        raise HemlightError(f"the chart has no row {wanted}; its rows are {known}")
    return found


def _target(target: str, measures: tuple[str, ...]) -> tuple[str, Literal["flat", "round"] | None]:
    measure, _, girth = target.strip().partition(":")
    if measure not in measures:
        raise HemlightError(
            f"there is no measure {measure}; the measures are {', '.join(measures)}"
        )
    if girth not in ("", "flat", "round"):
        raise HemlightError(f"{target} should end in :flat or :round")
    return measure, "flat" if girth == "flat" else "round" if girth else None

"""Tolerances that name no unit, and may be millimetres beside values in centimetres or inches."""

import math
import statistics
from collections.abc import Iterable
from itertools import pairwise

from hemlight.errors import HemlightError
from hemlight.spec.sheets import Cell

_ALWAYS_LIKELY_MM, _NEVER_LIKELY_MM = 30, 75
_MOST_SHARE, _MOST_STEPS = 1 / 8, 2
_MOST_ALONE = 2
"""How many times too wide one row may be, in a chart whose others are not."""


class BareTolerances:
    """Each is held against its measure, and then the chart is judged by most of its rows."""

    def __init__(self) -> None:
        self._excesses: dict[Cell, tuple[float, Cell]] = {}

    def weigh(self, row: Cell, cell: Cell, allowed_mm: float, sizes_mm: Iterable[float]) -> None:
        excess = allowed_mm / _widest_likely_mm(sorted(sizes_mm))
        if excess > self._excesses.get(row, (-1, cell))[0]:
            self._excesses[row] = excess, cell
        if excess > _MOST_ALONE:
            raise _ambiguous(cell)

    def check(self) -> None:
        weighed = self._excesses.values()
        if weighed and statistics.median_high(excess for excess, _ in weighed) > 1:
            raise _ambiguous(next(cell for excess, cell in weighed if excess > 1))


def _widest_likely_mm(sizes_mm: list[float]) -> float:
    step_mm = max((larger - smaller for smaller, larger in pairwise(sizes_mm)), default=0)
    bounds = _MOST_SHARE * sizes_mm[0], _MOST_STEPS * (step_mm or math.inf), _NEVER_LIKELY_MM
    return max(min(bounds), _ALWAYS_LIKELY_MM)


def _ambiguous(cell: Cell) -> HemlightError:
    return cell.error(
        "has so wide a tolerance that it could be in mm: write the tolerance's unit after it, "
        "or in its heading, as in Tolerance (mm) or Tolerance (cm)"
    )

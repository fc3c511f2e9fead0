"""What measuring needs from a calibration, and the simplest thing that provides it."""

import math
from dataclasses import dataclass
from typing import Protocol

from hemlight.arrays import Points
from hemlight.errors import HemlightError


class Scale(Protocol):
    """Maps the garment's edge between the picture and the table.

    Table coordinates have the picture's handedness: clockwise stays clockwise.
    """

    def check_frame(self, width: int, height: int) -> None:
        """Raise `HemlightError` if the scale does not hold for a frame of this size."""

    def to_mm(self, points_px: Points) -> Points: ...

    def to_px(self, points_mm: Points) -> Points: ...

    @property
    def relative_error(self) -> float:
        """The share of its length by which the scale alone may put a measure out (95% bound)."""


@dataclass(frozen=True)
class UniformScale:
    """A camera taken to be square to the table, with no distortion."""

    mm_per_px: float
    relative_error: float = 0.0

    def __post_init__(self) -> None:
        if not (math.isfinite(self.mm_per_px) and self.mm_per_px > 0):
            raise HemlightError(f"millimetres per pixel must be above 0, not {self.mm_per_px}")

    def check_frame(self, width: int, height: int) -> None:
        """Accept any frame: the user gave this scale for it."""

    def to_mm(self, points_px: Points) -> Points:
        return points_px * self.mm_per_px

    def to_px(self, points_mm: Points) -> Points:
        return points_mm / self.mm_per_px

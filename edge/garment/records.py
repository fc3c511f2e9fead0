"""What measuring a garment returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

from hemlight.arrays import Points


def hundredths(value: float) -> float:
    """As `round(value, 2)`, which goes through text and takes several times as long."""
    return round(value * 100) / 100


@dataclass(frozen=True)
class Measure:
    """A flat measure and its 95% interval. A paired one is the mean of its `sides`."""

    value_mm: float
    low_mm: float
    high_mm: float
    sides: "dict[str, Measure] | None" = None

    def as_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {
            "value_mm": self.value_mm,
            "low_mm": self.low_mm,
            "high_mm": self.high_mm,
        }
        if self.sides:
            record["sides"] = {side: one.as_json() for side, one in self.sides.items()}
        return record


@dataclass(frozen=True)
class Measurement:
    """One garment, read from one picture.

    `verdict` is None for a good reading that was held against no chart. A `recheck` has `reasons`
    and best-guess landmarks. A garment that could not be read, or has no scale, has no measures.
    `landmarks`, `parts` and the measures' `lines` are in pixels of the picture.
    """

    type: str | None
    verdict: Literal["pass", "fail", "recheck"] | None
    reasons: list[str]
    landmarks: dict[str, tuple[float, float]] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    parts: dict[str, Points] = field(default_factory=dict, repr=False, compare=False)
    lines: dict[str, list[Points]] = field(default_factory=dict, repr=False, compare=False)
    slack_mm: float = field(default=0.0, repr=False)
    """The part of every interval's half-width that is for a possible fold or a doubtful edge."""

    def as_json(self) -> dict[str, Any]:
        """The fields that `hemlight measure --json` prints."""
        return {
            "type": self.type,
            "verdict": self.verdict,
            "reasons": self.reasons,
            "landmarks": self.landmarks,
            "measures": {name: measure.as_json() for name, measure in self.measures.items()},
        }

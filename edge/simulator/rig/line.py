"""A factory's run of one T-shirt: its pattern, its chart, and garments that are sewn near it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from numpy.random import Generator

from hemlight.arrays import Floats
from hemlight.simulator.cloth import DYES
from hemlight.simulator.garments.laying import LaidGarment, lay_garment
from hemlight.simulator.garments.pattern import Half
from hemlight.simulator.garments.tops import TopCut
from hemlight.simulator.rig.world import Shirt

PAIRED = ("length", "sleeve", "sleeve_opening", "biceps")
THREE_MEASURES = {"chest": 13.0, "length": 13.0, "hem": 13.0}
EIGHT_MEASURES = THREE_MEASURES | {
    "shoulder": 10.0, "sleeve": 10.0, "sleeve_opening": 6.0, "biceps": 6.0, "neck": 6.0
}  # fmt: skip
LOWEST_GRADE = 3.0
BAD_SHARE = 0.2

PATTERN = TopCut(
    neck=np.array([92.0, 0.0]),
    shoulder=np.array([222.0, 42.0]),
    chest=500,
    armhole=215,
    waist=492,
    hem=505,
    length=680,
    neck_drop=18,
    neck_squareness=2.2,
    hem_drop=4,
    hem_vent=0,
    rib=0,
    sleeve=215,
    sleeve_angle=0.66,
    sleeve_cap=0.05,
    cuff_of_biceps=0.88,
    swing=(0, 5),
)
# For each measure, the part of the pattern that moves it, and a small change to that part
_LEVERS = {
    "chest": ("chest", 1.0),
    "length": ("length", 1.0),
    "hem": ("hem", 1.0),
    "shoulder": ("shoulder", np.array([0.5, 0])),
    "sleeve": ("sleeve", 1.0),
    "biceps": ("armhole", 1.0),
    "sleeve_opening": ("cuff_of_biceps", 0.005),
    "neck": ("neck", np.array([0.5, 0])),
}
NOMINAL_MM = {name: round(PATTERN.flat_measures()[name]) for name in _LEVERS}


@dataclass(frozen=True)
class Line:
    """Good garments spread by a third of the tolerance. A bad one is out by 1 to 20 mm on one
    measure or one side, or by a grade."""

    tolerances_mm: Mapping[str, float] = field(default_factory=lambda: THREE_MEASURES)
    lowest_grade: float | None = LOWEST_GRADE

    def chart_csv(self) -> str:
        """Size M is the pattern's."""
        rows = ["Measure (mm),Tolerance,S,M,L"]
        for name, tolerance in self.tolerances_mm.items():
            middle, step = NOMINAL_MM[name], 3 * tolerance
            rows.append(f"{name},{tolerance:g},{middle - step:g},{middle},{middle + step:g}")
        return "\n".join(rows).replace("_", " ") + "\n"

    def shirts(self, rng: Generator, bad_share: float = BAD_SHARE) -> Iterator[Shirt]:
        while True:
            errors = {name: _within(mm, rng) for name, mm in self.tolerances_mm.items()}
            grade, dye = rng.uniform(3.75, 5), rng.choice(list(DYES))
            if rng.random() < bad_share:
                flaw = rng.choice([*errors, *(["grade"] if self.lowest_grade else [])])
                if flaw == "grade" and self.lowest_grade:
                    grade = self.lowest_grade - 1
                else:
                    excess = rng.choice([-1, 1]) * (self.tolerances_mm[flaw] + rng.uniform(1, 20))
                    side = rng.choice(["", "left ", "right "]) if flaw in PAIRED else ""
                    errors[f"{side}{flaw}"] = float(excess)
            yield Shirt(errors, grade, str(dye), int(rng.integers(2**31)))

    def is_good(self, shirt: Shirt) -> bool:
        """Judged from the pattern pieces that were cut, not from what was asked of them."""
        return shirt.grade >= (self.lowest_grade or 0) and all(
            abs(side.flat_measures()[name] - NOMINAL_MM[name]) <= tolerance
            for side in _sides(shirt)
            for name, tolerance in self.tolerances_mm.items()
        )


def true_tapes_mm(shirt: Shirt) -> dict[str, float]:
    """By the labels of the box's checks."""
    tapes = {}
    for side, cut in zip(("left", "right"), _sides(shirt), strict=True):
        for name, mm in cut.flat_measures().items():
            tapes[(f"{side} {name}" if name in PAIRED else name).replace("_", " ")] = float(mm)
    return tapes


def laid(shirt: Shirt, rng: Generator) -> LaidGarment:
    """Upright, as a worker leaves it with ordinary care."""
    return lay_garment("tshirt", rng, cut=_TwoSidedCut(list(_sides(shirt))))


@dataclass
class _TwoSidedCut:
    """Gives its left half when first asked, and then its right."""

    halves: list[TopCut]

    def flat_measures(self) -> dict[str, float]:
        return self.halves[0].flat_measures()

    def lay_half(self, rng: Generator, sloppiness: float) -> Half:
        self.halves.reverse()
        other, own = self.halves
        half = own.lay_half(rng, sloppiness)
        # Between the neck points, where no length is taped, the hem runs to meet the other half's.
        x, y = half.pieces[0].T
        nearness = np.maximum(1 - x / own.neck[0], 0) * (y > own.length / 2)
        y += (other.length - own.length) / 2 * nearness**2
        return half


def _within(tolerance_mm: float, rng: Generator) -> float:
    while abs(error := rng.normal(0, tolerance_mm / 3)) > tolerance_mm - 0.1:
        pass
    return float(error)


def _sides(shirt: Shirt) -> Iterator[TopCut]:
    for side in ("left", "right"):
        errors = shirt.errors_mm
        yield _cut(tuple(errors.get(f"{side} {name}", errors.get(name, 0.0)) for name in _LEVERS))


def _cut(errors_mm: tuple[float, ...]) -> TopCut:
    """The pattern with its measures out by these amounts, found by Newton's method."""
    wanted, turns = np.add(list(NOMINAL_MM.values()), errors_mm), np.zeros(len(_LEVERS))
    for _ in range(5):
        turns += _turns_per_mm() @ (wanted - _measured(_turned(turns)))
    return _turned(turns)


@cache
def _turns_per_mm() -> Floats:
    effects = [_measured(_turned(turn)) - _measured(PATTERN) for turn in np.eye(len(_LEVERS))]
    return np.linalg.inv(np.transpose(effects))


def _turned(turns: Floats) -> TopCut:
    levers = zip(_LEVERS.values(), turns, strict=True)
    return replace(
        PATTERN, **{part: getattr(PATTERN, part) + turn * step for (part, step), turn in levers}
    )


def _measured(cut: TopCut) -> Floats:
    measures = cut.flat_measures()
    return np.array([measures[name] for name in _LEVERS])

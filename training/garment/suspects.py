"""Labels that look like slips: landmarks out of place, and tape values in the wrong unit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from hemlight.arrays import Floats, Points
from hemlight.errors import HemlightError
from hemlight.garment import faults
from hemlight.garment.dimensions import Dimensions, on_offer
from hemlight.garment.outline import Outline
from hemlight.garment.segments import root_area
from hemlight.garment.types import GarmentType
from hemlight.training.garment.examples import Example

_SLIPS = {
    1 / 2.54: "inches typed as centimetres",
    2.54: "centimetres typed as inches",
    1 / 10: "centimetres typed as millimetres",
    10: "millimetres typed as centimetres",
    1 / 25.4: "inches typed as millimetres",
    25.4: "millimetres typed as inches",
    2: "a circumference, where a flat measure is wanted",
}
_FARTHEST_OFF_EDGE = 0.2
_FARTHEST_OUT_OF_ORDER = 0.04
"""Both are shares of the square root of the area."""
_FEWEST_TO_COMPARE = 5


@dataclass(frozen=True)
class Suspect:
    """Something that was left out of training, and why."""

    photo: str
    problem: str


def outline_under(points: Points, outlines: Sequence[Outline]) -> Outline | None:
    """Of the things in view, the one that these points lie on."""
    return min(
        outlines,
        key=lambda one: np.linalg.norm(points[:, None] - one.points, axis=2).min(1).mean(),
        default=None,
    )


def fault_of(outline: Outline | None) -> str | None:
    """Why training would leave the photo out."""
    if outline is None:
        return faults.NOTHING_FOUND
    if outline.off_table:
        return faults.OFF_TABLE
    return faults.TOO_LIKE_MAT if faults.too_like_mat(outline) else None


def misplaced(example: Example) -> str | None:
    """What is wrong with one photo's landmarks, judged by its outline alone."""
    assert example.type is not None
    assert example.landmarks is not None
    assert example.anchors is not None
    names, unit = np.array(example.type.landmarks), root_area(example.outline)
    apart = np.linalg.norm(example.landmarks[:, None] - example.outline, axis=2) / unit
    if (astray := apart.min(axis=1) > _FARTHEST_OFF_EDGE).any():
        return f"{names[astray][0]} is far from the garment's edge"
    forced = apart[np.arange(len(names)), example.anchors] - apart.min(axis=1)
    if forced.max() < _FARTHEST_OUT_OF_ORDER:
        return None
    places = apart.argmin(axis=1)
    if _laps(places[::-1]) == 1:
        return "the landmarks run anticlockwise: left and right may be swapped"
    for one in range(len(names)):
        for other in range(one):
            swapped = places.copy()
            swapped[[one, other]] = places[[other, one]]
            if _laps(swapped) == 1:
                return f"{names[other]} and {names[one]} look swapped"
    return f"{names[forced.argmax()]} is out of order round the outline"


def unlike_the_rest(
    garment_type: GarmentType, labels: Sequence[Points]
) -> Iterator[tuple[int, str]]:
    """The labels whose shape is far from the others', as when each name has slipped by one."""
    if len(labels) < _FEWEST_TO_COMPARE:
        return
    points = np.array(labels) @ (1, 1j)
    gaps = np.abs(points[:, :, None] - points[:, None])
    gaps /= gaps.mean(axis=(1, 2), keepdims=True)
    oddness = np.abs(gaps - np.median(gaps, axis=0)).mean(axis=2)
    for index in np.flatnonzero(oddness.max(axis=1) > 0.08 + 4 * np.median(oddness.max(axis=1))):
        name = garment_type.landmarks[oddness[index].argmax()]
        yield int(index), f"{name} is far from where the other photos have it"


def mistaped(
    name: str, garments: Sequence[Dimensions], tape_mm: Floats
) -> Iterator[tuple[int, str]]:
    """The tape values that the photos contradict. A whole column that they do is an error."""
    garment_type = garments[0].layout.type
    if name in garment_type.measures:
        drawn = np.array([garment[name] for garment in garments])
        if not 0.7 < (ratio := float(np.median(tape_mm / drawn))) < 1.4:
            raise HemlightError(
                f"the tape values of {name} are {ratio:.2f} times what the photos show"
                f"{_slip(ratio) or ': check the unit, the scale and where the measure runs'}"
            )
        expected = drawn + np.median(tape_mm - drawn)
    elif len(garments) >= _FEWEST_TO_COMPARE:
        features = np.array(
            [[one[feature] for one in garments] for feature in on_offer(garment_type)]
        )
        scaled = features * np.median(tape_mm / (features + 1e-9), axis=1, keepdims=True)
        expected = scaled[
            np.quantile(np.abs(scaled - tape_mm), 0.75, axis=1, method="lower").argmin()
        ]
    else:
        return
    misses = np.abs(tape_mm - expected)
    spread = stats.median_abs_deviation(tape_mm - expected, scale="normal")
    for index in np.flatnonzero(misses > np.maximum(7 * spread, 10 + 0.08 * expected)):
        found, likely = tape_mm[index], expected[index]
        yield (
            int(index),
            f"{name} is {found:.0f} mm and looks like {likely:.0f}{_slip(found / likely)}",
        )


def _slip(ratio: float) -> str:
    return next(
        (f": perhaps {slip}" for by, slip in _SLIPS.items() if abs(ratio / by - 1) < 0.1), ""
    )


def _laps(places: Floats) -> int:
    return int((np.roll(places, -1) < places).sum())

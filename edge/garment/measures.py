"""From taped geometry to measures with intervals: the Lasso's correction, and each one's doubt."""

import math

from hemlight.garment.dimensions import Dimensions
from hemlight.garment.geometry import Taped
from hemlight.garment.model import Regression, TypeModel
from hemlight.garment.records import Measure, hundredths

LEAST_ERROR_MM = 0.6
"""Cloth never lies the same way twice."""


def estimate(
    dimensions: Dimensions, model: TypeModel, slack_mm: float, scale_error: float
) -> dict[str, Measure]:
    """`slack_mm` is how far a fold too small to refuse may have put any measure out."""
    return {
        name: _measure(dimensions, name, regression, slack_mm, scale_error)
        for name, regression in model.regressions.items()
    }


def standard_error(taped: Taped) -> float:
    return math.hypot(taped.error_mm, LEAST_ERROR_MM)


def _measure(
    dimensions: Dimensions, name: str, regression: Regression, slack_mm: float, scale_error: float
) -> Measure:
    shift = regression.intercept_mm
    shift += sum(weight * dimensions[feature] for feature, weight in regression.weights.items())
    # The intercept is the part that does not grow with the garment, so holds only near its sizes.
    size_mm, (smallest, largest) = dimensions.layout.root_area, regression.sizes_mm
    slack_mm += abs(regression.intercept_mm) * max(size_mm / largest - 1, 1 - size_mm / smallest, 0)

    def bounded(taped: Taped, sides: dict[str, Measure] | None = None) -> Measure:
        value = taped.length_mm + shift
        shares = regression.allowance + scale_error
        half = math.hypot(regression.reach * standard_error(taped), shares * value) + slack_mm
        low = max(value - half, 0)
        return Measure(hundredths(value), hundredths(low), hundredths(value + half), sides)

    if not regression.geometric:
        return bounded(dimensions.geometric(None))
    sides = {str(side): bounded(taped) for side, taped in dimensions.sides(name).items() if side}
    return bounded(dimensions.geometric(name), sides or None)

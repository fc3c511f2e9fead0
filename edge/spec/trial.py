"""Holding the box against a site's tape, and foreseeing how often it will be unsure."""

import math
import statistics
from collections.abc import Mapping, Sequence

from msgspec import Struct

from hemlight.garment.records import Measure, Measurement
from hemlight.spec.chart import Limits

TRIAL_GARMENTS = 10
LEAST_DOUBT_MM = 1.5
"""Ten garments cannot show that a tape and a camera agree more closely than this."""
MOST_EXCUSED_MM = 2.0
"""Beyond the model's usual half-width, so that badly laid garments in a trial excuse no others."""
_Z = statistics.NormalDist().inv_cdf(0.975)


class Bias(Struct, frozen=True):
    """How the box's readings of one measure differed from the tape's."""

    garments: int
    bias_mm: float
    """The box less the tape."""
    doubt_mm: float
    """A 95% bound on the next garment's difference, once the bias is taken off."""
    claimed_mm: float
    """The model's half-width on those garments, for which the doubt now stands."""

    def corrected(self, reading: Measure, slack_mm: float = 0) -> Measure:
        """Any further doubt of the model's is kept, and so is all of its suspicion of a fold."""
        value = round(reading.value_mm - self.bias_mm, 2)
        half = self.doubt_mm + max(half_width_mm(reading) - self.claimed_mm, slack_mm)
        sides = reading.sides and {
            side: self.corrected(one, slack_mm) for side, one in reading.sides.items()
        }
        return Measure(value, round(value - half, 2), round(value + half, 2), sides)


def half_width_mm(reading: Measure) -> float:
    return max(reading.high_mm - reading.value_mm, reading.value_mm - reading.low_mm)


def find_bias(garments: Sequence[Sequence[tuple[Measure, float]]]) -> Bias:
    """From two or more garments, each with a reading and a tape value for each of its sides."""
    pairs = [pair for sides in garments for pair in sides]
    differences = [reading.value_mm - tape_mm for reading, tape_mm in pairs]
    count, claims = len(garments), [half_width_mm(reading) for reading, _ in pairs]
    doubt = _student(count - 1) * statistics.stdev(differences) * math.sqrt(1 + 1 / count)
    return Bias(
        garments=count,
        bias_mm=round(statistics.fmean(differences), 2),
        doubt_mm=round(max(doubt, LEAST_DOUBT_MM), 2),
        claimed_mm=round(min(max(claims), statistics.median(claims) + MOST_EXCUSED_MM), 2),
    )


def corrected(measurement: Measurement, biases: Mapping[str, Bias]) -> dict[str, Measure]:
    return {
        name: biases[name].corrected(reading, measurement.slack_mm) if name in biases else reading
        for name, reading in measurement.measures.items()
    }


def amber_share(limits: Limits, doubt_mm: float) -> float:
    """The share of a well-run lot, whose deviation is a sixth of the range, that is too near."""
    span_mm = limits.high_mm - limits.low_mm
    if span_mm <= 2 * doubt_mm:
        return 1.0
    lot = statistics.NormalDist(limits.nominal_mm, span_mm / 6)
    not_failed = lot.cdf(limits.high_mm + doubt_mm) - lot.cdf(limits.low_mm - doubt_mm)
    return not_failed - (lot.cdf(limits.high_mm - doubt_mm) - lot.cdf(limits.low_mm + doubt_mm))


def _student(freedom: int) -> float:
    """Student's 97.5% point by Fisher's series, since the box has no SciPy."""
    return _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)

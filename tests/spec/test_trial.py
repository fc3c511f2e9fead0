import numpy as np
import pytest

from hemlight.garment.records import Measure, Measurement
from hemlight.spec.chart import Limits
from hemlight.spec.trial import Bias, amber_share, corrected, find_bias


def reading(value_mm, half_mm):
    return Measure(value_mm, value_mm - half_mm, value_mm + half_mm)


def test_a_trial_of_ten_gives_intervals_that_hold_95_percent_of_later_garments():
    rng, held = np.random.default_rng(0), []
    for _ in range(2000):
        *trial, later = (reading(value, 20) for value in rng.normal(507, 2, 11))
        fixed = find_bias([[(one, 500)] for one in trial]).corrected(later)
        held.append(fixed.low_mm <= 500 <= fixed.high_mm)
    assert np.mean(held) == pytest.approx(0.95, abs=0.015)


def test_a_garment_that_the_model_doubts_more_than_those_in_the_trial_keeps_that_doubt():
    bias = Bias(garments=10, bias_mm=3, doubt_mm=2, claimed_mm=8)
    assert bias.corrected(reading(503, 5)) == reading(500, 2)
    assert bias.corrected(reading(503, 38)) == reading(500, 32)


def test_the_forecast_of_amber_matches_a_lot():
    lot = np.random.default_rng(0).normal(0, 12 / 3, 100_000)
    near = np.mean(np.abs(np.abs(lot) - 12) < 4)
    assert amber_share(Limits(0, -12, 12), 4) == pytest.approx(near, abs=0.003)
    assert amber_share(Limits(0, -6, 6), 7) == 1


@pytest.mark.parametrize("badly_laid", [1, 4])
def test_badly_laid_garments_in_a_trial_do_not_excuse_later_ones(badly_laid):
    halves_mm = [5] * (10 - badly_laid) + [20] * badly_laid
    bias = find_bias([[(reading(500, half_mm), 500)] for half_mm in halves_mm])
    assert bias.corrected(reading(500, 20)) == reading(500, 14.5)


def test_no_release_excuses_any_suspicion_of_a_fold():
    lax = Bias(garments=10, bias_mm=0, doubt_mm=2, claimed_mm=20)
    length = Measure(500, 483, 517, {"left": reading(500, 17)})
    tucked = Measurement("tshirt", None, [], measures={"length": length}, slack_mm=12)
    assert corrected(tucked, {"length": lax}) == {
        "length": Measure(500, 486, 514, {"left": reading(500, 14)})
    }

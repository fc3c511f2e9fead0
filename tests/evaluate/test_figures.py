"""The tables, on numbers that can be checked by hand."""

from pathlib import Path

import numpy as np
import pytest

from hemlight.smoothness import Grading
from hemlight.spec import read_chart
from hemlight.training.evaluate.contenders import difference
from hemlight.training.evaluate.errors import Errors, tolerance_use
from hemlight.training.evaluate.grade_figures import AtLimit, accuracy, at_limit


def errors_of(errors_mm, half_mm):
    values = 500 + np.array(errors_mm, float)
    return Errors.of(np.full(len(values), 500.0), values, values - half_mm, values + half_mm)


def test_the_sizing_papers_table():
    row = errors_of([10, -20, 30, -55], half_mm=25)
    assert row.within_mm == [0.25, 0.75, 1]  # the paper's limits are "less than"
    assert row.within_share == [0.25, 0.5, 0.75]
    assert (row.mean_error_mm, row.bias_mm, row.covered) == (28.75, -8.75, 0.5)
    assert row.spread_mm == pytest.approx(37.05, abs=0.01)
    mean = Errors.mean([row, errors_of([1.25], half_mm=5)])
    assert (mean.count, mean.mean_error_mm, mean.spread_mm) == (5, 15, row.spread_mm)


def test_the_narrowest_tolerance_is_used_and_halved_for_a_circumference(tmp_path):
    (path := tmp_path / "chart.csv").write_text(
        "Measure,Tolerance (cm),S,M\nWaist circumference,2,70,76\nLength,1.2,60,62\nHem,0.4,50,52\n"
    )
    chart = read_chart(path, ["waist", "length", "hem", "hip"], "cm")
    rows = dict.fromkeys(chart.measures, errors_of([1, -2, 3], half_mm=5.5))
    uses = tolerance_use(rows, chart)
    assert {name: (use.by_error, use.finding) for name, use in uses.items()} == {
        "waist": (0.3, "many rechecks"),
        "length": (0.25, "fits"),
        "hem": (0.75, "none can pass"),
    }


@pytest.mark.parametrize(
    ("old", "finding"),
    [([3, 4.2, 5], "better"), ([0, 1.1, 2], "worse"), ([4, 1, 4], "not clearly different")],
)
def test_models_are_compared_on_the_samples_that_both_read(old, finding):
    keys = list(map(Path, "abcd"))
    new = dict(zip(keys, [1, 2, 3, 99], strict=True))
    gap = difference(new, dict(zip(keys, old, strict=False)))
    assert (gap.samples, gap.new, gap.finding) == (3, 2, finding)


def test_the_smoothness_papers_accuracies_and_the_lamp():
    given = dict(zip(map(Path, "abcde"), [3, 3, 2, 4.5, 5], strict=True))
    found = [
        Grading(grade=g, low=g - 0.5, high=g + 0.5, provisional=False) for g in (3, 3.5, 3.5, 3.5)
    ]
    results = dict(zip(given, [*found, Grading(provisional=False, reasons=("dark",))], strict=True))
    row = accuracy(results, given)
    assert (row.graded, row.within, row.mean_error) == (4, [0.25, 0.5, 0.75], 0.75)
    assert row.confusion[2][5] == 1  # given SA-2, found SA-3.5
    assert at_limit(results, given, 3) == AtLimit(3, 3, 0, 2, wrong_passes=1, wrong_fails=0)

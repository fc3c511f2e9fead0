import pytest
from msgspec.structs import replace

from hemlight.errors import HemlightError
from hemlight.garment.records import Measure
from hemlight.spec.chart import Limits
from hemlight.spec.ruling import Findings, Grade, rule
from hemlight.spec.style import Release, Style, chart_of_sample
from hemlight.spec.trial import Bias


def reading(value_mm, half_mm=2.0, sides=None):
    return Measure(value_mm, value_mm - half_mm, value_mm + half_mm, sides)


def sleeves(left_mm, right_mm):
    return reading(
        (left_mm + right_mm) / 2, sides={"left": reading(left_mm), "right": reading(right_mm)}
    )


GOOD = {"chest": reading(500), "sleeve": sleeves(200, 200)}
STYLE = Style(name="Tee", type="tshirt", chart=chart_of_sample(GOOD, "M", 10, "mm"), lowest_grade=3)
SMOOTH = Grade(4, 3.5, 4.5)


@pytest.mark.parametrize(
    ("findings", "verdict", "causes", "advice"),
    [
        (Findings(GOOD, SMOOTH), "pass", (), None),
        (Findings(GOOD, Grade(3, 2.5, 3.5)), "recheck", ("smoothness",), "tape"),
        (Findings(GOOD, Grade(2, 1.5, 2.5)), "fail", ("smoothness",), None),
        (Findings(GOOD, Grade(5, 5, 5, provisional=True)), "recheck", ("smoothness",), "tape"),
        (Findings(GOOD), "recheck", ("smoothness",), "tape"),
        (Findings(GOOD, None, ("too dark",)), "recheck", ("too dark",), "lay_again"),
        (Findings(GOOD, None, ("too dark",), {"smoothness": 3}), "pass", (), None),
        (
            Findings(mislaid=("folded",), tapes={"smoothness": 5}),
            "recheck",
            ("folded",),
            "lay_again",
        ),
        (Findings(GOOD | {"chest": reading(520)}, None, ("too dark",)), "fail", ("chest",), None),
        (Findings(GOOD | {"sleeve": sleeves(191, 209)}, SMOOTH), "recheck", ("sleeve",), "tape"),
        (
            Findings(GOOD | {"sleeve": sleeves(191, 209)}, SMOOTH, (), {"left sleeve": 190}),
            "recheck",
            ("sleeve",),
            "tape",
        ),
        (
            Findings(GOOD | {"sleeve": sleeves(191, 200)}, SMOOTH, (), {"left sleeve": 189}),
            "fail",
            ("sleeve",),
            None,
        ),
    ],
)
def test_rulings(findings, verdict, causes, advice):
    ruling = rule(STYLE, "M", findings)
    assert (ruling.verdict, ruling.causes, ruling.advice) == (verdict, causes, advice)


def test_an_advisory_measure_decides_nothing_but_something_must():
    findings = Findings(GOOD | {"chest": reading(600)}, SMOOTH)
    assert rule(replace(STYLE, advisory=("chest",)), "M", findings).verdict == "pass"
    ruling = rule(replace(STYLE, advisory=("chest", "sleeve")), "M", findings)
    assert (ruling.verdict, ruling.advice) == ("recheck", "call_supervisor")


def test_a_release_holds_only_for_its_model_and_its_measures():
    release = Release("Supervisor", "model 1", {"chest": Bias(10, 0, 2, 5)})
    style = replace(STYLE, release=release, advisory=("sleeve",))
    assert style.release_with("model 1") is release
    assert style.release_with("model 2") is None
    assert replace(style, advisory=()).release_with("model 1") is None


def test_a_limit_must_be_a_grade():
    with pytest.raises(HemlightError, match="not one of the grades"):
        Style(name="Tee", type="tshirt", chart=STYLE.chart, lowest_grade=3.2)


def test_a_sample_still_measures_as_its_own_chart_once_the_bias_is_off():
    release = Release("Supervisor", "model", {"chest": Bias(10, 4, 2, 5)})
    style = replace(STYLE, from_sample=True).released(release).released(release)
    assert style.chart.sizes["M"]["chest"] == Limits(496, 486, 506)
    assert STYLE.released(release).chart == STYLE.chart

import math

import pytest

from hemlight.errors import HemlightError
from hemlight.garment.records import Measure
from hemlight.spec import Verdict, judge

CHART = "POM (cm),Tol,S,M,L|Chest,1,48,52,56|Sleeve,1,20,20,21"


def around(value_mm, error_mm=2, **sides):
    return Measure(value_mm, value_mm - error_mm, value_mm + error_mm, sides or None)


def garment(**changes):
    return {"chest": around(520), "sleeve": around(200), "hem": around(9999)} | changes


@pytest.mark.parametrize(
    ("chest_mm", "verdict"),
    [
        (507.9, "fail"),
        (508, "recheck"),
        (511.9, "recheck"),
        (512, "pass"),
        (528, "pass"),
        (528.1, "recheck"),
        (532, "recheck"),
        (532.1, "fail"),
        (math.nan, "recheck"),
    ],
)
def test_the_whole_interval_decides(read, chest_mm, verdict):
    found = judge(garment(chest=around(chest_mm)), read(CHART), "M")
    assert (found.verdict, bool(found.reasons)) == (verdict, verdict != "pass")


@pytest.mark.parametrize(
    ("chest", "cause"),
    [
        (around(529), "is too near a limit"),
        (around(528, 7), "is too near a limit"),
        (around(522, 9), "could not be read closely enough"),
        (around(529, 30), "could not be read closely enough"),
    ],
)
def test_a_doubt_is_put_down_to_its_cause(read, chest, cause):
    (reason,) = judge(garment(chest=chest), read(CHART), "M").reasons
    assert reason.startswith(f"chest {cause}")


def test_a_failure_says_what_by_how_much_and_which_size_fits(read):
    assert judge(garment(chest=around(482)), read(CHART), "m") == Verdict(
        "fail",
        [
            "chest is 2.8 cm too small: 48.2 cm, and the limits are 51 to 53 cm",
            "it fits size S: check the label",
        ],
    )


def test_a_failure_speaks_the_charts_unit(read):
    chart = read("POM (in),Tol,M|Chest,1/2,20")
    assert judge(garment(chest=around(527.05)), chart, "M").reasons == [
        "chest is 0.25 in too large: 20.75 in, and the limits are 19.5 to 20.5 in",
        "it fits no size in the chart",
    ]


def test_a_size_near_its_own_limit_only_may_fit(read):
    reasons = judge(garment(chest=around(560)), read(CHART), "M").reasons
    assert reasons[-1] == "it may fit size L: check the label"


def test_each_side_is_judged_though_their_mean_is_right(read):
    sleeves = around(200, left=around(215), right=around(185))
    verdict = judge(garment(sleeve=sleeves), read(CHART), "M")
    assert verdict.verdict == "fail"
    assert verdict.reasons[0].startswith("left sleeve is 0.5 cm too large")
    assert verdict.reasons[1].startswith("right sleeve is 0.5 cm too small")


@pytest.mark.parametrize(
    ("measures", "missing"),
    [
        ({"chest": around(520)}, "sleeve"),
        (garment(sleeve=around(200, left=around(200))), "right sleeve"),
    ],
)
def test_what_was_not_measured_cannot_pass(read, measures, missing):
    verdict = judge(measures, read(CHART), "M")
    assert verdict == Verdict("recheck", [f"{missing} could not be measured: tape it"])


def test_an_unchecked_row_stops_a_pass_in_its_sizes_until_it_is_waived(read):
    chart = read(text := f"{CHART}|Pocket,1,NR,12,12")
    assert judge(garment(), chart, "M").verdict == "recheck"
    assert "Pocket" in judge(garment(), chart, "M").reasons[0]
    assert judge(garment(chest=around(480)), chart, "S").verdict == "pass"
    assert judge(garment(chest=around(480)), chart, "M").verdict == "fail"
    assert judge(garment(), read(text, waived=["Pocket"]), "M").verdict == "pass"


def test_an_empty_cell_is_not_a_waiver(read):
    verdict = judge(garment(), read(CHART.replace(",52,", ",,")), "M")
    assert verdict == Verdict(
        "recheck", ["the chart has no chest for size M: fill it in, or write NR"]
    )


def test_no_checks_are_no_pass(read):
    assert judge(garment(), read(CHART, waived=["Chest", "Sleeve"]), "M").verdict == "recheck"


def test_an_unknown_size_lists_the_sizes(read):
    with pytest.raises(HemlightError, match="no size XL; its sizes are S, M, L"):
        judge(garment(), read(CHART), "XL")

import pytest

from hemlight.errors import HemlightError
from hemlight.garment.types import starter_types
from hemlight.spec import Limits
from hemlight.spec.names import read_names
from hemlight.spec.sheets import plain

KNOWN = {
    "tshirt": {
        "chest": ["½ Chest", "A. Chest width", "Bust (2.5 cm below armhole)", "Pit to pit"],
        "length": ["Body Length (HPS to hem)", "Front length from high point shoulder"],
        "hem": ["Bottom opening", "Sweep - straight", "C20 Hem width relaxed"],
        "shoulder": ["Across shoulder (seam to seam)", "Shoulder to shoulder"],
        "sleeve": ["Sleeve length", "Sleeve length from shoulder seam"],
        "sleeve_opening": ["Cuff opening", "sleeve_opening", "Short sleeve opening (F)"],
        "biceps": ['Bicep 1" below armhole', "Muscle", "Sleeve width"],
        "neck": ["Neck width (seam to seam)", "Neck"],
    },
    "jacket": {"hip": ["Hem", "Hip"], "wrist": ["Sleeve opening"]},
    "pants": {
        "bottom": ["Leg opening", "Hem"],
        "crotch": ["Front rise incl. waistband"],
        "length": ["Outseam", "Side length"],
        "hip": ['Seat 3" above crotch'],
        "waist": ["Waist relaxed", "Waist (not stretched)"],
    },
    "skirt": {"hip": ["Hip 20cm below waist"]},
}
OTHER_POINTS = {
    "tshirt": [
        "Chest stretched",
        "Hem (extended)",
        "Across chest",
        'Chest 4" below armhole',
        "1/4 chest",
        "Chest 2 below armhole",
        "Chest pocket width",
        "CB length",
        "C/B length",
        "Back length",
        "Shoulder length",
        "Shoulder slope",
        "Sleeve length from CB",
        "Hem height",
        "Neck circumference",
        "Front neck drop",
        "Waist",
    ],
    "pants": ["Back rise", "Knee", "Waistband width", "High hip", 'Hip 8" below waist'],
}


def meaning(name, garment, *remarks):
    return read_names().meaning(plain(name), remarks, starter_types()[garment].measures)


@pytest.mark.parametrize("garment", KNOWN)
def test_usual_names(garment):
    expected = {name: measure for measure, names in KNOWN[garment].items() for name in names}
    assert {name: meaning(name, garment).measure for name in expected} == expected


@pytest.mark.parametrize("garment", OTHER_POINTS)
def test_a_different_point_of_measure_is_not_taken_for_ours(garment):
    assert [name for name in OTHER_POINTS[garment] if meaning(name, garment).measure] == []


@pytest.mark.parametrize("garment", starter_types())
def test_every_measure_answers_to_its_own_name(garment):
    measures = list(starter_types()[garment].measures)
    assert [meaning(name, garment).measure for name in measures] == measures


@pytest.mark.parametrize(
    ("name", "garment", "remark", "measure"),
    [
        ("Waist", "pants", "Fully stretched", None),
        ("Front rise", "pants", "Excluding waistband", None),
        ("Chest", "tshirt", "10 cm below the armhole", None),
        ("Chest", "tshirt", '1" below the armhole', "chest"),
        ("Hip", "pants", "20 cm below the waist", None),
        ("Hip", "skirt", "20 cm below the waist", "hip"),
        ("Sleeve length", "tshirt", "From the neck point to the cuff", None),
        ("Length", "tshirt", "Pocket", None),
        ("Biceps", "tshirt", "Sleeve", "biceps"),
    ],
)
def test_a_remark_can_rule_a_row_out(name, garment, remark, measure):
    assert meaning(name, garment, remark).measure == measure


@pytest.mark.parametrize(
    ("name", "girth"),
    [
        ("Chest all round", "round"),
        ("Full chest", "round"),
        ('Chest circumference 1/2" below armhole', "round"),
        ("1/2 chest circumference", "flat"),
        ("Chest (1/2)", "flat"),
        ("1 / 2 chest circumference", "flat"),
        ("Chest/2", "flat"),
        ("Chest (x2)", "round"),
        ("2 x chest", "round"),
        ("Cuff*2", "round"),
        ("Full length", None),
    ],
)
def test_flat_or_round(name, girth):
    found = meaning(name, "tshirt")
    assert found.measure
    assert found.girth == girth


@pytest.mark.parametrize("remark", ["2 x 2 rib", "Rib 2*2", "2x2", "Not in 2X", "Round hem"])
def test_a_remark_that_only_looks_like_a_circumference(remark):
    assert meaning("Hem", "tshirt", remark).girth is None


CHART = "POM (cm),Tol,M|Brustumfang,2,104|Length,1,72|Body length,1,TBC"


def test_rows_can_be_mapped_and_waived(read):
    chart = read(CHART, waived=["a4"])
    assert (chart.unchecked, chart.waived) == (["Brustumfang"], ["Body length"])
    chart = read(CHART, mapped={"brustumfang": "chest:round"}, waived=["a4", "Length"])
    assert (chart.sizes, chart.unchecked) == ({"M": {"chest": Limits(520, 510, 530)}}, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"waived": ["Collar"]}, r"no row Collar; its rows are Brustumfang \(A2\)"),
        ({"mapped": {"A2": "thigh"}}, "no measure thigh; the measures are"),
        ({"mapped": {"A2": "chest:oval"}}, ":flat or :round"),
        ({"mapped": {"A2": "length"}}, "are both the length"),
    ],
)
def test_a_bad_decision_is_refused(read, options, message):
    with pytest.raises(HemlightError, match=message):
        read(CHART, **options)

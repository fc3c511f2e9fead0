"""One chart in many layouts, and the charts that could be read in more than one way."""

import pytest

from hemlight.errors import HemlightError
from hemlight.spec import Limits

SIZES = {
    "S": {"chest": Limits(500, 490, 510), "length": Limits(700, 690, 710)},
    "M": {"chest": Limits(520, 510, 530), "length": Limits(720, 710, 730)},
    "L": {"chest": Limits(540, 530, 550), "length": Limits(740, 730, 750)},
}
HEAD = "POM (cm),Tol,S,M,L|"
ROWS = "Chest,1,50,52,54|Length,1,70,72,74"
BARE = "Chest,50,52,54|Length,70,72,74"

LAYOUTS = {
    "tolerance last": "Measurement (cm),S,M,L,Tol +/-|Chest,50,52,54,1|Length,70,72,74,1",
    "no name heading": f"Unit:,cm|,±,S,M,L|{ROWS}",
    "unit in a footer": f"POM,Tol,S,M,L|{ROWS}|All measurements in centimetres.",
    "unit in the sizes": f"POM,Tol,S (cm),M (cm),L (cm)|{ROWS}",
    "unit in the names": "POM,Tol,S,M,L|Chest (cm),1,50,52,54|Length [mm],10,700,720,740",
    "unit column": "POM,Unit,Tol,S,M,L|Chest,cm,1,50,52,54|Length,mm,10,700,720,740",
    "unit in the cells": "POM,Tol,S,M,L|Chest,1cm,50 cm,52 cm,54 cm|Length,10 mm,70cm,72cm,74cm",
    "tolerance in its own unit": "In cm|POM,Tol (mm),S,M,L|Chest,10,50,52,54|Length,10,70,72,74",
    "the tolerances' unit in a note": (
        f"{HEAD}Chest,10,50,52,54|Length,10,70,72,74|Measurements in cm; tolerances in mm"
    ),
    "a title that says in": f"Made in Peru; fabric 60 inch wide; seams 10 mm|{HEAD}{ROWS}",
    "a title block": (
        "Style,1042,Description,Tee|Size range,S,M,L|Base size,M|Season,2027,Qty,500|"
        f"Date,2027-01-02|{HEAD}{ROWS}|Approved by,,QC|Page 1 of 1"
    ),
    "an order table": f"Colour,S,M,L|Navy,100,200,100|{HEAD}{ROWS}",
    "a marked base size": f"POM (cm),Tol,Size S,M (base),L*|{ROWS}",
    "sections, and a repeated header": f"{HEAD}BODY|Chest,1,50,52,54|{HEAD}Length,1,70,72,74",
    "codes and remarks": (
        "No.,Code,Description,How to measure,Tol (cm),S,M,L,Comments|"
        "1,A,Chest,Edge to edge; do not stretch,1,50,52,54,revised|2,B,Length,From HPS,1,70,72,74,"
    ),
    "signs under the header": (
        "POM (cm),Tolerance,,S,M,L|,+,-,,,|Chest,1,1,50,52,54|Length,+1,-1,70,72,74"
    ),
    "sizes under the header": (
        "POM (cm),Tolerance,Sizes,,|,,S,M,L|Chest,1,50,52,54|Length,1,70,72,74"
    ),
    "a tolerance in a note": f"POM,S,M,L|{BARE}|Tolerance: +/- 1 cm|Measured in cm",
    "a tolerance in a note, in its own unit": f"POM (cm),S,M,L|{BARE}|Tolerance (mm),10",
    "a grade column, and only the base size": "POM (cm),Tol,Grade,S,M,L|Chest,1,2,,52,|"
    "Length,1,2,,72,",
    "a section for the body": f"{HEAD}BODY|{ROWS}|SLEEVE",
    "a circumference by a tick": (
        "POM (cm),Circumference,Tol,S,M,L|Chest,x,2,100,104,108|Length,,1,70,72,74"
    ),
    "a round neck, which is no circumference": (
        "POM (cm),Style,Tol,S,M,L|Chest,Round neck,1,50,52,54|Length,Round neck,1,70,72,74"
    ),
    "sizes down the side, under a merged title": (
        "Stretch tee,Stretch tee,Stretch tee|Size (cm),Chest,Length|S,50,70|M,52,72|L,54,74|Tol,1,1"
    ),
    "a shrinkage column": "POM (cm),Tol,S,M,L,Shrinkage|Chest,1,50,52,54,3%|Length,1,70,72,74,5%",
    "a tolerance on its own line": f"POM (cm),S,M,L|{BARE}|Tolerance,±1",
    "tolerances in the cells": "POM (cm),S,M,L|Chest,50±1,52 ± 1,54+/-1|Length,70±1,72±1,74±1",
    "lower case, and a total": f"pom (CM),tol,s,m,l|{ROWS}|Total,2,120,124,128",
    "sizes out of order": "POM (cm),Tol,Grade,L,M,S|Chest,1,2,,52,|Length,1,,+2,72,-2",
    "unused sizes": "POM (cm),Tol,XS,S,M,L,XL|Chest,1,,50,52,54,|Length,1,,70,72,74,",
    "a sample column": "POM (cm),Tol,S,M,L,Sample|Chest,1,50,52,54,52.3|Length,1,70,72,74,71",
    "a grade column": "POM (cm),Tol,Grade,S,M,L|Chest,1,2,,52,|Length,1,2,70,72,74",
    "increments from the first size": f"{HEAD}Chest,1,50,+2,+4|Length,1,70,+2,+4",
    "steps from the first size": f"{HEAD}Chest,1,50,+2,+2|Length,1,70,+2,+2",
    "increments that lost their plus": f"{HEAD}Chest,1,-2,52,2|Length,1,(2),72,2",
    "a circumference": f"{HEAD}Chest girth,2,100,104,108|Total length,1,70,72,74",
    "a circumference by a remark": (
        "POM (cm),Method,Tol,S,M,L|Chest,Circumference,2,100,104,108|Length,Flat,1,70,72,74"
    ),
    "sizes down the side": "Tee (cm)|Size,Chest,Length|S,50,70|M,52,72|L,54,74|Tolerance,1,1",
    "sizes down the side, with a note": (
        "Size,Chest (cm),Length (cm)|S,50,70|M,52,72|L,54,74|Tolerance ±1 cm"
    ),
    "a line for each value": "Size,Measure,Nominal (mm),Tol|"
    + "|".join(
        f"{size},{name},{limits.nominal_mm},10"
        for size, measures in SIZES.items()
        for name, limits in measures.items()
    ),
    "a line for each pair of limits": "size,measure,min_mm,max_mm|"
    + "|".join(
        f"{size},{name},{limits.low_mm},{limits.high_mm}"
        for size, measures in SIZES.items()
        for name, limits in measures.items()
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_limits(read, layout):
    chart = read(LAYOUTS[layout])
    assert (chart.sizes, chart.unchecked) == (SIZES, [])


@pytest.mark.parametrize(
    "sizes",
    [
        ["28", "30", "32"],
        ["4/5", "6/7", "8/9"],
        ["2T", "3T", "4T"],
        ["0-3M", "3-6M", "6-12M"],
        ["XXL", "3XL", "4X"],
        ["30x32", "32x32", "W34 L32"],
        ["Small", "Medium", "X-Large"],
        ["Junior", "Adult", "Tall"],
    ],
    ids=" ".join,
)
def test_sizes_keep_their_names(read, sizes):
    chart = read(f"POM (cm),Tol,{','.join(sizes)}|{ROWS}")
    assert chart.sizes == dict(zip(sizes, SIZES.values(), strict=True))


@pytest.mark.parametrize(
    ("tolerance", "under", "over"),
    [
        ("1/2", 0.5, 0.5),
        ("± ¼", 0.25, 0.25),
        ("5E-01", 0.5, 0.5),
        ("+/- .5", 0.5, 0.5),
        ("+1/-0.5", 0.5, 1),
        ("-1/4 / +1/2", 0.25, 0.5),
        ("+1/2/-1/4", 0.25, 0.5),
        ("+1 1/2 -1", 1, 1.5),
        ("+1 -1/2", 0.5, 1),
        ("+1-1/2/-1", 1, 1.5),
        ("+1/-0", 0, 1),
        ("+2.54/-1.27 cm", 0.5, 1),
        ("5%", 1, 1),
    ],
)
def test_tolerances(read, tolerance, under, over):
    limits = read(f"POM (in),Tol,M|Chest,{tolerance},20").sizes["M"]["chest"]
    assert (limits.low_mm, limits.high_mm) == pytest.approx(
        ((20 - under) * 25.4, (20 + over) * 25.4)
    )


@pytest.mark.parametrize(
    "text",
    [
        f"{HEAD}Chest,10,50,52,54|Length,10,70,72,74",
        f"{HEAD}Chest,5,50,52,54|Length,5,70,72,74|Neck,3,18,18,18",
        f"{HEAD}Chest,1,50,52,54|Length,10,70,72,74|Hem,1,50,52,54",
        f"{HEAD}Chest,3,50,52,54|Pocket,5,12,12,12|Cuff height,4,6,6,6",
        "POM (cm),Tol,M|Length,8,104",
        "POM (cm),Tol +,Tol -,M|Chest,10,5,52",
        "POM (in),Tol,S,M,L|Chest,5,19,20,21",
        "POM (cm),S,M,L|Chest,50±10,52±10,54±10",
        f"POM (cm),S,M,L|{BARE}|Tolerance ±10",
        "Size,Chest (cm),Length (cm)|S,50,70|M,52,72|Tolerance,5,5",
    ],
)
def test_bare_tolerances_that_look_like_millimetres_are_refused(read, text):
    with pytest.raises(HemlightError, match=r"could be in mm: .* Tolerance \(mm\)"):
        read(text)


@pytest.mark.parametrize(
    ("text", "high_mm"),
    [
        ("POM (cm),Tol (cm),S,M,L|Chest,10,50,52,54", 620),
        (f"{HEAD}Chest,10 cm,50,52,54", 620),
        (f"{HEAD}Chest,10,50,52,54|Tolerances are in cm", 620),
        ("POM (mm),Tol,S,M,L|Chest,100,500,520,540", 620),
        ("POM (cm),Tol,M|Chest,5,52", 570),
        (f"{HEAD}Chest,4,48,52,56", 560),
        (f"{HEAD}Chest,1,50,52,54|Length,4,71,72,73|Hem,1,50,52,54", 530),
        (f"{HEAD}Chest,1,50,52,54|Length,1,70,72,74|Drawcord,20,120,120,120", 530),
    ],
)
def test_a_wide_tolerance_holds_if_it_is_labelled_or_fits_the_chart(read, text, high_mm):
    assert read(text).sizes["M"]["chest"].high_mm == high_mm


def test_unequal_tolerances_follow_their_headings(read):
    chart = read("POM (cm),Tol (+),Tol (-),M|Chest,2,1,52")
    assert chart.sizes["M"]["chest"] == Limits(520, 510, 540)


@pytest.mark.parametrize(
    "value", ["20.5", '"20,5"', "20 1/2", "20-1/2", "20½", "20 ½”", "20\xa01\u20442", "20.5 in."]
)
def test_numbers(read, value):
    assert read(f"POM (in),Tol,M|Chest,1,{value}").sizes["M"]["chest"].nominal_mm == 520.7


@pytest.mark.parametrize(
    ("row", "options", "nominals"),
    [
        ("-4,-2,52,+2,+5", {}, [480, 500, 520, 540, 570]),
        ("-2,-2,52,+2,+3", {}, [480, 500, 520, 540, 570]),
        ("-3,-2,52,+2,+3", {"increments": "base"}, [490, 500, 520, 540, 550]),
        ("-3,-2,52,+2,+3", {"increments": "step"}, [470, 500, 520, 540, 570]),
    ],
)
def test_increments_over_five_sizes(read, row, options, nominals):
    chart = read(f"POM (cm),Tol,XS,S,M,L,XL|Chest,1,{row}", **options)
    assert [size["chest"].nominal_mm for size in chart.sizes.values()] == nominals


def test_two_rows_may_share_a_measure_between_sizes(read):
    chart = read(f"{HEAD}Chest,1,50,52,NR|Chest width,2,-,n/a,54")
    assert chart.sizes["M"]["chest"] == Limits(520, 510, 530)
    assert chart.sizes["L"]["chest"] == Limits(540, 520, 560)


def test_nothing_with_numbers_is_dropped_unseen(read):
    chart = read(f"{HEAD}Chest,1,50,,54|Pocket,1,TBC,TBC,TBC|,1,3,3,3|Length,1,,,")
    assert chart.unchecked == ["Pocket", "the row with no name at A4", "Length", "Chest"]


@pytest.mark.parametrize("row", ["Collar,,38 to 39,40 to 41,42*", "Position,1,20,21,22"])
def test_a_row_of_an_odd_form_is_unchecked(read, row):
    chart = read(f"{HEAD}Chest,1,50,52,54|{row}|Length,1,70,72,74")
    assert (chart.sizes, chart.unchecked) == (SIZES, [row.partition(",")[0]])


@pytest.mark.parametrize(
    "lines",
    [
        "POCKETS|Length,1,14,14,14",
        "Sleeve,Tol,S,M,L|Length,1,20,21,22",
        f"HOOD|{HEAD}Length,1,30,31,32",
        "Stretched measurements|Length,1,80,82,84",
    ],
)
def test_a_row_under_a_title_for_something_else_is_not_the_bodys(read, lines):
    chart = read(f"In cm|{HEAD}BODY|Chest,1,50,52,54|{lines}")
    assert (list(chart.sizes["M"]), chart.unchecked) == (["chest"], ["Length"])


@pytest.mark.parametrize(
    "text",
    [
        "POM (cm),Tol,XL,XXL|Chest,1,56,58|POM (cm),Tol,XL,2XL|Length,1,76,78",
        "Size,Measure,Nominal (cm),Tol|XL,Chest,56,1|XL,Length,76,1|XXL,Chest,58,1",
    ],
)
def test_a_size_that_a_measure_forgets_is_a_gap(read, text):
    chart = read(text)
    assert [row.name for row in chart.unchecked_in("XXL")] == ["Length"]
    assert chart.unchecked_in("XL") == []


def test_a_later_block_of_unknown_rows_is_not_taken_for_an_order(read):
    chart = read(f"POM (cm),S,M,L|{BARE}|POM (cm),S,M,L|Pocket width,12,12,13|Tolerance ±1")
    assert (chart.sizes, chart.unchecked) == (SIZES, ["Pocket width"])


def test_sizes_may_be_split_between_blocks(read):
    chart = read(
        "POM (cm),Tol,S,M|Chest,1,50,52|Length,1,70,72|POM (cm),Tol,L|Bust,1,54|Length,1,74"
    )
    assert (chart.sizes, chart.unchecked) == (SIZES, [])


def test_a_noted_tolerance_may_be_unequal(read):
    chart = read(f"POM (cm),S,M,L|{BARE}|Tolerance on all points: +1/-0.5 cm")
    assert chart.sizes["M"]["chest"] == Limits(520, 515, 530)


@pytest.mark.parametrize(
    "note",
    [
        "Shrinkage tolerance 5%",
        "Quantity tolerance +/-3%",
        "Tolerance for chest: 2 cm",
        "Tolerances as per manual section 4",
        "Please allow 1-2 cm tolerance",
        "Tolerance 2 cm|Chest tolerance 5 mm",
    ],
)
def test_a_note_on_another_tolerance_is_not_the_charts(read, note):
    with pytest.raises(HemlightError, match="has no tolerance"):
        read(f"POM (cm),S,M,L|{BARE}|{note}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"POM,Tol,S,M,L|{ROWS}", r"cell C2 \(50\) has no unit"),
        ("POM,Tol (mm),M|Chest,10,52", "C2 .* has no unit"),
        (f"Unit: cm / inch|POM,Tol,S,M,L|{ROWS}", "C3 .* could be in cm or in"),
        (f"{HEAD}{ROWS}|Bust,1,50,52,54", r"A2 \(Chest\) and A4 \(Bust\) are both the chest"),
        (f"{HEAD}Chest,02-Jan,50,52,54", "B2 .* is a date"),
        (f"{HEAD}Chest,1/2/2027,50,52,54", "B2 .* is a date"),
        ("POM (cm),Tol,5,07-Jun,8|Chest,1,50,52,54", "D1 .* is a date"),
        ("POM (cm),Tol,05-Apr,07-Jun|Chest,1,50,52", "C1 .* is a date"),
        (f"{HEAD}Chest,46024,50,52,54", "B2 .* more than half"),
        (f"{HEAD}Chest,1,50,TBC,54", "D2 .* is not one number"),
        (f"{HEAD}Chest,1,50,511/2,54", "D2 .* is not one number"),
        (f"{HEAD}Chest,1,48-50,51-53,54-56", "C2 .* is not one number"),
        (f"{HEAD}Chest,1,50,5.2,54", "too far from cell D2"),
        (f"{HEAD}Chest,1,0,52,54", "C2 .* write NR"),
        (f"{HEAD}Chest,1,50,5,52,54", "F2 .* is under no heading"),
        ("POM (mm),Tol,M|Length,10,1.040", "C2 .* decimal mark"),
        (f"{HEAD}Chest,,50,52,54", "A2 .* has no tolerance"),
        (f"{HEAD}Chest,+1,50,52,54", "B2 .* is not a tolerance both ways"),
        ("POM (cm),+Tol,-Tol,M|Chest,1,,52", "B2 .* one way only"),
        ("POM (cm),Tol,Tol,M|Chest,1,2,52", "B1 .* and C1 .* head two columns"),
        (f"POM (cm),Tol,S,M,m|{ROWS}", "D1 .* and E1 .* head two columns"),
        (f"{HEAD}Chest,1,100,104,108", "A2 .* could be flat or a circumference"),
        (f"{HEAD}Cuff,1,20,21,22|Girths are circumferences", "A2 .* flat or a circumference"),
        (f"{HEAD}Chest circumference flat,1,50,52,54", "A2 .* flat or a circumference"),
        (f"{HEAD}Girths|Cuff,1,20,21,22|Hem girth,2,98,99,99", "A3 .* flat or a circumference"),
        (f"Half measurements|{HEAD}Chest girth,1,50,52,54", "A3 .* flat or a circumference"),
        ("POM (cm),How,Tol,M|Hem,Straight and not around the curve,1,52", "A2 .* flat or a"),
        ("POM (cm),How,Tol,M|Cuff girth,Half an inch in,1,20", "A2 .* flat or a"),
        (f"Tolerances in inches|{HEAD}{ROWS}", "B3 is in in as a tolerance and in cm"),
        (f"{HEAD}Chest,0.03,50,52,54", "B2 .* a share or a percentage"),
        ("POM (cm),Min,Max,S,M|Chest,49,53,50,52", "B2 .* for every size"),
        ("Size,Measure,Min (cm),Tol|M,Chest,51,1", "C2 .* one way only"),
        ("Size,Measure,Spec (cm),Tol|M,Chest,52,1|,Length,72,1", "B3 .* has no size"),
        ("POM (cm),Tol,Grade,28,30,31|Chest,1,2,,52,", "C2 .* not one step"),
        ("POM (cm),Tol,S,M,,POM,L|Chest,1,50,52,,Length,74", "F1 .* a second table"),
        (f"{HEAD}Chest,1,+2,52,+2", "C2 .* should be negative"),
        ("POM (cm),Tol,S,M,L,XL|Chest,1,-2,52,+2,+3", "F2 .* --increments"),
        ("Dear supplier,|please see the chart", "no size chart was found"),
        ("", "no size chart was found"),
    ],
)
def test_what_is_ambiguous_is_refused_by_cell(read, text, message):
    with pytest.raises(HemlightError, match=message):
        read(text)


def test_a_given_unit_fills_a_gap_but_overrules_nothing(read):
    assert read(f"POM,Tol,S,M,L|{ROWS}", unit="cm").sizes == SIZES
    with pytest.raises(HemlightError, match="is in cm by the chart, but --unit is in"):
        read(HEAD + ROWS, unit="in")

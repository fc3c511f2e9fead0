import pytest

from tests.label.sheets import sheet


def grades(state):
    return {item["name"]: item["grade"] for item in state["items"]}


def test_grading_moves_a_folder_and_undo_moves_it_back(specimens):
    before = specimens.contents()
    assert grades(specimens.do("state")) == {"001": 4, "s2": None, "s3": None, "s4": None}
    for name, grade in (("s2", 3), ("s3", 4), ("s4", 1.5)):
        specimens.do("grade", item=name, grade=grade)
    # Nothing is left that `hemlight train` would refuse.
    assert sorted(path.name for path in specimens.folder.iterdir()) == ["SA-1.5", "SA-3", "sa 4"]
    assert (specimens.folder / "SA-1.5/s4/second/light_090.png").exists()
    specimens.do("grade", item="001", grade=None)
    for _ in range(4):
        specimens.do("undo")
    assert specimens.contents() == before


@pytest.mark.parametrize(
    "text",
    [
        "specimen,grade\n1,3.5\ns2,2\ns3,\n",
        "Wash test 4\n\nNotes;Sample ID;Rating\n;001;3,5\nlimp;S2;SA-2\n;s3;n/a\n",
        "Specimen\tSA\n1\t3 1/2\ns2\t2.00\n",
    ],
)
def test_grades_are_imported(specimens, text):
    state = specimens.do("import_sheet", **sheet(text))
    assert grades(state) == {"001": 3.5, "s2": 2, "s3": None, "s4": None}
    assert state["message"] == "Imported 2 grades; 1 replaced others."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("specimen,grade\ns2,2\ns3,3.2\n", "cell B3 (3.2) is not one of"),
        ("specimen,grade\ns2,3,5\n", "cell C2 (5) is under no heading"),
        ("specimen,grade\ns2,03.05.2026\n", "is a date"),
        ("specimen,grade\ns9,3\n", "cell A2 (s9) must name one specimen"),
        ("specimen,grade\ns2,3\nS2,4\n", "another grade in an earlier row"),
        ("specimen,grade,rating\ns2,3,4\n", "a second column of grades"),
        ("name,score\ns2,3\n", "mine.csv: no row has the headings"),
    ],
)
def test_a_doubtful_sheet_moves_nothing(specimens, text, cause):
    assert cause in specimens.refusal("import_sheet", **sheet(text))


def test_an_import_that_fails_half_way_is_taken_back(specimens):
    (specimens.folder / "SA-5/s3").mkdir(parents=True)
    refusal = specimens.refusal("import_sheet", **sheet("specimen,grade\ns2,1\ns3,5\n"))
    assert "there is already" in refusal

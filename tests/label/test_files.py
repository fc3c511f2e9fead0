"""Saving from the page keeps what people put in their own files."""

import json

import openpyxl
import pytest

from hemlight.training.garment.dataset import read_data_set
from tests.label.sheets import HEM, sheet

OWN_TYPE = """\
# Buyer's sheet 14
name = "apron"
landmarks = [
    "hem_left",  # the corner, not the stitch
    "tie_left",
    "bib_left", "bib_right",
    "tie_right",
    "hem_right",
]
axis = ["bib", "hem"]

[measures.hip]
across = ["hem_to_tie_left", "hem_to_tie_right"]  # as in the tech pack
at = ["tie"]
down_mm = 150
"""


def tapes(aprons):
    return {photo.name: tape for photo, tape in read_data_set(aprons.folder, {}).tapes.items()}


def test_a_type_file_keeps_its_comments(aprons):
    aprons.define(1).write("type.toml", OWN_TYPE)
    page = aprons.open()
    page.do("adjust_measure", item="01.png", name="hip", down_mm=120, share=0, hidden=False)
    assert aprons.read("type.toml") == OWN_TYPE.replace("150", "120.0")
    page.do("rename_landmark", item="01.png", name="tie_left", typed="Left waist")
    assert aprons.read("type.toml") == OWN_TYPE.replace("150", "120.0").replace("tie", "waist")
    page.do("draw_measure", item="01.png", name="Bib", kind="along", ends=["bib_right", "bib_left"])
    data = read_data_set(aprons.folder, {})
    assert data.type.measures["bib"].along == ("bib_left", "bib_right")
    assert data.landmarks[aprons.folder / "01.png"][1].tolist() == [150, 210]


def test_a_measure_is_renamed_with_its_tape_values(aprons):
    aprons.define(1).write("type.toml", OWN_TYPE)
    aprons.write("tape.csv", "photo;Hip (cm);strap (in);note\n01.png;52,5;20;hip\n")
    page, before = aprons.open(), read_data_set(aprons.folder, {}).type.measures["hip"]
    assert "two measures" in page.refusal(
        "rename_measure", item="01.png", name="hip", typed="Strap"
    )
    page.do("rename_measure", item="01.png", name="hip", typed="Low hip")
    page.do("rename_measure", item="01.png", name="strap", typed="tie")
    assert aprons.read("tape.csv") == "photo;low_hip (cm);tie (in);note\n01.png;52,5;20;hip\n"
    assert read_data_set(aprons.folder, {}).type.measures == {"low_hip": before}
    assert aprons.read("type.toml").count("#") == OWN_TYPE.count("#")


def test_landmarks_keep_other_lines_and_keys(aprons):
    first = json.dumps({"by": "QC", "landmarks": aprons.marks(1), "photo": "1"}, indent=0)
    second = {"photo": "02.PNG", "landmarks": aprons.marks(2), "note": "creased"}
    first = first.replace("\n", "")
    aprons.define().write("landmarks.jsonl", f"{first}\n{json.dumps(second)}\n")
    page, moved = aprons.open(), aprons.marks(2) | {"tie_left": [200.5, 150.5]}
    page.do("place", item="02.png", marks=moved)
    assert (
        aprons.read("landmarks.jsonl") == f"{first}\n{json.dumps(second | {'landmarks': moved})}\n"
    )
    page.do("place", item="02.png", marks={})
    assert aprons.read("landmarks.jsonl") == f"{first}\n"
    assert json.loads(aprons.read("unfinished.jsonl"))["note"] == "creased"


def test_a_line_that_a_crash_left_in_both_files_does_not_spoil_the_data_set(aprons):
    begun = {"photo": "01.png", "landmarks": {"hem_left": [1, 2]}}
    aprons.define(1).write("unfinished.jsonl", json.dumps(begun))
    aprons.open().do("place", item="02.png", marks=aprons.marks(2))
    assert len(read_data_set(aprons.folder, {}).landmarks) == 2


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "photo,hem (cm)\r\n02.png,50.8\r\n"),
        ("photo,size\n2,M\n", "photo,size,hem (cm)\n2,M,50.8\n"),
        ('photo,Hem (in),notes\n2,19 1/2,"a, b"\n', 'photo,Hem (in),notes\n2,20,"a, b"\n'),
        ("photo,hem\n1,48 cm\n", "photo,hem\n1,48 cm\n02.png,50.8 cm\n"),
        (
            "\ufeffLot 7, in cm;;\r\n\r\nSize;Photo;Hem\r\nM;01;48,5\r\n;;\r\nchecked by QC;;\r\n",
            "\ufeffLot 7, in cm;;\r\n\r\nSize;Photo;Hem\r\nM;01;48,5\r\n;;\r\nchecked by QC;;\r\n"
            ";02.png;50,8\r\n",
        ),
        (
            "photo\tsize\n1\tS\tseconds\n",
            "photo\tsize\t\them (cm)\n1\tS\tseconds\t\n02.png\t\t\t50.8\n",
        ),
    ],
)
def test_a_tape_value_changes_one_cell(aprons, before, after):
    aprons.define(more=HEM)
    if before:
        aprons.write("tape.csv", before)
    aprons.open().do("tape", item="02.png", name="hem", text="50.8", unit="cm")
    assert aprons.read("tape.csv") == after
    assert tapes(aprons)["02.png"] == pytest.approx({"hem": 508})


def test_a_sheet_from_windows_keeps_its_letters(aprons):
    aprons.define(more=HEM).write("tape.csv", "photo,hem (cm),notes\r\n1,48,défaut\r\n", "cp1252")
    aprons.open().do("tape", item="01.png", name="hem", text="", unit="cm")
    assert aprons.read("tape.csv") == "\ufeffphoto,hem (cm),notes\r\n1,,défaut\r\n"


def test_a_photos_name_never_becomes_a_formula(aprons):
    aprons.define(more=HEM).photograph(1, "=1+1.png")
    aprons.open().do("tape", item="=1+1.png", name="hem", text="48", unit="cm")
    assert aprons.read("tape.csv").splitlines()[1] == "./=1+1.png,48"
    assert tapes(aprons) == {"=1+1.png": {"hem": 480}}


def test_an_import_adds_to_the_sheet_or_changes_nothing(aprons):
    aprons.define(more=HEM).write("tape.csv", "photo,hem (cm),notes\n1,48,ok\n2,49,\n")
    page = aprons.open()
    unknown, formula = "photo,hem (cm)\n1,47\n9,50\n", "photo,=A1 (cm)\n1,47\n"
    refusal = page.refusal("import_sheet", unit="cm", **sheet(unknown))
    assert refusal.startswith("mine.csv: cell A3 (9) must name one photo")
    assert "cannot be a name" in page.refusal("import_sheet", unit="cm", **sheet(formula))
    mixed = sheet("Photo;HEM (mm);Bib (in)\n1;480;\n2;495;7\n")
    answer = page.do("import_sheet", unit="cm", **mixed)
    assert answer["message"] == "Imported 3 values for 2 photos; 1 replaced others."
    assert aprons.read("tape.csv") == "photo,hem (cm),notes,bib (cm)\n1,48,ok,\n2,49.5,,17.78\n"


def test_a_workbook_is_read_and_never_written(aprons):
    book = openpyxl.Workbook()
    for row in (["photo", "hem (cm)"], [1, 48.5]):
        book.active.append(row)
    book.save(path := aprons.folder / "tape.xlsx")
    content, page = path.read_bytes(), aprons.define(more=HEM).open()
    assert page.do("state")["item"]["tape_mm"] == {"hem": 485}
    assert "tape.xlsx" in page.refusal("tape", item="01.png", name="hem", text="4", unit="cm")
    page.do("leave_workbook", unit="mm")
    assert aprons.read("tape.csv") == "photo,hem (mm)\r\n01.png,485\r\n"
    assert (aprons.folder / "tape (original).xlsx").read_bytes() == content
    page.do("undo")
    assert [one.read_bytes() for one in aprons.folder.glob("tape*")] == [content]


def test_what_another_program_saved_is_kept(aprons):
    page = aprons.define(more=HEM).open()
    page.do("tape", item="01.png", name="hem", text="48", unit="cm")
    aprons.write("tape.csv", "photo,hem (cm)\n1,48\n3,51\n")
    assert "changed by another program" in page.refusal("undo")
    page.do("tape", item="02.png", name="hem", text="49", unit="cm")
    assert tapes(aprons) == {"01.png": {"hem": 480}, "02.png": {"hem": 490}, "03.png": {"hem": 510}}


def test_a_change_that_would_spoil_the_data_set_is_taken_back(aprons):
    page = aprons.define(1).open()
    page.do("draw_measure", item="01.png", name="length", kind="down_to", ends=["bib", [250, 400]])
    # With one more on one side alone, nothing would say which way is down.
    refusal = page.refusal("add_landmark", item="01.png", name="label", point=[140, 305])
    assert "axis" in refusal

from hemlight.training.garment.photo_names import PhotoNames
from hemlight.training.garment.tape_sheet import read_tape_sheet


def test_units_may_stand_in_a_row_under_the_headings(tmp_path):
    (tmp_path / "01.jpg").touch()
    (tmp_path / "tape.csv").write_text("photo,length,hem\n,cm,in\n01.jpg,70,20\n")
    tapes = read_tape_sheet(tmp_path / "tape.csv", PhotoNames(tmp_path), ())
    assert tapes == {tmp_path / "01.jpg": {"length": 700, "hem": 508}}

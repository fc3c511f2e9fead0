import json

import numpy as np
import pytest

from hemlight.errors import HemlightError
from hemlight.garment.types import starter_types
from hemlight.training.garment.dataset import read_data_set
from hemlight.training.garment.examples import Example
from hemlight.training.garment.suspects import misplaced, unlike_the_rest

TYPE = 'name = "napkin"\nlandmarks = ["hem_left", "top_left", "top_right", "hem_right"]\n'
CORNERS = {"hem_left": [0, 300], "top_left": [0, 0], "top_right": [200, 0], "hem_right": [200, 300]}
TAPE = "photo,length (cm),top width (mm)\n01.jpg,30.5,200\n02.JPG,31,\n"


@pytest.fixture
def read(tmp_path):
    def read(tape=TAPE, garment_type=TYPE, landmarks=CORNERS):
        for name in ("01.jpg", "02.JPG", "empty_table.png"):
            (tmp_path / name).touch()
        (tmp_path / "type.toml").write_text(garment_type, "utf-8")
        (tmp_path / "tape.csv").write_bytes(tape if isinstance(tape, bytes) else tape.encode())
        line = json.dumps({"photo": "01.jpg", "landmarks": landmarks})
        (tmp_path / "landmarks.jsonl").write_text(f"\n{line}\n" * bool(landmarks))
        return read_data_set(tmp_path, starter_types())

    return read


@pytest.mark.parametrize(
    "tape",
    [
        TAPE,
        TAPE.replace("\n", "\r\n").encode("utf-16"),
        "\ufeffTaped on Monday;;\n;;\nPhoto;Length (cm);Top Width [mm]\n1;30,5;200\n\n2;31;n/a\n",
        "Sizes in cm\nsize,photo,length,top width,notes\n"
        "M,C:\\Photos\\01.JPG,30 1/2,200 mm,\nM,02,31,,2\n",
    ],
)
def test_a_sheet_as_people_save_it_gives_the_same_values(read, tape):
    tapes = {photo.name: values for photo, values in read(tape).tapes.items()}
    assert tapes == {"01.jpg": {"length": 305, "top_width": 200}, "02.JPG": {"length": 310}}


def test_a_sheet_with_one_measure_and_decimal_commas(read):
    assert list(read("photo;length (in)\n01.jpg;10,5\n").tapes.values()) == [{"length": 266.7}]


@pytest.mark.parametrize(
    ("tape", "message"),
    [
        ("photo,length\n01.jpg,30\n", "B1 .* one unit"),
        ("photo,length (cm)\n03.jpg,30\n", "A2 .* no photo named 03.jpg"),
        ("photo,length (in)\n01.jpg,02-Jan\n", "B2 .* is a date"),
        ("photo;length (mm)\n01.jpg;1.050\n", "B2 .* thousands"),
        ("photo,length (cm)\n01.jpg,-30\n", "B2 .* not a length"),
        ("photo,length (cm)\n01.jpg,30\n1,31\n", "A3 .* earlier row"),
        ("photo,length (cm),Length (in)\n01.jpg,30,12\n", "C1 .* second column"),
        ("01.jpg,30\n", 'heading "photo"'),
    ],
)
def test_a_slip_in_the_sheet_names_its_cell(read, tape, message):
    with pytest.raises(HemlightError, match=f"tape.csv: .*{message}"):
        read(tape)


def test_a_row_with_no_name_is_not_given_to_the_photo_numbered_zero(read, tmp_path):
    (tmp_path / "00.jpg").touch()
    assert [photo.name for photo in read("photo,length (cm)\n0,30\n").tapes] == ["00.jpg"]
    with pytest.raises(HemlightError, match="A3"):
        read("photo,length (cm)\n1,30\n,30\n")


def test_the_empty_table_is_no_garment(read):
    data = read()
    assert [photo.name for photo in data.photos] == ["01.jpg", "02.JPG"]
    assert data.empty_table.name == "empty_table.png"


def test_a_known_type_needs_only_its_name_and_may_add_measures(read):
    added = 'name = "skirt"\n[measures]\nbias = { between = ["hem_left", "waist_right"] }\n'
    garment_type = read(garment_type=added, landmarks={}).type
    assert garment_type.landmarks == starter_types()["skirt"].landmarks
    assert list(garment_type.measures) == ["length", "waist", "hip", "hem", "bias"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"garment_type": TYPE + "landmark = 1"}, "type.toml: .*`landmark`"),
        ({"garment_type": TYPE + "format = 2"}, "type.toml: .*format 2"),
        ({"garment_type": 'name = "apron"'}, "no type apron: give the bundle"),
        ({"garment_type": 'name = "a'}, "type.toml"),
        ({"landmarks": CORNERS | {"cuff": [1, 1]}}, "line 2: the landmark cuff is not in the type"),
        ({"landmarks": {"hem_left": [1, 1]}}, "line 2: the landmark hem_right is missing"),
    ],
)
def test_a_slip_in_the_other_files_is_named(read, files, message):
    with pytest.raises(HemlightError, match=message):
        read(**files)


@pytest.mark.parametrize(
    ("order", "problem"),
    [
        ([0, 1, 2, 3], None),
        ([0, 2, 1, 3], "top_left and top_right look swapped"),
        ([3, 2, 1, 0], "the landmarks run anticlockwise: left and right may be swapped"),
    ],
)
def test_landmarks_out_of_order_are_named(read, order, problem):
    corners = np.array(list(CORNERS.values()), float)
    assert misplaced(Example.labelled(corners, read().type, corners[order])) == problem


def test_names_that_have_all_slipped_by_one_are_noticed(read):
    labels = np.array(list(CORNERS.values())) + np.random.default_rng(0).normal(0, 5, (8, 4, 2))
    labels[3] = np.roll(labels[3], 1, axis=0)
    assert [index for index, _ in unlike_the_rest(read().type, labels)] == [3]

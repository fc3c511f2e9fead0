"""Defining a type, proposing landmarks, and the requests that must be refused."""

import json
import subprocess
import sys
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import numpy as np
import pytest

from hemlight.cli import main
from hemlight.garment.model import starter_model
from hemlight.garment.segments import root_area
from hemlight.photos import write_photo
from hemlight.simulator.garments.laying import lay_garment
from hemlight.training.garment.dataset import read_data_set
from hemlight.training.garment.examples import Example
from hemlight.training.garment.real import real_outlines
from hemlight.training.label import proposals
from hemlight.training.label.alignment import carry_over
from tests.label.sheets import HEM


def test_landmarks_go_clockwise_in_whatever_order_they_are_clicked(aprons):
    aprons.open().do("name_type", name="Work apron")
    for index in (0, 4, 2, 5, 1, 3):
        name = aprons.landmarks[index]
        # Each time in a new session, so nothing can have been held back in memory.
        aprons.open().do("add_landmark", item="01.png", name=name, point=aprons.marks(1)[name])
    data = read_data_set(aprons.folder, {})
    assert (data.type.name, list(data.type.landmarks)) == ("work_apron", aprons.landmarks)
    assert [points.tolist() for points in data.landmarks.values()] == [[*aprons.marks(1).values()]]
    assert not (aprons.folder / "unfinished.jsonl").exists()


def test_a_landmark_added_later_waits_on_the_other_photos(aprons):
    page = aprons.define(1, 2, more=HEM).open()
    first = page.do("add_landmark", item="01.png", name="hip left", point=[140, 305])
    assert first["item"]["marks"]["hip_right"] == pytest.approx([360, 305], abs=3)
    assert list(read_data_set(aprons.folder, {}).landmarks) == [aprons.folder / "01.png"]
    second = page.do("state")["item"]
    assert (second["name"], second["proposed"]) == ("02.png", ["hip_left", "hip_right"])
    assert second["marks"].items() >= aprons.marks(2).items()
    page.do("remove_landmark", item="01.png", name="hip_right")
    assert len(read_data_set(aprons.folder, {}).landmarks) == 2


def test_a_line_across_is_held_by_a_share_where_there_is_no_scale(aprons):
    page = aprons.define(1).open(has_scale=False)
    ends = [[145, 257], [355, 258]]
    state = page.do("draw_measure", item="01.png", name="hip", kind="across", ends=ends)
    definition = state["measures"][0]["definition"]
    assert (definition["at"], definition["share"]) == (["tie", "hem"], 0.25)
    assert np.array(state["item"]["lines"]["hip"]) == pytest.approx(np.array([ends]), abs=1.5)


def test_a_slanting_line_is_square_to_its_edge_and_has_a_twin(aprons):
    ends = [[177, 155], [354, 244]]
    state = (
        aprons.define(1)
        .open()
        .do("draw_measure", item="01.png", name="x", kind="across", ends=ends)
    )
    assert state["measures"][0]["definition"]["square_to"] == ["tie_to_bib_left"]
    left, right = np.array(state["item"]["lines"]["x"])
    assert left == pytest.approx(np.array(ends), abs=4)
    assert right == pytest.approx(left * (-1, 1) + (500, 0), abs=3)


def test_a_known_type_is_proposed_with_no_labels(aprons):
    page = aprons.open()
    state = page.do("name_type", name="T-Shirt")
    assert aprons.read("type.toml") == 'name = "tshirt"\n'
    assert (len(state["item"]["proposed"]), state["item"]["source"]) == (12, "the model's own")
    assert "come with the model" in page.refusal("remove_landmark", item="01.png", name="hem_left")


def test_swapped_landmarks_are_named_and_guide_no_proposal(aprons):
    page, marks = aprons.define(1).open(), aprons.marks(2)
    marks["tie_left"], marks["hem_right"] = marks["hem_right"], marks["tie_left"]
    (warning,) = page.do("place", item="02.png", marks=marks)["item"]["warnings"]
    assert warning == "tie_left and hem_right look swapped"
    assert page.do("state", showing="03.png")["item"]["source"] == "carried over from 1 photo"


def test_a_photo_that_is_damaged_or_empty_holds_up_no_other(aprons):
    aprons.define(1, 2).write("02.png", "not a picture")
    write_photo(aprons.folder / "03.png", np.full((500, 500, 3), 200, np.uint8))
    page = aprons.open()
    assert "not a photo" in page.do("state", showing="02.png")["item"]["error"]
    empty = page.do("state", showing="03.png")["item"]
    assert (len(empty["marks"]), empty["source"]) == (6, "")
    assert "no garment is in view" in empty["warnings"][0]
    assert page.do("state", showing="04.png")["item"]["source"] == "carried over from 1 photo"


def misses(guides, others):
    found = [carry_over(guides, one.outline) - one.landmarks for one in others]
    return np.linalg.norm(found, axis=2) / [[root_area(one.outline)] for one in others]


def test_one_simulated_garment_labels_others_at_any_angle():
    rng, examples = np.random.default_rng(0), []
    for angle in np.radians([0, 70, 180, 250]):
        laid = lay_garment("pants", rng)
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        outline = np.array(laid.cloth.exterior.coords) @ turn
        examples.append(Example.labelled(outline, laid.type, laid.on_outline @ turn))
    assert np.quantile(misses(examples[:1], examples[1:]), 0.8) < 0.02


def test_proposals_improve_with_more_real_labels(shared_data):
    shirts = real_outlines(shared_data, "tshirt")
    by_one, by_eight = (misses(shirts[:count], shirts[-12:]) for count in (1, 8))
    assert by_eight.mean() < 0.8 * by_one.mean()


def test_it_learns_in_the_background_and_then_proposes_from_that(aprons, monkeypatch):
    """The learner itself is slow, and tested with `hemlight train`."""
    skirt, may_end, lessons = starter_model().types["skirt"], threading.Event(), []

    def learn_type(examples, *_, seed):
        lessons.append(len(examples))
        may_end.wait()
        return skirt

    monkeypatch.setattr(proposals, "learn_type", learn_type)
    monkeypatch.setattr(proposals, "other_things", lambda *_, seed: [])
    outline = np.array([*aprons.marks(1).values()])
    garment_type = type(skirt.type)("kilt", skirt.type.landmarks)
    example = Example.labelled(outline, garment_type, outline[[0, 2, 3, 5]])
    proposer = proposals.Proposer(starter_model())

    def source(count):
        examples = lambda _: [example] * count  # noqa: E731
        proposer.keep_learning(garment_type, count, examples)
        return proposer.propose(garment_type, example.outline, count, examples).source

    assert [source(4), source(5)] == ["carried over from 4 photos", "carried over from 5 photos"]
    may_end.set()
    proposer._learner.join()
    assert source(6) == "learned from 5 photos"
    source(7)
    proposer._learner.join()
    assert lessons == [5, 7]


def test_a_known_type_that_the_model_finds_is_not_learned_again(monkeypatch):
    monkeypatch.setattr(proposals, "learn_type", lambda *_, seed: starter_model().types["skirt"])
    monkeypatch.setattr(proposals, "other_things", lambda *_, seed: [])
    laid = lay_garment("skirt", np.random.default_rng(0))
    outline, sources = np.array(laid.cloth.exterior.coords), []
    for landmarks in (laid.landmarks, np.roll(laid.landmarks, 1, axis=0)):
        example, proposer = (
            Example.labelled(outline, laid.type, landmarks),
            proposals.Proposer(starter_model()),
        )
        proposer.keep_learning(laid.type, 5, lambda _, example=example: [example] * 5)
        proposer._learner.join()
        sources.append(proposer.propose(laid.type, example.outline, 5, list).source)
    assert sources == ["the model's own", "learned from 5 photos"]


@pytest.mark.parametrize(
    ("action", "arguments", "cause"),
    [
        ("place", {"marks": {"collar": [1, 2]}}, "no landmark collar"),
        ("place", {"marks": {"hem_left": [1, 9000]}}, "outside the photo"),
        ("place", {"marks": {"hem_left": "here"}}, "Expected `array`"),
        ("place", {"item": "../01.png", "marks": {}}, "no photo named"),
        ("add_landmark", {"name": "Left hem", "point": [9, 9]}, "already a landmark hem_left"),
        ("add_landmark", {"name": "<b>", "point": [9, 9]}, "cannot be a name"),
        ("remove_landmark", {"name": "hem_left"}, "hem depends on hem_left"),
        ("rename_landmark", {"name": "hem_left", "typed": "tie left"}, "two landmarks named"),
        ("draw_measure", {"name": "x", "kind": "along", "ends": ["hem", "bib"]}, "a landmark"),
        (
            "draw_measure",
            {"name": "x", "kind": "across", "ends": [[200, 400], [300, 400]]},
            "one edge",
        ),
        (
            "draw_measure",
            {"name": "Hem", "kind": "between", "ends": ["bib", "hem"]},
            "already drawn",
        ),
        ("tape", {"name": "hem", "text": "-4", "unit": "cm"}, '"-4" is not a length'),
        ("tape", {"name": "hem", "text": "1,200", "unit": "mm"}, "thousands or a fraction"),
    ],
)
def test_a_bad_request_names_its_cause(aprons, action, arguments, cause):
    page = aprons.define(1, more=HEM).open()
    assert cause in page.refusal(action, **{"item": "01.png"} | arguments)


def test_other_pages_can_neither_read_nor_change_the_data_set(aprons):
    aprons.define(1).photograph(1, "../outside.png")
    page = aprons.open()
    http, clear = page.http, {"arguments": {"item": "01.png", "marks": {}}}
    before = page.contents()
    answers = [
        http.post("/act/place", json=clear, headers={"Origin": "http://localhost:1"}),
        http.post("/act/place", data=json.dumps(clear), content_type="text/plain"),
        http.post("/act/place", json=clear, headers={"Host": "rebound.invalid"}),
        http.get("/picture?path=01.png", headers={"Sec-Fetch-Site": "cross-site"}),
        http.get("/picture?path=../outside.png"),
        http.post("/act/_files", json={}),
        http.get("/picture?path=01.png"),
    ]
    assert [answer.status_code for answer in answers] == [403, 403, 400, 403, 404, 404, 200]
    assert page.contents() == before


def test_a_folder_that_is_no_data_set_yet_gets_the_next_step(aprons, capsys):
    assert main(["train", str(aprons.folder), "--out", str(aprons.folder / "a")]) == 2
    assert "run `hemlight label` on it first" in capsys.readouterr().err
    (album := aprons.folder / "teaching" / "vest").mkdir(parents=True)
    (album / "calibration.json").touch()
    assert main(["evaluate", str(aprons.folder)]) == 2
    assert f"name an album, such as {album}" in capsys.readouterr().err


def test_the_command_stops_at_a_file_that_it_cannot_read(aprons, capsys):
    aprons.define().write("tape.csv", "photo,hem (cm)\n1,4B\n")
    assert main(["label", str(aprons.folder), "--no-browser"]) == 2
    assert "cell B2 (4B)" in capsys.readouterr().err


def test_the_command_serves_the_page_with_none_of_the_modules_of_unix(aprons):
    script = (
        "import sys; sys.modules.update(fcntl=None, termios=None, resource=None, gpiozero=None); "
        "import hemlight.cli.style, hemlight.cli.report, hemlight.training.evaluate.command; "
        "from hemlight.training.boxes import pair, pull, push; hemlight.cli.main()"
    )
    words = [sys.executable, "-c", script, "label", aprons.folder, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = urlsplit(process.stdout.readline().split()[-1])
            connection = HTTPConnection(address.netloc)
            connection.request("GET", "/")
            assert address.hostname == "127.0.0.1"
            assert b"label.js" in connection.getresponse().read()
        finally:
            process.kill()

"""Anchoring, refining, and the files that hold the result."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from hemlight.calibration.flat_field import FlatField, measure_flat_field
from hemlight.errors import HemlightError
from hemlight.model.bundle import read_section, write_bundle
from hemlight.simulator.cloth import KINDS
from hemlight.smoothness import Optics, anchor, load_model
from hemlight.smoothness.grades import GRADES
from hemlight.training.smoothness.refine import refine


@pytest.fixture(scope="module")
def specimens(lab):
    kinds = list(KINDS)
    return [
        lab.example(f"s{i}", GRADES[i % 9], lab.cloth(GRADES[i % 9], kinds[i % 5], seed=100 + i))
        for i in range(27)
    ]


@pytest.mark.parametrize("kind", list(KINDS)[1:])
def test_six_replicas_grade_other_kinds_of_wrinkle(lab, anchored, kind):
    for truth in (2, 3.5):
        grading = lab.grade(lab.pictures(lab.cloth(truth, kind, "stripes")), model=anchored)
        assert grading.grade == pytest.approx(truth, abs=0.5)
        assert grading.low <= truth <= grading.high
        assert not grading.provisional


def test_the_sites_replicas_set_the_scale(lab):
    """These replicas span only the simulator's 3 to 5."""
    labels = (1, 2, 3, 3.5, 4, 5)
    mild = [lab.example(str(g), g, lab.cloth(2.5 + g / 2), is_replica=True) for g in labels]
    assert lab.score(lab.cloth(3.5), model=anchor(mild, Optics())) == pytest.approx(2, abs=0.1)


def test_a_missing_replica_is_named(replicas):
    with pytest.raises(HemlightError, match=r"lacks SA-3\.5"):
        anchor([each for each in replicas if each.grade != 3.5], Optics())


def test_replicas_in_the_wrong_order_are_refused(replicas):
    swapped = [replace(each, grade={2: 3, 3: 2}.get(each.grade, each.grade)) for each in replicas]
    with pytest.raises(HemlightError, match="SA-2 looks no more wrinkled than SA-3"):
        anchor(swapped, Optics())


@pytest.mark.parametrize("method", ["relief", "paper"])
def test_a_refined_model_grades_alike_after_saving(lab, replicas, specimens, method, tmp_path):
    model, _ = refine(replicas + specimens, Optics(), method)
    model.save(tmp_path / "site.zip")
    pictures = lab.pictures(lab.cloth(3, "crumple"))
    grading = lab.grade(pictures, model=tmp_path / "site.zip")
    assert grading == lab.grade(pictures, model=model)
    assert grading.low <= 3 <= grading.high
    assert grading.grade == pytest.approx(3, abs=0.5)


def test_specimens_teach_the_sites_own_opinion(lab, replicas, specimens):
    harsher = [replace(each, grade=max(1, each.grade - 0.5)) for each in specimens]
    model, _ = refine(replicas + harsher, Optics())
    assert lab.grade(lab.pictures(lab.cloth(3.5, "folds")), model=model).grade == 3


def test_wrong_labels_are_listed_worst_first(specimens):
    wrong = {"s4": 4.0, "s20": 4.5}
    labelled = [replace(each, grade=wrong.get(each.name, each.grade)) for each in specimens]
    _, suspects = refine(labelled, Optics())
    assert [(each.specimen, each.likely) for each in suspects[:2]] == [("s20", 2), ("s4", 3)]
    assert len(suspects) <= 4


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda examples: examples[:19], "there are 19"),
        (lambda examples: [*examples, replace(examples[0], grade=5)], "s0 has more than one grade"),
        (lambda examples: [replace(e, grade=6 - e.grade) for e in examples], "SA-5 must be"),
        (lambda examples: [replace(e, grade=3) for e in examples], "span two whole grades"),
    ],
)
def test_an_archive_that_cannot_teach_is_refused(specimens, spoil, message):
    with pytest.raises(HemlightError, match=message):
        refine(spoil(specimens), Optics())


def test_saving_keeps_a_bundles_other_sections(anchored, tmp_path):
    write_bundle(tmp_path / "site.zip", {"garment": {"a.json": b"1"}, "smoothness": {"old": b""}})
    anchored.save(tmp_path / "site.zip")
    assert read_section(tmp_path / "site.zip", "garment") == {"a.json": b"1"}
    assert load_model(tmp_path / "site.zip") == anchored


@pytest.mark.parametrize(
    ("settings", "members", "message"),
    [
        ({"format": 2}, {}, "format 2"),
        ({"margin": 0}, {}, "margin"),
        ({"margn": 1}, {}, "margn"),
        ({"scale": {"severities": [-2, -6], "grades": [1, 5]}}, {}, "rising"),
        ({"familiar": []}, {}, "do not match"),
        ({"familiar": [[0, 1]]}, {}, "do not match"),
        ({"method": "paper"}, {}, "do not match"),
        ({}, {"grader.onnx": b"junk"}, "damaged"),
        ({}, {"model.json": b"{"}, "not valid"),
    ],
)
def test_a_damaged_model_is_refused(lab, tmp_path, settings, members, message):
    starter = load_model().members()
    starter["model.json"] = json.dumps(json.loads(starter["model.json"]) | settings).encode()
    write_bundle(tmp_path / "site.zip", {"smoothness": starter | members})
    with pytest.raises(HemlightError, match=message):
        lab.score(lab.cloth(3), model=tmp_path / "site.zip")


@pytest.fixture(scope="module")
def flat_field(lab):
    return measure_flat_field(lab.pictures(lab.cloth(None), (0, 90)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_flat_field_survives_its_file(flat_field, tmp_path, encoding):
    path = tmp_path / "flat.json"
    flat_field.save(path)
    path.write_text(path.read_text(), encoding)
    assert FlatField.load(path) == flat_field


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"format": 9}, "format 9"), ({"lights": {}}, "grids"), ({"lights": {0: [[300]]}}, "grids")],
)
def test_a_damaged_flat_field_is_refused(tmp_path, changes, message):
    fields = {"format": 1, "width": 9, "height": 9, "lights": {0: [[9]]}}
    (tmp_path / "flat.json").write_text(json.dumps(fields | changes))
    with pytest.raises(HemlightError, match=message):
        FlatField.load(tmp_path / "flat.json")


def test_a_flat_field_must_be_of_a_flat_board(lab):
    with pytest.raises(HemlightError, match="not flat and plain"):
        measure_flat_field(lab.pictures(lab.cloth(2.5, "patches")))
    with pytest.raises(HemlightError, match="blown out"):
        measure_flat_field({0: np.full((99, 99), 255, np.uint8)})


def test_a_flat_field_must_match_the_pictures(lab, flat_field):
    pictures = lab.pictures(lab.cloth(3))
    with pytest.raises(HemlightError, match="no light at 180"):
        lab.grade(pictures, flat_field=flat_field)
    with pytest.raises(HemlightError, match="the flat field is 300x300"):
        lab.grade({0: pictures[0][:200]}, flat_field=flat_field)

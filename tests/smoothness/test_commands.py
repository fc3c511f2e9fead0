import json

import numpy as np
import PIL.Image
import pytest

from hemlight.cli import main
from hemlight.photos import read_photo, write_photo
from hemlight.simulator.cloth import on_mat
from hemlight.smoothness import load_model
from hemlight.smoothness.grades import GRADES, REPLICAS


@pytest.fixture
def run(capsys, lab):
    """Run a command, and return its status and its lines of JSON, or else all its text."""

    def run(*words):
        status = main([*map(str, words), f"--mm-per-px={lab.mm_per_px}"])
        out, err = capsys.readouterr()
        return status, list(map(json.loads, out.splitlines())) if "--json" in words else out + err

    return run


@pytest.fixture(scope="module")
def pictures(lab):
    return lab.pictures(lab.cloth(3), (0, 90))


def test_each_folder_gets_a_line_and_the_worst_sets_the_status(lab, run, pictures, tmp_path):
    good = lab.save(tmp_path / "good", pictures)
    stuck = lab.save(tmp_path / "stuck", dict.fromkeys(pictures, pictures[0]))
    assert run("grade", good)[0] == 0
    assert run("grade", good, stuck)[0] == 3
    status, (absent, graded, refused) = run("grade", tmp_path / "absent", good, stuck, "--json")
    assert status == 2
    assert "cannot read the folder" in absent["error"]
    assert graded == {
        "specimen": "good",
        "grade": 3,
        "score": lab.grade(pictures).score,
        "low": 2,
        "high": 4,
        "provisional": True,
        "reasons": [],
    }
    assert [refused[key] for key in ("grade", "score", "low", "high")] == [None] * 4
    assert refused["reasons"]


@pytest.mark.parametrize(
    "pattern", ["light_{}.jpg", "Light {:03}.tiff", "LIGHT-{}.bmp", "light{},0.webp"]
)
def test_pictures_may_be_named_and_saved_in_other_ways(lab, run, pictures, tmp_path, pattern):
    lab.save(tmp_path, pictures, pattern)
    for litter in (
        "._light_000.png",
        "Thumbs.db",
        "light_000.xmp",
        "light_000.jpg.xmp",
        "notes.txt",
    ):
        (tmp_path / litter).write_text("not a picture")
    _, (line,) = run("grade", tmp_path, "--json")
    assert line["score"] == pytest.approx(lab.grade(pictures).score, abs=0.1)


def test_sixteen_bit_pictures_grade_alike(lab, run, pictures, tmp_path):
    for angle, picture in pictures.items():
        deep = picture[..., 0].astype(np.uint16) * 257
        PIL.Image.fromarray(deep).save(tmp_path / f"light_{angle:03}.png")
    _, (line,) = run("grade", tmp_path, "--json")
    assert line["score"] == pytest.approx(lab.grade(pictures).score, abs=0.1)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("light_360.png", "for the same picture"),
        ("light_090 copy.png", "rename it"),
        ("light_180.png", "not a photo"),
    ],
)
def test_a_stray_file_is_named(lab, run, pictures, tmp_path, name, message):
    (lab.save(tmp_path, pictures) / name).write_text("stray")
    status, text = run("grade", tmp_path)
    assert status == 2
    assert message in text
    assert name in text


@pytest.mark.parametrize("white", [1, 255])
def test_a_mask_a_lights_off_picture_and_a_flat_field_are_used(lab, run, tmp_path, white):
    cloth, mask = on_mat(lab.cloth(3), 30), np.pad(np.full((200, 200), white, np.uint8), 50)
    for name, subject in (("board", lab.cloth(None)), ("s", cloth)):
        lab.save(tmp_path / name, lab.pictures(subject, room_light=0.6))
        write_photo(tmp_path / name / "lights_off.png", lab.picture(subject, None, room_light=0.6))
    write_photo(tmp_path / "s" / "mask.png", mask)
    assert main(["flat-field", f"{tmp_path}/board", "--out", f"{tmp_path}/flat.json"]) == 0
    _, text = run(
        "grade", tmp_path / "s", "--flat-field", tmp_path / "flat.json", "--map", tmp_path
    )
    assert "s: SA-3 " in text
    assert read_photo(tmp_path / "s.png").shape == (200, 200, 3)


def test_what_is_transparent_in_a_mask_is_not_cloth(lab, run, tmp_path):
    lab.save(tmp_path / "s", lab.pictures(on_mat(lab.cloth(3), 30)))
    mask = np.pad(np.full((200, 200, 4), 255, np.uint8), [(50, 50), (50, 50), (0, 0)])
    PIL.Image.fromarray(mask).save(tmp_path / "s" / "mask.png")
    assert "s: SA-3 " in run("grade", tmp_path / "s", "--map", tmp_path)[1]
    assert read_photo(tmp_path / "s.png").shape == (200, 200, 3)


def test_a_site_anchors_the_scale_then_refines_it(lab, run, pictures, tmp_path):
    model, specimen = tmp_path / "site.zip", lab.save(tmp_path / "s", pictures)
    for name, grade in zip(["SA-1", "sa2", "3", "SA 3,5", "SA_4", "5.0"], REPLICAS, strict=True):
        lab.save(tmp_path / "replicas" / name, lab.pictures(lab.cloth(grade, seed=7), (0, 90)))
    assert run("anchor", tmp_path / "replicas", "--out", model)[0] == 0
    _, (line,) = run("grade", specimen, "--model", model, "--json")
    assert (line["grade"], line["provisional"]) == (3, False)

    for index in range(21):
        label = 5 if index == 2 else GRADES[index % 9]
        cloth = lab.cloth(GRADES[index % 9], seed=index)
        lab.save(tmp_path / "lot" / f"SA-{label:g}" / f"s{index}", lab.pictures(cloth, (0, 90)))
    refine = "train", tmp_path / "lot", "--model", model, "--out", model, "--json"
    _, (line,) = run(*refine)
    assert line["suspects"][0] | {"doubt": 1} == {
        "specimen": "s2",
        "given": 5,
        "likely": 2,
        "doubt": 1,
    }

    (tmp_path / "lot" / "SA-5" / "s2").rename(tmp_path / "lot" / "SA-2" / "s2")
    _, (line,) = run(*refine)
    assert "s2" not in [each["specimen"] for each in line["suspects"]]
    assert len({each.digest for each in load_model(model).examples}) == 27

    assert "keeps its graded specimens" in run("anchor", tmp_path / "replicas", "--out", model)[1]
    assert len(load_model(model).examples) == 27


def test_anchoring_names_every_folder_it_cannot_use(lab, run, pictures, tmp_path):
    lab.save(tmp_path / "SA-1", {0: pictures[0]})
    lab.save(tmp_path / "SA-2", {angle: picture // 30 for angle, picture in pictures.items()})
    lab.save(tmp_path / "SA-3" / "unnamed", pictures, "IMG_{}.png")
    lab.save(tmp_path / "SA-7", pictures)
    status, text = run("anchor", tmp_path, "--out", tmp_path / "site.zip")
    assert "unnamed holds no pictures named like" in text
    assert "SA-7: it is not named for one of the grades" in text
    assert status == 2
    assert "SA-1: the light must come from" in text
    assert "SA-2: the pictures are too dark" in text
    assert not (tmp_path / "site.zip").exists()

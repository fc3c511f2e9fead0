"""Small simulated specimens."""

import shutil
from dataclasses import replace

import msgspec
import numpy as np
import pytest

from hemlight.cli import main
from hemlight.photos import write_photo
from hemlight.simulator.cloth import Studio, make_cloth, wrinkle_heights
from hemlight.smoothness import load_model
from hemlight.smoothness.grades import GRADES, REPLICAS
from hemlight.training.evaluate import smoothness_report, smoothness_trials
from hemlight.training.smoothness import refine

MM_PER_PX = 0.8
SCALE = f"--mm-per-px={MM_PER_PX}"


def photograph(folder, grade, rng):
    cloth = make_cloth(
        wrinkle_heights(grade, "laundered", (200, 200), MM_PER_PX, rng), MM_PER_PX, rng, "white"
    )
    for angle, picture in Studio(distance_mm=500).sweep(cloth, rng, (0, 90)).items():
        write_photo(folder / f"light_{angle:03}.png", picture)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """The replicas, a specimen of each grade, and one of those laid twice."""
    root, rng = tmp_path_factory.mktemp("archive"), np.random.default_rng(0)
    for grade in REPLICAS:
        photograph(root / f"SA-{grade:g}", grade, rng)
    for number, grade in enumerate(GRADES):
        photograph(root / f"SA-{grade:g}" / f"s{number}", grade, rng)
    photograph(root / "SA-3/s4/again", 3, rng)
    return root


@pytest.fixture
def lessons(monkeypatch):
    """The examples' names in each training, which is let off its usual twenty specimens."""
    lessons = []

    def watched(examples, *others):
        lessons.append([one.name for one in examples])
        return refine.refine(examples, *others)

    for module in (refine, smoothness_trials):
        monkeypatch.setattr(module, "FEWEST_SPECIMENS", 6)
    monkeypatch.setattr(smoothness_trials, "refine", watched)
    return lessons


def test_a_few_specimens_score_the_scale_of_the_replicas(evaluate, archive, tmp_path):
    folder = shutil.copytree(archive, tmp_path / "archive")
    (folder / "SA-5/s8").rename(folder / "SA-1/s8")
    shutil.copytree(folder / "SA-2/s2", folder / "ungraded/s9")
    shutil.copyfile(folder / "SA-2/s2/light_000.png", folder / "SA-2/s2/light_090.png")
    found = evaluate(folder, SCALE)
    new = found["models"]["New"]
    assert "anchored on the replicas alone" in new["basis"]
    assert (found["layings"], new["accuracy"]["graded"]) == (10, 9)
    assert sum(new["rechecks"].values()) == 1
    assert new["accuracy"]["within"][2] == pytest.approx(8 / 9)
    assert found["limits"][0]["wrong_passes"] == 1
    assert found["page"].count('<img src="data:image/jpeg') == 12
    assert found["page"].partition("<figcaption><b>")[2].startswith("SA-1/s8")


def test_a_model_is_not_scored_on_the_specimens_that_taught_it(
    evaluate, archive, lessons, tmp_path
):
    bundle = tmp_path / "cloth.hemlight"
    assert main(["train", str(archive), SCALE, "--out", str(bundle)]) == 0
    found = evaluate(archive, SCALE, "--model", bundle, "--in-service", bundle, "--folds=3")
    assert "so it is not scored on them. Cross-validated in 3" in found["models"]["New"]["basis"]
    assert "flatter" in found["models"]["In service"]["cautions"][0]
    assert sorted(lesson.count("s4") for lesson in lessons) == [0, 2, 2]
    assert [lesson.count("SA-3") for lesson in lessons] == [1, 1, 1]
    assert found["models"]["New"]["accuracy"]["within"][2] == 1

    renamed = shutil.copytree(archive / "SA-2/s2", tmp_path / "renamed/SA-2/new").parents[1]
    assert "learning needs 6" in evaluate(renamed, "--mm-per-px=0.85", "--model", bundle)
    scale = load_model(bundle)
    undigested = tuple(msgspec.structs.replace(one, digest="") for one in scale.examples)
    replace(scale, examples=undigested).save(older := tmp_path / "older.hemlight")
    assert "learning needs 6" in evaluate(renamed, SCALE, "--model", older)

    photograph(tmp_path / "others/SA-2/s2", 2, np.random.default_rng(1))
    new = evaluate(tmp_path / "others", SCALE, "--model", bundle)["models"]["New"]
    assert "scored as it stands" in new["basis"]
    assert "specimens with these names" in new["cautions"][0]
    assert "learning needs 6 specimens" in evaluate(tmp_path / "others", SCALE)


def test_a_copy_under_another_name_is_held_out_with_it(evaluate, archive, lessons, tmp_path):
    folder = shutil.copytree(archive, tmp_path / "archive")
    shutil.copytree(folder / "SA-2/s2", folder / "SA-2/copy")
    evaluate(folder, SCALE, "--folds=3")
    assert sorted(("s2" in one, "copy" in one) for one in lessons) == [(0, 0), (1, 1), (1, 1)]


def test_pictures_are_read_once_for_all_the_models(evaluate, archive, tmp_path, monkeypatch):
    reads, read_sweep = [], smoothness_trials.read_sweep
    monkeypatch.setattr(
        smoothness_trials, "read_sweep", lambda *all: reads.append(all[0]) or read_sweep(*all)
    )
    monkeypatch.setattr(smoothness_report, "MOST_WORST", 0)
    load_model().save(bundle := tmp_path / "cloth.hemlight")
    new, old = evaluate(archive, SCALE, "--model", bundle)["models"].values()
    assert new["accuracy"] == old["accuracy"]
    assert len(reads) == len(set(reads)) == 10


def test_it_needs_a_scale(evaluate, archive):
    assert "needs --mm-per-px" in evaluate(archive)

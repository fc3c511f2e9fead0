import shutil

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from hemlight.cli import main
from hemlight.garment.model import GarmentModel, starter_model
from hemlight.model.bundle import write_bundle
from hemlight.photos import write_photo
from hemlight.training.evaluate import garment_trials
from tests.skirts import MM_PER_PX, SCALE, write_skirts


@pytest.fixture(scope="module")
def skirts(tmp_path_factory):
    return write_skirts(tmp_path_factory.mktemp("skirts"), 10, seed=0)


@pytest.fixture(scope="module")
def bundle(skirts, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "skirts.hemlight"
    assert main(["train", str(skirts), SCALE, "--out", str(path)]) == 0
    return path


@pytest.fixture
def lessons(monkeypatch):
    """The names of the photos that each training was given."""
    lessons, teach = [], garment_trials.teach

    def watched(data, *others):
        lessons.append({photo.name for photo in (*data.landmarks, *data.tapes)})
        return teach(data, *others)

    monkeypatch.setattr(garment_trials, "teach", watched)
    return lessons


def test_a_bundle_is_scored_on_other_garments_beside_the_starter(
    evaluate, bundle, lessons, tmp_path
):
    others = write_skirts(tmp_path / "others", 6, seed=1)
    (chart := tmp_path / "chart.csv").write_text("Measure,Tolerance (cm),S,M\nHem,3,50,52\n")
    found = evaluate(others, SCALE, "--model", bundle, "--chart", chart, "--unit=cm", "--simulated")
    new, old = found["models"]["New"], found["models"]["In service"]
    assert (lessons, new["cautions"]) == ([], [])
    gain_mm = new["measures"]["hem"]["bias_mm"] - old["measures"]["hem"]["bias_mm"]
    assert abs(new["measures"]["hem"]["bias_mm"]) < 2.5 < gain_mm
    assert new["segments_right"] > 0.97
    assert {name: use["tolerance_mm"] for name, use in found["tolerance"].items()} == {"hem": 30}
    page = found["page"]
    assert f"<b>{new['mean']['mean_error_mm']:.1f} mm</b>" in page
    assert "This data set is simulated" in page
    assert page.count("<img") == page.count('src="data:image/jpeg') == page.count("src=") == 6
    assert "a&amp;lt;" in page
    assert "a&lt;" not in page


def test_a_bundle_is_not_scored_on_the_garments_that_taught_it(evaluate, skirts, bundle, lessons):
    found = evaluate(
        skirts, SCALE, "--model", bundle, "--in-service", bundle, "--folds=2", "--published"
    )
    assert "was trained on these garments, so it is not scored" in found["models"]["New"]["basis"]
    assert [len(lessons[0]), len(lessons[1]), len(lessons[0] | lessons[1])] == [5, 5, 10]
    (caution,) = found["models"]["In service"]["cautions"]
    assert "flatter" in caution
    assert caution in found["page"]
    assert found["models"]["Published method"]["segments_right"] > 0.8


def test_the_same_photos_are_known_at_another_scale(evaluate, skirts, bundle):
    found = evaluate(skirts, f"--mm-per-px={MM_PER_PX * 1.02}", "--model", bundle, "--folds=2")
    assert "was trained on these garments" in found["models"]["New"]["basis"]


def test_taped_garments_of_a_taught_type_are_cross_validated_with_its_labeller(
    evaluate, skirts, lessons, tmp_path
):
    folder = shutil.copytree(skirts, tmp_path / "taped", ignore=shutil.ignore_patterns("land*"))
    (folder / "type.toml").write_text('name = "kilt"\n')
    model = starter_model()
    names, skirt = model.shared.type_names, model.types["skirt"]
    shared = replace(model.shared, type_names=[one.replace("skirt", "kilt") for one in names])
    types = model.types | {"kilt": replace(skirt, type=replace(skirt.type, name="kilt"))}
    write_bundle(old := tmp_path / "old", {"garment": GarmentModel(shared, types).members()})
    new, old = evaluate(folder, SCALE, "--in-service", old, "--folds=2")["models"].values()
    assert "finds the landmarks as old does" in new["basis"]
    assert [len(lesson) for lesson in lessons] == [5, 5]
    assert abs(new["measures"]["hem"]["bias_mm"]) < 2.5 < -old["measures"]["hem"]["bias_mm"]


def test_a_held_out_slip_counts_in_full_and_is_named(evaluate, skirts, lessons, tmp_path):
    folder = shutil.copytree(skirts, tmp_path / "slipped")
    header, first, second, *rest = (folder / "tape.csv").read_text().splitlines()
    name, hem, *others = first.split(",")
    slipped = ",".join([name, str(int(hem) * 2), *others])
    # The second garment is laid again, and the third's photo is there twice.
    for number, copy in ((1, "again.jpg"), (2, "copy.png")):
        write_photo(folder / copy, cv2.imread(str(folder / f"a&lt;{number}.png")))
    again = ["again.jpg," + second.partition(",")[2], f"copy.png,{rest[0].split(',')[1]},,"]
    (folder / "tape.csv").write_text("\n".join([header, slipped, second, *rest, *again]))
    found = evaluate(folder, SCALE)
    assert found["models"]["New"]["measures"]["hem"]["usual_worst_mm"] > 0.9 * int(hem)
    assert [one for one in found["suspects"] if one.startswith(name) and "circumference" in one]
    assert found["page"].index(f"{name.replace('&', '&amp;')}</b>") < found["page"].index(
        "</figure>"
    )
    assert len(lessons) == 5
    for lesson in lessons:
        assert ("again.jpg" in lesson) == ("a&lt;1.png" in lesson)
        assert ("copy.png" in lesson) == ("a&lt;2.png" in lesson)


def test_landmarks_alone_need_no_scale_and_an_empty_photo_is_counted(evaluate, skirts, tmp_path):
    folder = shutil.copytree(skirts, tmp_path / "untaped", ignore=shutil.ignore_patterns("tape*"))
    write_photo(folder / "a&lt;0.png", np.full((560, 560, 3), 200, np.uint8))
    found = evaluate(folder, "--folds=2")
    new = found["models"]["New"]
    assert new["mean"] is None
    assert new["rechecks"]["no garment is in view, or it is too like the mat"] == 1
    assert "nothing is known of the lengths" in found["page"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "tape values need a scale"),
        ([SCALE, "--folds=1"], "--folds must be 2 or more"),
        ([SCALE, "--out=tape.csv"], "must end in .html"),
        (["--mm-per-px=1"], "with fold 1 held out, the tape values of hem are 2.5"),
    ],
)
def test_a_mistake_is_named(evaluate, skirts, words, cause):
    assert cause in evaluate(skirts, *words)

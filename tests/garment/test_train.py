import contextlib
import io
import json

import cv2
import numpy as np
import pytest

import hemlight
from benchmarks.garment.aprons import APRON, TYPE_FILE, apron
from hemlight.cli import main
from hemlight.garment.model import read_model, starter_model
from hemlight.model.bundle import read_sections, write_bundle
from hemlight.training.garment.dataset import write_landmarks


def train(table, folder, bundle):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        words = [folder, "--mm-per-px", table.mm_per_px, "--out", bundle, "--json"]
        main(["train", *map(str, words)])
    return json.loads(printed.getvalue())


def write_tapes(table, folder, garments, names, per_cm=10):
    rows = ["photo," + ",".join(f"{name} (cm)" for name in names)]
    for number, garment in enumerate(garments):
        cv2.imwrite(str(folder / f"{number}.png"), table.photo(garment))
        rows.append(
            f"{number}," + ",".join(f"{garment.truth_mm[one] / per_cm:.1f}" for one in names)
        )
    (folder / "tape.csv").write_text("\n".join(rows))


def aprons(seed, count):
    rng = np.random.default_rng(seed)
    return [apron(rng).moved(lambda points: points + np.array([960, 200])) for _ in range(count)]


@pytest.fixture(scope="module")
def taught(table, tmp_path_factory):
    """Nine aprons: one is taped in inches, and one has two landmarks swapped."""
    folder, garments = tmp_path_factory.mktemp("aprons"), aprons(0, 9)
    garments[2].truth_mm["length"] /= 2.54
    write_tapes(table, folder, garments, ["length", "waist"])
    labels = {
        folder / f"{k}.png": one.landmarks / table.mm_per_px for k, one in enumerate(garments)
    }
    labels[folder / "5.png"] = labels[folder / "5.png"][[0, 1, 3, 2, 4, 5]]
    write_landmarks(folder, APRON, labels)
    (folder / "type.toml").write_text(TYPE_FILE)
    write_bundle(bundle := folder / "site.hemlight", {"notes": {"kept.json": b"{}"}})
    return bundle, train(table, folder, bundle)


def test_a_new_type_is_recognised_and_measured(table, taught):
    for garment in aprons(1, 4):
        photo = np.rot90(table.photo(garment))
        result = hemlight.measure(photo, None, table.mm_per_px, model=taught[0])
        assert (result.type, result.reasons, list(result.measures)) == (
            "apron",
            [],
            ["length", "waist"],
        )
        for name, one in result.measures.items():
            assert one.value_mm == pytest.approx(garment.truth_mm[name], abs=4)


def test_suspect_labels_are_named(taught):
    problems = {one["photo"]: one["problem"] for one in taught[1]["suspects"]}
    assert problems.keys() == {"2.png", "5.png"}
    assert "inches typed as centimetres" in problems["2.png"]
    assert problems["5.png"] == "bib_left and bib_right look swapped"


def test_all_else_in_the_bundle_is_as_it_was(table, taught):
    photo = table.photo()
    assert hemlight.measure(photo, None, 1, model=taught[0]) == hemlight.measure(photo, None, 1)
    assert hemlight.measure(photo, "apron", 1, model=taught[0]).verdict == "recheck"
    assert read_sections(taught[0])["notes"] == {"kept.json": b"{}"}


@pytest.fixture
def skirts(table, tmp_path):
    (tmp_path / "type.toml").write_text('name = "skirt"')
    return [table.garment("skirt", seed) for seed in range(5)]


def test_a_known_type_needs_only_tape_values_and_trains_the_same_twice(table, skirts, tmp_path):
    write_tapes(table, tmp_path, skirts, ["waist"], per_cm=9.7)
    train(table, tmp_path, first := tmp_path / "first.hemlight")
    train(table, tmp_path, second := tmp_path / "second.hemlight")
    assert first.read_bytes() == second.read_bytes()
    own, starter = (
        model.types["skirt"].regressions for model in (read_model(first), starter_model())
    )
    assert own["hem"] == starter["hem"]
    result = hemlight.measure(table.photo(skirts[0]), "skirt", table.mm_per_px, model=first)
    assert result.measures["waist"].value_mm == pytest.approx(
        skirts[0].truth_mm["waist"] / 0.97, abs=4
    )


def test_a_known_type_learns_how_unevenly_the_sites_garments_lie(table, skirts, tmp_path):
    def leaning(seed):
        shear = np.array([[1, 0], [0.03 * (-1) ** seed, 1]])
        return table.garment("skirt", seed).moved(lambda points: points @ shear)

    write_tapes(table, tmp_path, [leaning(seed) for seed in range(12)], ["waist"])
    train(table, tmp_path, bundle := tmp_path / "site.hemlight")
    before, after = (
        hemlight.measure(table.photo(leaning(12)), "skirt", table.mm_per_px, model=model).slack_mm
        for model in (None, bundle)
    )
    assert after < 1 < 20 < before


def test_a_whole_column_in_the_wrong_unit_is_refused(table, skirts, tmp_path):
    write_tapes(table, tmp_path, skirts, ["waist"], per_cm=25.4)
    error = train(table, tmp_path, tmp_path / "a.hemlight")["error"]
    assert "inches typed as centimetres" in error
    assert not (tmp_path / "a.hemlight").exists()

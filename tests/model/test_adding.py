"""`hemlight train` into a bundle that already holds something."""

import pytest
from msgspec.structs import replace

from hemlight.cli import main
from hemlight.garment.model import read_model, starter_model
from hemlight.model.bundle import read_sections
from hemlight.smoothness import load_model
from hemlight.station.styles import styles_in
from tests.skirts import SCALE, write_skirts
from tests.station.pushing import bundle, style, tshirts, with_kilts


@pytest.fixture(scope="module")
def train(tmp_path_factory):
    skirts = write_skirts(tmp_path_factory.mktemp("skirts"), 3, seed=0)
    return lambda model, out: main(
        ["train", str(skirts), SCALE, f"--model={model}", f"--out={out}"]
    )


def chest(model):
    return model.types["tshirt"].regressions["chest"]


def test_what_only_the_written_bundle_holds_is_kept(train, tmp_path):
    scale = load_model().members()
    site = bundle(tmp_path / "site", with_kilts(tshirts(1)), style("Polo"), smoothness=scale)
    assert train(bundle(tmp_path / "pulled", tshirts(2), style("Henley")), site) == 0
    sections, model = read_sections(site), read_model(site)
    assert {one.name for one in styles_in(sections)} == {"Polo", "Henley"}
    assert sections["smoothness"] == scale
    assert "kilt" in model.types
    assert chest(model) == chest(tshirts(2))
    assert model.types["skirt"].taught_by


def test_a_model_with_no_garments_does_not_put_the_starter_in_their_place(train, tmp_path):
    site = bundle(tmp_path / "site", tshirts(1))
    assert train(bundle(tmp_path / "scale", smoothness=load_model().members()), site) == 0
    assert chest(read_model(site)) == chest(tshirts(1))


def test_what_cannot_be_kept_is_not_written_over(train, tmp_path, capsys):
    model = starter_model()
    faults = replace(model.shared.faults, bias=model.shared.faults.bias + 1)
    other = bundle(tmp_path / "other", replace(model, shared=replace(model.shared, faults=faults)))
    (sheet := tmp_path / "tape.csv").write_text("photo,hem (cm)\n")
    site = bundle(tmp_path / "site", with_kilts(model))
    for out, cause in ((sheet, "not a whole Hemlight bundle"), (site, "do not fit the network")):
        before = out.read_bytes()
        assert train(other, out) == 2
        assert cause in capsys.readouterr().err
        assert out.read_bytes() == before

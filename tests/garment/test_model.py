import zipfile

import pytest

import hemlight
from hemlight.garment.model import SECTION, read_model, starter_model
from hemlight.model.bundle import write_bundle


def bundle(tmp_path, change=lambda members: members):
    write_bundle(path := tmp_path / "a.hemlight", {SECTION: change(starter_model().members())})
    return path


def test_a_saved_model_measures_exactly_the_same(table, tmp_path):
    photo = table.photo()
    assert hemlight.measure(photo, None, 1, model=bundle(tmp_path)) == hemlight.measure(
        photo, None, 1
    )


def test_the_starter_is_under_200_kb_a_type(tmp_path):
    assert bundle(tmp_path).stat().st_size < 200_000 * len(starter_model().types)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda members: {"shared.json": members["shared.json"]}, "lacks 'type-"),
        (lambda members: members | {"shared.json": b'{"format": 9}'}, "format 9"),
        (lambda members: members | {"type-skirt.json": b"[]"}, "cannot be used"),
        (
            lambda members: (
                members
                | {"type-skirt.json": members["type-skirt.json"].replace(b"[129,4]", b"[4,129]")}
            ),
            "do not fit",
        ),
        (lambda _: {}, "no garment model"),
    ],
)
def test_a_damaged_model_is_refused_by_name(tmp_path, change, message):
    with pytest.raises(hemlight.HemlightError, match=message):
        read_model(bundle(tmp_path, change))


def test_a_bundle_that_is_cut_short_is_refused(tmp_path):
    path = bundle(tmp_path)
    path.write_bytes(path.read_bytes()[:-99])
    with pytest.raises(hemlight.HemlightError, match="not a whole Hemlight bundle"):
        read_model(path)


def test_a_bundle_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(
        path := bundle(tmp_path), "a", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("garment/padding", bytes(65_000_000))
    with pytest.raises(hemlight.HemlightError, match="unpacks to more than"):
        read_model(path)

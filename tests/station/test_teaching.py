"""What a box keeps for teaching, and how it lands on a workstation."""

import contextlib
import io
import json
import os
import shutil
import sqlite3
import tarfile

import msgspec
import numpy as np
import pytest

import hemlight
from hemlight.cli import main
from hemlight.errors import HemlightError
from hemlight.garment.model import starter_model
from hemlight.photos import read_photo
from hemlight.simulator.rig.box import BARCODE
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.specimens import find_specimens
from hemlight.station.albums import Albums
from hemlight.station.desk import to_tape
from hemlight.station.records import Records
from hemlight.station.site import Folder
from hemlight.station.updates import gate, messages
from hemlight.training.boxes.mirror import Mirror
from hemlight.training.garment.dataset import read_data_set
from hemlight.training.label.garments import Garments

TYPES = {name: own.type for name, own in starter_model().types.items()}


@pytest.fixture
def copy(tmp_path):
    return Folder(tmp_path / "pulled")


@pytest.fixture
def pull(folder, copy):
    """Through the gate, over a link that breaks after `most` bytes."""

    def pulling(most=None):
        mirror, parcel = Mirror(copy), io.BytesIO()
        request = io.BytesIO(msgspec.json.encode(mirror.held))
        gate.serve(Folder(folder), "hemlight-1 pull", request, parcel)
        mirror.unpack(io.BytesIO(parcel.getvalue()[:most]))
        return mirror

    return pulling


def teach(box, *scenes):
    for scene in scenes:
        box.world.lay(scene)
        assert box.worker.wait(10, lambda: box.station.state.prompt == "take_off")
        box.worker.clear(0.3)


def written(box):
    box.station.teaching.ask(lambda _: None)


def test_teach_mode_keeps_pictures_that_measure_as_the_box_did_and_judges_nothing(box, pull, copy):
    _, inspection = box.inspect(Scene(Shirt()))
    box.worker.clear(0.3)
    rises, bias = (
        box.world.rises[box.settings.lamps.green],
        inspection.terms.release.biases["chest"],
    )
    box.office.teach("../Schürze 2")
    box.desk.scan("a label that no style has")
    teach(box, Scene(Shirt()), Scene(Shirt(), 1))
    assert box.station.state.warnings == ("Teaching ../Schürze 2: kept as number 2",)
    assert (box.station.state.last, box.world.rises[box.settings.lamps.green]) == (
        None,
        rises,
    )
    pull()
    (album,) = copy.teaching.glob("sch-rze-2-*")
    calibration = hemlight.read_calibration(album / "calibration.json")
    photo, empty = read_photo(album / "001.jpg"), read_photo(album / "empty_table.jpg")
    again = hemlight.measure(photo, "tshirt", calibration=calibration, empty_table=empty)
    read_mm = inspection.findings.measures["chest"].value_mm + bias.bias_mm
    assert again.measures["chest"].value_mm == pytest.approx(read_mm, abs=1)
    page = Garments(album, starter_model(), calibration).state()
    assert [item["name"] for item in page["items"]] == ["001.jpg", "002.jpg"]
    box.desk.scan(BARCODE)
    assert (box.inspect(Scene(Shirt()))[0], box.station.state.warnings) == ("green", ())


def test_another_mat_begins_another_album(box):
    for mat in (box.world.scene.mat, (40, 40, 150)):
        box.world.lay(Scene(mat=mat))
        box.worker.wait(0.5)
        box.set_up.empty_table()
        box.office.teach("Vest")
        teach(box, Scene(Shirt(), mat=mat))
    vests = [one["count"] for one in box.office.albums()["albums"] if "vest" in one["album"]]
    assert vests == [1, 1]


def test_sweeps_land_as_specimens_with_their_scale_and_light(box, pull, copy, capsys):
    box.office.teach("Poplin", sweeps=True)
    teach(box, Scene(Shirt(grade=3)))
    pull()
    (album,) = copy.teaching.glob("poplin-cloth-*")
    (specimen,) = find_specimens(album)
    scale = str(json.loads((album / "light.json").read_text())["mm_per_px"])
    options = [
        "--flat-field",
        str(album / "flat-field.json"),
        "--model",
        str(copy.smoothness_model),
    ]
    assert main(["grade", str(specimen.folder), "--mm-per-px", scale, "--json", *options]) == 0
    assert json.loads(capsys.readouterr().out)["score"] == pytest.approx(3, abs=0.5)
    shutil.move(specimen.folder, album / "SA-3" / specimen.folder.name)
    assert not pull().new_pages
    main(["train", str(album), "--model", str(copy.smoothness_model), "--out", str(album / "a")])
    assert "specimens" in (complaint := capsys.readouterr().err)
    assert "mm-per-px" not in complaint


def test_a_taped_recheck_joins_the_data_set_and_spares_what_was_edited(box, in_doubt, pull, copy):
    pull()
    (album,) = copy.teaching.iterdir()
    sheet, (first, second, *_) = album / "tape.csv", sorted(album.glob("0*.jpg"))
    rows = sheet.read_text().splitlines()
    sheet.write_text("\n".join([rows[0], f"{first.name},555,666", *rows[3:]]))
    second.unlink()
    for text in ("50.1", "50.2"):  # the second corrects the first
        number = box.station.state.last.number
        box.desk.settle(number, {"chest": text})
        written(box)
        box.worker.wait(0.1)
        pull()
    edited = sheet.read_bytes()
    sheet.write_bytes(b"")
    box.desk.settle(box.station.state.last.number, {"chest": "50.3"})
    written(box)
    with pytest.raises(HemlightError, match="must wait for the next pull"):
        pull()
    sheet.write_bytes(edited)
    pull()
    data = read_data_set(album, TYPES)
    assert data.tapes[album / f"{in_doubt.number:03}.jpg"] == {"chest": 503}
    assert data.tapes[first] == {"chest": 555, "length": 666}
    assert (len(data.photos), second.exists()) == (10, False)


def noise(seed):
    return np.random.default_rng(seed).integers(0, 255, (60, 90, 3), "u1")


@pytest.mark.parametrize("restores_albums", [True, False])
def test_a_number_that_a_restored_box_uses_again_keeps_each_photo_with_its_tape(
    box, pull, copy, restores_albums
):
    view, albums = box.station.view, Albums(box.station.folder.teaching, 100)

    def tape(seed, chest_mm):
        albums.add_photo("tshirt", noise(seed), view, view.calibration, (900, {"chest": chest_mm}))
        pull()

    tape(1, 510)
    if restores_albums:
        for path in box.folder.glob("teaching/*/900.*"):
            path.unlink()
    tape(2, 520)
    assert len(list(copy.teaching.glob("*/900*.jpg"))) == 2
    (copy.root / ".pulled").unlink()
    tape(2, 521)
    tapes = read_data_set(next(copy.teaching.iterdir()), TYPES).tapes
    chests = {
        seed: tape["chest"]
        for photo, tape in tapes.items()
        for seed in (1, 2)
        if photo.match("900*") and np.allclose(read_photo(photo), noise(seed), atol=30)
    }
    assert (chests, len(tapes)) == ({1: 510, 2: 521}, 12)


def test_a_specimen_that_is_graded_again_moves_unless_it_was_moved_by_hand(box, pull, copy):
    def graded(seed, grade):
        lit, albums = {0: noise(seed), 90: noise(9)}, Albums(box.station.folder.teaching, 100)
        albums.add_specimen("tshirt", lit, np.ones((60, 90), "u1"), box.station.view, (7, grade))
        pull()
        return find_specimens(next(copy.teaching.glob("*-cloth-*")))

    graded(1, 3)
    (specimen,) = graded(1, 4)
    assert specimen.grade == 4
    shutil.move(specimen.folder, specimen.folder.parents[1] / "SA-2" / specimen.folder.name)
    assert [one.grade for one in graded(1, 3)] == [2]
    first, other = graded(2, 5)  # the same number, as after a backup was restored
    assert (first.grade, other.grade, first.folder.name != other.folder.name) == (2, 5, True)
    assert len(list(other.folder.iterdir())) == 3


def test_a_copy_that_knows_its_photos_only_by_their_stamps_does_not_double_them(folder, pull, copy):
    pull()
    index = copy.root / ".pulled"
    notes = [
        note for line in index.read_text().split("\n")[1:] for note in json.loads(line).items()
    ]
    index.write_text(json.dumps({name: stamp for name, stamp in notes if " " not in name}))
    moved, other, *_ = sorted(folder.glob("teaching/*/0*.jpg"))
    os.utime(moved, (0, 0))
    other.write_bytes(moved.read_bytes() + b"\0")
    assert pull().new_pages.total() == 1
    assert len(list(copy.teaching.glob(f"*/{other.stem}*.jpg"))) == 2


def test_only_values_that_are_the_types_own_are_kept(box, shirt, pull, copy):
    shutil.rmtree(box.station.folder.teaching)
    chest = msgspec.structs.replace(TYPES["tshirt"].measures["chest"], down_mm=80)
    moved = {"chest": chest}
    box.station.styles.save(msgspec.structs.replace(box.station.choice.style, definitions=moved))
    box.desk.scan(BARCODE)
    _, inspection = box.inspect(shirt)
    assert to_tape(inspection) == ["chest", "left length", "right length"]
    number = box.desk.settle(inspection.number, {"chest": "500", "left length": "680"})
    assert box.office.albums()["albums"] == []
    box.desk.settle(number, {"right length": "683"})
    written(box)
    pull()
    assert list(read_data_set(next(copy.teaching.iterdir()), TYPES).tapes.values()) == [
        {"length": 681.5}
    ]


def test_taped_pictures_give_way_and_taught_ones_never_do(box):
    view, folder = box.station.view, box.station.folder.teaching
    albums = Albums(folder, 0)
    (taped,), noise = (
        albums.covers(),
        np.random.default_rng(0).integers(0, 255, (600, 900, 3), "u1"),
    )
    newest, albums = max(albums.pages(taped)), Albums(folder, albums.size() / 1e6)
    assert albums.add_photo("Vest", noise, view, view.calibration) == 1
    assert 0 < len(albums.pages(taped)) < 10
    assert newest in albums.pages(taped)
    with pytest.raises(HemlightError, match="no room"):
        Albums(folder, 0.1).add_photo("Vest", noise, view, view.calibration)
    assert sorted(len(albums.pages(album)) for album in albums.covers()) == [0, 1]
    with pytest.raises(HemlightError, match="no album"):
        box.office.delete_album("..")


def test_a_pull_that_keeps_breaking_gets_there_and_sends_little_twice(
    folder, pull, copy, monkeypatch
):
    monkeypatch.setattr(messages, "BLOCK_BYTES", 4096)
    whole = pull().received
    expected = {one: one.read_bytes() for one in copy.root.rglob("[!.]*.*")}
    shutil.rmtree(copy.root)
    most, tries = 2 * max(map(len, expected.values())), 0
    while tries := tries + 1:
        assert tries < 2 * whole / most + 2
        with contextlib.suppress(HemlightError):
            pull(most)
            break
    assert tries > 2
    assert {one: one.read_bytes() for one in copy.root.rglob("[!.]*.*")} == expected
    assert not list(copy.root.rglob("supervisors*"))
    with contextlib.closing(Records(folder / "records.db")) as records:
        records.note_lot("New", held=False)
    assert pull().received < copy.records.stat().st_size / 3
    assert (
        main(["report", "--data", str(copy.root), "--lot", "Trial", "--out", f"{copy.root}.csv"])
        == 0
    )


def test_records_that_the_box_has_lost_stay_on_the_workstation(folder, pull, copy):
    pull()
    for lost in (*folder.glob("records.db*"), folder / "smoothness.zip"):
        lost.unlink()
    Records(folder / "records.db").close()
    pull()
    (earlier,) = copy.root.glob("records-to-*.db")
    with contextlib.closing(sqlite3.connect(earlier)) as kept:
        assert kept.execute("SELECT count(*) FROM inspections").fetchone()[0] >= 20
    assert not copy.smoothness_model.exists()


@pytest.mark.parametrize(
    "name", ["../out", "/tmp/out", "teaching/../../out", "a\\..\\..\\out", "C:out"]
)
def test_a_box_cannot_write_outside_its_folder(copy, name):
    with tarfile.open(fileobj=(parcel := io.BytesIO()), mode="w") as archive:
        archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    with pytest.raises(HemlightError, match="no box should"):
        Mirror(copy).unpack(io.BytesIO(parcel.getvalue()))

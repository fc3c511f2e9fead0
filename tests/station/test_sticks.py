"""Pulling, here by a stick. test_updates.py has pairing and pushing by a stick."""

import contextlib
import errno
import json
import os
import shutil
import sqlite3

import pytest

from hemlight.cli import main
from hemlight.errors import HemlightError
from hemlight.station.updates import courier, updater
from tests.station.pushing import bundle, tshirts


@pytest.fixture
def stick(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HEMLIGHT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    (stick := folder / "usb" / "sda1").mkdir()
    assert main(["pair", "--usb", str(stick)]) == 0
    return stick


@pytest.fixture
def pull(stick, capsys):
    def pulling():
        capsys.readouterr()
        status = main(["pull", "--usb", str(stick), "--json"])
        (line,) = map(json.loads, capsys.readouterr().out.splitlines())
        assert status == (2 if "error" in line else 0)
        return line

    return pulling


def news(box):
    box.worker.wait(0.2)
    return " ".join(box.station.state.warnings)


def copied(box):
    box.station.updates.copy_to_stick()
    assert box.worker.wait(1e5, lambda: "leave it in" not in news(box))
    return news(box)


def test_a_stick_brings_what_a_cable_would_and_spares_what_was_edited(
    box, stick, pull, shirt, tmp_path
):
    assert "no box has copied" in pull()["error"]
    said, first = copied(box), pull()
    assert said == f"Copied to the stick as {first['box']}: take it out"
    ((album, photos),) = first["data_sets"].items()
    deleted, edited, *_ = sorted((tmp_path / album).glob("0*.jpg"))
    assert edited.read_bytes() == next(box.folder.glob(f"teaching/*/{edited.name}")).read_bytes()
    sheet = tmp_path / album / "tape.csv"
    assert photos == len(sheet.read_text().splitlines()[1:]) == 10
    deleted.unlink()
    sheet.write_text(own := f"photo,chest (mm)\n{edited.name},555\n")

    for path in box.folder.glob("teaching/*/*"):
        os.utime(path, (0, 0))  # as if the data had been copied to a new card
    box.office.open_lot("Later")
    box.desk.scan("TEE-M")
    assert box.inspect(shirt)[0] == "green"
    copied(box)
    assert (pull()["data_sets"], deleted.exists(), sheet.read_text()) == ({}, False, own)
    assert main(["report", "--data", first["folder"], "--lot", "Later", "--out", "a.csv"]) == 0
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 2
    shutil.rmtree(stick)
    box.worker.clear(2 * updater.STICK_INTERVAL_S)
    assert news(box) == ""
    with pytest.raises(HemlightError, match="plug in a stick"):
        box.station.updates.copy_to_stick()


def test_a_stick_that_fills_is_named_at_both_ends(box, pull, shirt, monkeypatch):
    def until_it_is_full(folder, held, sink):
        send_parcel(folder, held, sink)
        sink.truncate(sink.tell() // 2)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    send_parcel = courier.send_parcel
    monkeypatch.setattr(courier, "send_parcel", until_it_is_full)
    assert copied(box).startswith("NOT COPIED to the stick: [Errno 28] No space")
    assert box.inspect(shirt)[0] == "green"
    assert "copy it again on the box" in pull()["error"]


def test_boxes_of_one_host_name_do_not_write_over_each_other(start, folder, stick):
    copied(start())
    shutil.rmtree(folder / "updates")  # as on another box
    copied(start())
    assert len(list(stick.glob("*.hemlight-pull"))) == 2


def test_the_next_steps_never_undo_one_another(box, stick, capsys):
    def steps():
        copied(box)
        shutil.rmtree("pulled", ignore_errors=True)
        assert main(["pull", "--usb", str(stick)]) == 0
        return [line for line in capsys.readouterr().out.splitlines() if "hemlight train" in line]

    (album,) = box.folder.glob("teaching/*")
    shutil.copytree(album, album.with_name("other"))
    bundle(box.folder / "model.zip", tshirts(1))
    first, second = steps()
    assert first.endswith("model.zip --out site.hemlight")
    assert second.endswith(f"{album.name} --out site.hemlight")
    shutil.copy(box.folder / "model.zip", "site.hemlight")
    assert ["--model" in step for step in steps()] == [False, False]


def test_records_that_a_salvage_lost_stay_on_the_workstation(box, pull, tmp_path):
    def counts():
        copied(box)
        paths = sorted((tmp_path / pull()["folder"]).glob("records*.db"))
        with contextlib.ExitStack() as stack:
            held = [stack.enter_context(contextlib.closing(sqlite3.connect(one))) for one in paths]
            return [one.execute("SELECT count(*) FROM inspections").fetchone()[0] for one in held]

    (whole,) = counts()
    for lost in (1, 2):
        with contextlib.closing(sqlite3.connect(box.station.folder.records)) as records, records:
            records.execute("DELETE FROM inspections WHERE number = ?", [lost])
        box.station.shift.records.remember("salvaged", str(lost))
        assert counts() == [whole, whole - lost]

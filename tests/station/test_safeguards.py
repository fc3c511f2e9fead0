"""Safeguards that need exact timing or a look inside, so are tested in virtual time."""

import math
import sqlite3

import pytest
from msgspec.structs import replace

from hemlight.errors import HemlightError
from hemlight.garment.records import Measure
from hemlight.simulator.rig.box import BARCODE
from hemlight.simulator.rig.world import Scene
from hemlight.station import inspector
from hemlight.station.pictures import picture_path


def assert_stopped_by(box, trouble):
    assert box.worker.wait(25, lambda: box.station.state.fault), box.station.state
    assert box.station.state.fault.trouble == trouble
    assert box.worker.lamp() == "fault"
    assert not box.world.levels[box.settings.plc.healthy]
    assert box.world.rises[box.settings.lamps.green] == 0


def assert_recovers(box):
    assert box.worker.wait(25, lambda: box.world.levels[box.settings.lamps.green]), (
        box.station.state
    )
    assert len(box.station.shift.records.of_lot("Lot 1")) == 1


def test_a_camera_that_hangs_during_a_sweep_is_opened_anew(grading_box, shirt):
    box = grading_box
    box.worker.wait(10, lambda: box.station.rig.arm_ready)
    box.time.after(1.6, lambda: setattr(box.world, "camera_hangs", True))
    box.world.lay(shirt)
    assert_stopped_by(box, "camera")
    box.world.camera_hangs = False
    assert_recovers(box)


def test_a_new_mat_does_not_excuse_a_bumped_camera(box):
    box.world.bump_px = 2
    with pytest.raises(HemlightError, match="covered or have moved"):
        box.set_up.empty_table()


def test_records_that_cannot_be_written_light_no_verdict(box, shirt, folder):
    rival = sqlite3.connect(folder / "records.db")
    rival.execute("BEGIN IMMEDIATE")
    box.world.lay(shirt)
    assert_stopped_by(box, "disk")
    rival.close()
    assert_recovers(box)


def test_a_reading_that_is_no_number_is_a_fault_and_spoils_no_records(box, shirt, monkeypatch):
    with monkeypatch.context() as patches:
        patches.setattr(inspector, "corrected", lambda *_: {"chest": Measure(*[math.nan] * 3)})
        box.world.lay(shirt)
        assert_stopped_by(box, "software")
    assert_recovers(box)


def test_a_bug_is_a_fault(box, shirt, monkeypatch):
    with monkeypatch.context() as patches:
        patches.setattr(inspector, "measure", lambda *_, **__: 1 / 0)
        box.world.lay(shirt)
        assert_stopped_by(box, "software")
    assert_recovers(box)


def test_a_calibration_for_another_mode_is_refused(start):
    assert_stopped_by(start(("1536, 864", "2304, 1296")), "set_up")


def test_nothing_is_graded_without_the_flat_fields(grading_box, shirt):
    box = grading_box
    box.station.view.flat_field_path.unlink()  # as after a new calibration
    box.world.lay(shirt)
    assert_stopped_by(box, "set_up")
    assert "flat fields" in str(box.station.state.fault)


def test_a_new_shift_still_wants_its_check_after_a_restart(start):
    start().desk.start_shift()
    assert start().station.state.prompt == "lay_template"
    start().start_shift()
    assert start().station.state.prompt == "lay_garment"


def test_a_failed_shift_check_flags_everything_since_the_last_good_one(start, shirt):
    box = start()
    box.start_shift()
    number = box.inspect(shirt)[1].number
    box.worker.clear(0.3)
    longer = replace(box.settings.template, size_mm=(603, 400))  # than the one that is laid
    box.station.settings = replace(box.settings, template=longer)
    box.start_shift()
    records = box.station.shift.records
    assert records.shift_checks()[0].errors_mm == pytest.approx([-3, 0], abs=0.4)
    assert [one.number for one in records.latest(100) if one.flagged] == [number]
    assert box.inspect(shirt) == ("fault", None)
    assert box.station.state.prompt == "check_failed"


def test_a_check_falls_due_and_a_garment_will_not_do_for_it(start, shirt):
    box = start(("[template]", "[template]\nevery_hours = 0.02"))
    box.start_shift()
    assert box.station.state.prompt == "lay_garment"
    box.time.sleep(100)
    box.worker.wait(0.3)
    assert box.inspect(shirt) == ("fault", None)
    box.worker.clear(0.3)
    box.world.lay(Scene("template"))
    assert box.worker.wait(2, lambda: box.station.state.prompt == "take_off")


def test_pictures_stay_under_their_cap_and_failures_go_last(start, folder, shirt):
    box = start(barcode="TEE-L")
    failed = box.inspect(shirt)[1].number
    box.worker.clear(0.3)
    box = start(("[screen]", "[storage]\npictures_mb = 0.25\n[screen]"))
    for _ in range(5):
        last = box.inspect(shirt)[1].number
        box.worker.clear(0.3)
    box.station.pictures.store(box.station.shift.records, wait=True)
    kept = list(folder.glob("pictures/*/*.jpg"))
    assert sum(path.stat().st_size for path in kept) <= 250_000
    assert picture_path(folder / "pictures", failed + 1, "photo") not in kept
    assert {picture_path(folder / "pictures", n, "photo") for n in (failed, last)} <= set(kept)


def test_a_black_mat_is_not_a_black_picture(box, shirt):
    box.world.lay(Scene(mat=(5, 5, 5)))
    box.set_up.empty_table()
    box.desk.scan(BARCODE)
    box.worker.wait(0.3)
    assert box.inspect(replace(shirt, mat=(5, 5, 5)))[0] == "green"

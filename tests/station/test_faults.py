"""Nothing that breaks gives a green lamp, and the box recovers when the cause goes."""

import sqlite3

import pytest
from msgspec.structs import replace

from hemlight.errors import HemlightError
from hemlight.simulator.rig.box import BARCODE
from hemlight.simulator.rig.world import Scene
from hemlight.station import inspector, shift
from hemlight.station.pictures import last_pictured, picture_path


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


@pytest.mark.parametrize(
    ("switch", "value", "trouble"),
    [
        ("camera_hangs", True, "camera"),
        ("camera_absent", True, "camera"),
        ("camera_freezes", True, "camera"),
        ("camera_black", True, "dark"),
        ("bump_px", 1.0, "bumped"),
        ("bump_px", 40.0, "markers"),
        ("room_light", 1.0, "light"),
        ("strip_dead", True, "strip"),
    ],
)
def test_a_fault_shows_and_then_clears(grading_box, shirt, switch, value, trouble):
    box = grading_box
    setattr(box.world, switch, value)
    box.world.lay(shirt)
    assert_stopped_by(box, trouble)
    setattr(box.world, switch, 0)
    assert_recovers(box)


@pytest.mark.parametrize(
    ("switch", "value"), [("arm_stalls", 1), ("home_sticks", 1), ("home_sticks", -1)]
)
def test_a_stuck_arm_or_switch_is_a_fault_until_someone_frees_it(grading_box, shirt, switch, value):
    box = grading_box
    box.worker.wait(10, lambda: box.station.rig.arm_ready)
    setattr(box.world, switch, value)
    box.world.lay(shirt)
    assert_stopped_by(box, "arm")
    box.world.guard_open = True
    box.worker.wait(0.2)
    setattr(box.world, switch, 0)
    box.world.guard_open = False
    assert_recovers(box)


def test_a_stuck_pedal_is_a_fault(box):
    box.world.pedal_down = True
    assert_stopped_by(box, "pedal")
    box.world.pedal_down = False
    assert box.worker.wait(1, lambda: not box.station.state.fault)


def test_a_little_more_room_light_changes_no_length(box, shirt):
    usual = box.inspect(shirt)[1].findings.measures["chest"].value_mm
    box.worker.clear(0.3)
    box.world.room_light = 0.3
    lamp, inspection = box.inspect(shirt)
    assert lamp == "green"
    assert inspection.findings.measures["chest"].value_mm == pytest.approx(usual, abs=1)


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


def test_a_damaged_database_is_set_aside_and_the_numbers_carry_on(start, folder, shirt):
    (folder / "records.db").write_bytes(b"not a database" * 1000)
    pictured = last_pictured(folder / "pictures")
    box = start()
    box.worker.wait(1)
    assert "damaged-1" in box.station.state.warnings[0]
    assert (folder / "damaged-1" / "records.db").stat().st_size == 14_000
    box.start_shift()
    box.office.open_lot("Lot 1")
    box.desk.scan(BARCODE)
    assert box.inspect(shirt)[1].number == pictured + 101 > 110


@pytest.mark.parametrize(
    ("name", "trouble"),
    [("model.zip", "model"), ("smoothness.zip", "model"), ("calibration.json", "set_up")],
)
def test_a_damaged_file_is_a_fault_and_nothing_stands_in_for_it(
    start, folder, shirt, name, trouble
):
    path = folder / name
    sound = path.read_bytes() if path.exists() else None
    path.write_bytes(b"PK damaged")
    box = start()
    assert_stopped_by(box, trouble)
    path.write_bytes(sound) if sound else path.unlink()
    box.worker.clear(2.5)
    box.world.lay(shirt)
    assert_recovers(box)


def test_a_bug_is_a_fault(box, shirt, monkeypatch):
    with monkeypatch.context() as patches:
        patches.setattr(inspector, "measure", lambda *_, **__: 1 / 0)
        box.world.lay(shirt)
        assert_stopped_by(box, "software")
    assert_recovers(box)


def test_a_jump_of_the_date_stops_nothing(box, shirt, monkeypatch):
    box.start_shift()
    monkeypatch.setattr(shift, "timestamp", lambda: "1970-01-01T00:00:00+00:00")
    assert box.inspect(shirt)[0] == "green"


def test_a_calibration_for_another_mode_is_refused(start):
    assert_stopped_by(start(("1536, 864", "2304, 1296")), "set_up")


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

"""Faults in the real `hemlight run`: none gives green, and it recovers when the cause goes.

These tests mostly wait, so they run side by side: see `side_by_side`. None measures time.
"""

import datetime
import errno
import os
import shutil
import signal
import subprocess
import time

import pytest

from hemlight.rig.pedal import LOCK_OUT_S
from hemlight.simulator.rig.box import BARCODE
from hemlight.station.pictures import last_pictured
from tests.station.drill import BAD, GOOD, GRADED

YEAR_S = 365 * 86_400


@pytest.mark.parametrize(
    ("switch", "value"), [("arm_stalls", 1), ("home_sticks", 1), ("home_sticks", -1)]
)
def test_a_stuck_arm_or_switch_is_a_fault_until_someone_frees_it(running, switch, value):
    running.get_ready(GRADED)
    with running.counting(1):
        with running.never_green():
            setattr(running.world, switch, value)
            running.world.lay(GOOD)
            running.stops_with("Open the guard and free the arm")
            running.world.guard_open = True
            setattr(running.world, switch, 0)
            running.get_pins_read()
        running.world.guard_open = False
        running.gives("pass")


def test_a_stuck_pedal_is_a_fault_until_it_is_freed(running):
    running.world.pedal_down = True
    running.stops_with("Free the pedal")
    running.world.pedal_down = False
    running.judges(GOOD, "pass")


@pytest.mark.parametrize(
    ("switch", "value", "advice"),
    [
        ("strip_dead", True, "Check the raking light"),
        ("bump_px", 40.0, "Uncover the corner markers"),
        ("camera_hangs", True, "Check the camera's cable"),
        ("camera_absent", True, "Check the camera's cable"),
        ("camera_freezes", True, "Check the camera's cable"),
        ("camera_black", True, "Uncover the lens, check the light"),
        ("bump_px", 1.0, "Camera moved: call the supervisor"),
        ("room_light", 1.0, "Light changed: shade the table"),
    ],
)
def test_a_fault_of_the_rig_shows_and_then_clears(running, switch, value, advice):
    if switch == "strip_dead":
        running.get_ready(GRADED)
    with running.counting(1):
        with running.never_green():
            setattr(running.world, switch, value)
            running.world.lay(GOOD)
            running.stops_with(advice)
        setattr(running.world, switch, 0)
        running.gives("pass")


def test_a_frozen_picture_of_a_good_garment_does_not_pass_the_next(running):
    running.judges(GOOD, "pass")
    running.world.camera_freezes = True
    running.world.lay(BAD)
    running.stops_with("Check the camera's cable")
    assert running.screen["last"] is None
    with running.never_green():
        running.world.camera_freezes = False
        running.says("take_off")
        assert running.screen["last"] is None
        running.judges(BAD, "fail")


def test_a_frozen_loop_loses_its_green_and_does_not_give_it_to_the_next_garment(running):
    running.judges(GOOD, "pass")
    running.process.send_signal(signal.SIGSTOP)
    running.world.lay(BAD)
    running.shows_fault_lamp()
    with running.never_green():
        running.process.send_signal(signal.SIGCONT)
        running.says("take_off")
        running.judges(BAD, "fail")


@pytest.mark.parametrize("blow", [signal.SIGSTOP, signal.SIGKILL], ids=["frozen", "killed"])
def test_a_keeper_that_stops_is_replaced(running, blow):
    running.judges(GOOD, "pass")
    os.kill(running.child("simulator.rig.pins"), blow)
    running.eventually(lambda: not running.is_lit("green"))
    running.judges(BAD, "fail")


@pytest.mark.parametrize("error", [errno.ENOSPC, errno.EROFS], ids=["full", "read-only"])
def test_no_verdict_shows_until_the_disk_can_take_it(running, error):
    with running.counting(1):
        with running.never_green():
            running.suffer(disk_errno=error)
            running.world.lay(GOOD)
            running.stops_with("Cannot save: call the supervisor")
            running.worker.wait(1)  # through a try to open the records anew
        running.suffer()
        running.gives("pass")


def test_a_box_that_starts_on_a_read_only_disk_says_so(stopped):
    stopped.suffer(disk_errno=errno.EROFS)
    stopped.start().stops_with("Cannot save: call the supervisor")
    stopped.suffer()
    stopped.judges(GOOD, "pass")


def test_a_little_more_room_light_changes_no_length(running):
    usual = running.judges(GOOD, "pass").findings.measures["chest"].value_mm
    running.world.room_light = 0.3
    brighter = running.judges(GOOD, "pass").findings.measures["chest"].value_mm
    assert brighter == pytest.approx(usual, abs=1)
    running.world.room_light = 0


def test_a_bouncing_pedal_counts_as_one_press(running):
    with running.counting(1):
        running.judges(BAD, "fail")
        before, start = len(running.records()), time.monotonic()
        for down in (True, False) * 6 + (True,):
            running.world.pedal_down = down
            time.sleep(0.025)
        presses = 1 + (time.monotonic() - start) // LOCK_OUT_S  # one, unless the machine is busy
        running.eventually(lambda: len(running.records()) > before)
        running.world.pedal_down = False
        running.gives("fail")
        running.get_ready()
        assert len(running.records()) <= before + presses


def test_a_jump_of_the_date_stops_nothing_and_keeps_the_order(running):
    running.start_shift()
    seen = []
    for jump_s, scene, verdict in ((10 * YEAR_S, BAD, "fail"), (-10 * YEAR_S, GOOD, "pass")):
        running.suffer(date_jump_s=jump_s)
        seen.append(running.judges(scene, verdict))
    running.suffer()
    earlier, later = (datetime.datetime.fromisoformat(one.at).year for one in seen)
    assert earlier - later >= 19
    assert seen[0].number < seen[1].number


def test_a_second_copy_is_turned_away_and_disturbs_nothing(running):
    with running.counting(1):
        running.judges(BAD, "fail")
        second = subprocess.run(running.command, capture_output=True, text=True)
        assert second.returncode == 2
        assert "another Hemlight is using" in second.stderr
        running.gives("fail")


@pytest.mark.parametrize("mishap", ["overwritten", "deleted"])
def test_records_that_are_lost_under_it_give_no_green_and_are_begun_anew(running, mishap):
    pictured = last_pictured(running.folder / "pictures")
    for file in running.folder.glob("records.db*"):
        if mishap == "deleted":
            file.unlink()
        elif not file.name.endswith("-shm"):  # which is memory, and not on the card
            with file.open("r+b") as opened:
                opened.write(b"?" * file.stat().st_size)
    with running.never_green():
        running.world.lay(GOOD)
        running.stops_with("Sign in")
    if mishap == "overwritten":
        assert "were moved to" in running.screen["warnings"][0]
        shutil.rmtree(running.folder / "damaged-1")
    running.start_shift()
    assert running.judges(GOOD, "pass").number > pictured


def test_a_damaged_file_is_a_fault_and_nothing_stands_in_for_it(stopped):
    advice = {
        "calibration.json": "Set-up needed: call the supervisor",
        "model.zip": "Model damaged: call the supervisor",
        "smoothness.zip": "Model damaged: call the supervisor",
    }
    sound = shutil.copytree(stopped.folder, stopped.folder.with_name("sound"))
    for name in advice:
        (stopped.folder / name).write_bytes(b"PK damaged")
    stopped.world.lay(GOOD)
    with stopped.never_green():
        stopped.start()
        for name, text in advice.items():
            stopped.eventually(lambda name=name: name in str(stopped.screen["banner"]["lines"]))
            stopped.stops_with(text)
            (stopped.folder / name).unlink()
            if (sound / name).exists():
                shutil.copy(sound / name, stopped.folder)
    stopped.judges(GOOD, "pass")


def test_a_kill_puts_out_green_and_keeps_its_record(running):
    record = running.judges(GOOD, "pass")
    running.close()
    running.eventually(lambda: not running.is_lit("green"))
    assert running.records()[-1] == record
    with running.counting(0):
        running.start().scan(BARCODE)
        running.says("take_off")

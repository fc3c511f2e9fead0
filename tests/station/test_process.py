"""The real `hemlight run`, with its keeper in a second process. No test here measures time."""

import contextlib
import os
import signal
import socket
import sys
from pathlib import Path

import pytest

from hemlight.cli import main
from hemlight.simulator.rig.apart import RunningBox
from hemlight.simulator.rig.box import BARCODE
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.records import Records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the box runs on Linux")
PATIENCE_S = 60


@pytest.fixture
def systemd(tmp_path_factory, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(address := str(tmp_path_factory.mktemp("s") / "notify"))
        monkeypatch.setenv("NOTIFY_SOCKET", address)
        yield listener


@pytest.fixture
def running(folder, systemd):
    """Its style comes from a barcode that waits in the scanner."""
    from hemlight.rig.scanner import ENTER, EV_KEY, KEY_EVENT, KEYS, SHIFT

    os.mkfifo(device := folder / "scanner")
    path = folder / "box.toml"
    path.write_text(path.read_text().replace("pedal = 4", f'pedal = 4\nscanner = "{device}"'))
    keys = {character: key for key, character in KEYS.items()}
    presses = [key for one in BARCODE for key in ((SHIFT, keys[one][1]), (keys[one][0], 1))]
    with device.open("r+b", buffering=0) as scanner, contextlib.closing(RunningBox(folder)) as box:
        scanner.write(
            b"".join(KEY_EVENT.pack(0, 0, EV_KEY, *key) for key in [*presses, (ENTER, 1)])
        )
        eventually(box, lambda: box.banner == "lay_garment")
        yield box


def eventually(box, condition):
    assert box.worker.wait(PATIENCE_S, condition)


def is_green(box):
    return box.world.levels[box.settings.lamps.green]


def lay_until_green(box):
    """A busy machine can starve the loop, which rightly withholds green: so try again."""
    for _ in range(5):
        box.world.lay(Scene())
        eventually(box, lambda: box.banner == "lay_garment")
        box.world.lay(Scene(Shirt()))
        if box.worker.wait(10, lambda: is_green(box)):
            return
    pytest.fail(f"no green lamp, and the screen says {box.banner}")


def children_of(process):
    return [
        int(one)
        for one in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    ]


def test_it_scans_inspects_feeds_the_watchdog_and_stops_safely(running, systemd, folder, capsys):
    lay_until_green(running)
    assert [systemd.recv(64) for _ in range(2)] == [b"READY=1", b"WATCHDOG=1"]
    assert main(["run", "--simulate", str(folder)]) == 2
    assert "another Hemlight is using" in capsys.readouterr().err
    running.process.terminate()
    assert running.process.wait(PATIENCE_S) == 0
    assert not is_green(running)


def test_green_drops_when_the_loop_freezes_or_is_killed_and_its_record_stays(running, folder):
    for blow in (signal.SIGSTOP, signal.SIGKILL):
        running.process.send_signal(signal.SIGCONT)
        lay_until_green(running)
        running.process.send_signal(blow)
        eventually(running, lambda: not is_green(running))
    with contextlib.closing(Records(folder / "records.db")) as records:
        assert [one.lamp for one in records.of_lot("Lot 1")][-2:] == ["pass", "pass"]


def test_a_keeper_that_dies_is_replaced(running):
    lay_until_green(running)
    (keeper,) = children_of(running.process)
    os.kill(keeper, signal.SIGKILL)
    eventually(running, lambda: not is_green(running))
    lay_until_green(running)


def test_a_full_disk_is_a_fault_until_there_is_room(running):
    import resource

    unlimited = resource.RLIM_INFINITY
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (0, unlimited))
    running.world.lay(Scene(Shirt()))
    eventually(running, lambda: running.banner == "disk")
    assert running.world.rises[running.settings.lamps.green] == 0
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    lay_until_green(running)

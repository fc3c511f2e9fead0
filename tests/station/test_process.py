"""The real `hemlight run`, with its keeper in a second process. No test here measures time."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from types import SimpleNamespace

import pytest

from hemlight.cli import main
from hemlight.rig.clock import SystemClock
from hemlight.simulator.rig.box import BARCODE, simulated_settings
from hemlight.simulator.rig.worker import Worker
from hemlight.simulator.rig.world import Scene, Shirt, World
from hemlight.station.records import Records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the box runs on Linux")
PATIENCE_S = 60


@pytest.fixture
def running(folder, tmp_path_factory):
    from hemlight.rig.scanner import ENTER, EV_KEY, KEY_EVENT, KEYS, SHIFT

    os.mkfifo(device := folder / "scanner")
    path = folder / "box.toml"
    path.write_text(path.read_text().replace("pedal = 4", f'pedal = 4\nscanner = "{device}"'))
    codes = {character: key for key, character in KEYS.items()}
    presses = [[(SHIFT, codes[one][1]), (codes[one][0], 1)] for one in BARCODE] + [[(ENTER, 1)]]
    world, settings = World.of(folder), simulated_settings(folder)
    world.arm_steps = 0
    command = [sys.executable, "-c", "import sys, hemlight.cli as c; sys.exit(c.main())"]
    with contextlib.ExitStack() as stack:
        scanner = stack.enter_context(device.open("r+b", buffering=0))
        scanner.write(
            b"".join(KEY_EVENT.pack(0, 0, EV_KEY, *key) for keys in presses for key in keys)
        )
        systemd = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        systemd.bind(address := str(tmp_path_factory.mktemp("s") / "notify"))
        process = subprocess.Popen(
            [*command, "run", "--simulate", str(folder)],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"NOTIFY_SOCKET": address},
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        url = process.stdout.readline().split()[-1]
        worker = Worker(world, settings.lamps, SystemClock(), lambda: time.sleep(0.005))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def banner():
            with opener.open(f"{url}state") as answer:
                return json.load(answer)["banner"]["key"]

        def eventually(condition):
            assert worker.wait(PATIENCE_S, condition)

        def lay_until_green():
            """A busy machine can starve the loop, which rightly withholds green: so try again."""
            for _ in range(5):
                world.lay(Scene())
                eventually(lambda: banner() == "lay_garment")
                world.lay(Scene(Shirt()))
                if worker.wait(10, is_green):
                    return
            pytest.fail("no green lamp")

        def is_green():
            return world.levels[settings.lamps.green]

        eventually(lambda: banner() == "lay_garment")
        yield SimpleNamespace(
            process=process,
            world=world,
            systemd=systemd,
            banner=banner,
            eventually=eventually,
            is_green=is_green,
            lay_until_green=lay_until_green,
        )


def children_of(process):
    return [
        int(one)
        for one in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    ]


def test_it_scans_inspects_feeds_the_watchdog_and_stops_safely(running, folder, capsys):
    running.lay_until_green()
    assert [running.systemd.recv(64) for _ in range(2)] == [b"READY=1", b"WATCHDOG=1"]
    assert main(["run", "--simulate", str(folder)]) == 2
    assert "another Hemlight is using" in capsys.readouterr().err
    running.process.terminate()
    assert running.process.wait(PATIENCE_S) == 0
    assert not running.is_green()


def test_green_drops_when_the_loop_freezes_or_is_killed_and_its_record_stays(running, folder):
    for blow in (signal.SIGSTOP, signal.SIGKILL):
        running.process.send_signal(signal.SIGCONT)
        running.lay_until_green()
        running.process.send_signal(blow)
        running.eventually(lambda: not running.is_green())
    with contextlib.closing(Records(folder / "records.db")) as records:
        assert [one.lamp for one in records.of_lot("Lot 1")][-2:] == ["pass", "pass"]


def test_a_keeper_that_dies_is_replaced(running):
    running.lay_until_green()
    (keeper,) = children_of(running.process)
    os.kill(keeper, signal.SIGKILL)
    running.eventually(lambda: not running.is_green())
    running.lay_until_green()


def test_a_full_disk_is_a_fault_until_there_is_room(running):
    import resource

    unlimited = resource.RLIM_INFINITY
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (0, unlimited))
    running.world.lay(Scene(Shirt()))
    running.eventually(lambda: running.banner() == "disk")
    assert running.world.rises[17] == 0
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    running.lay_until_green()

"""The real `hemlight run` among its neighbours: systemd, the scanner and the network."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from hemlight.rig.scanner import ENTER, EV_KEY, KEY_EVENT, KEYS, SHIFT
from hemlight.simulator.rig.box import BARCODE
from tests.station.drill import GOOD, GRADED, PATIENCE_S


def test_it_scans_inspects_feeds_the_watchdog_and_stops_safely(stopped):
    os.mkfifo(device := stopped.folder / "scanner")
    path = stopped.folder / "box.toml"
    path.write_text(path.read_text().replace("pedal = 4", f'pedal = 4\nscanner = "{device}"'))
    keys = {character: key for key, character in KEYS.items()}
    presses = [key for one in BARCODE for key in ((SHIFT, keys[one][1]), (keys[one][0], 1))]
    with (
        device.open("r+b", buffering=0) as scanner,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
    ):
        systemd.bind(f"\0hemlight-test-{os.getpid()}")
        stopped.start("env", f"NOTIFY_SOCKET=@hemlight-test-{os.getpid()}")
        scanner.write(
            b"".join(KEY_EVENT.pack(0, 0, EV_KEY, *key) for key in [*presses, (ENTER, 1)])
        )
        stopped.says("lay_garment")
        stopped.world.lay(GOOD)
        stopped.gives("pass")
        assert [systemd.recv(64) for _ in range(2)] == [b"READY=1", b"WATCHDOG=1"]
        device.unlink()
    stopped.says("unknown_barcode")  # the next label could be scanned unseen
    stopped.eventually(lambda: stopped.screen["warnings"] == ["The scanner is not connected"])
    stopped.judges(GOOD, "pass")
    stopped.process.terminate()
    assert stopped.process.wait(PATIENCE_S) == 0
    assert not stopped.is_lit("green")


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_it_opens_no_connection_of_its_own_from_start_to_end(stopped):
    (stopped.folder / "smoothness.zip").unlink()  # the starter's grader needs onnxruntime
    trace = stopped.folder / "trace"
    calls = "trace=socket,connect,bind,sendto,sendmsg,sendmmsg"
    # A connection would be written down, and refused.
    strace = ("strace", "-D", "-f", "--seccomp-bpf", f"-e{calls}", "-einject=connect:error=EPERM")
    stopped.start(*strace, "-s0", f"-o{trace}", "env", "-u", "ORT_DISABLE_TELEMETRY")
    stopped.get_ready(GRADED)
    stopped.world.lay(GOOD)
    stopped.says("tape")
    assert "onnxruntime" in Path(f"/proc/{stopped.process.pid}/maps").read_text()
    stopped.process.terminate()
    assert stopped.process.wait(PATIENCE_S) == 0
    stopped.eventually(
        lambda: re.search(rf"(?m)^{stopped.process.pid} +\++ exited", trace.read_text())
    )
    lines = trace.read_text().splitlines()
    (listener,) = [line for line in lines if "sa_family=AF_INET" in line]
    assert re.search(r'bind\(.*"127\.0\.0\.1"', listener)
    assert len([line for line in lines if "socket(AF_INET" in line]) == 1


def test_the_benchmark_times_the_box_and_leaves_no_record_or_lamp(stopped):
    before = stopped.records(), stopped.times_lit("amber")
    command = ["benchmark" if word == "run" else word for word in stopped.command]
    with stopped.never_green():
        figures = json.loads(subprocess.check_output([*command, "--count", "1", "--json"]))
    assert figures["simulated"]
    assert all(figures[work]["median_s"] > 0 for work in ("size", "size_and_smoothness"))
    assert (stopped.records(), stopped.times_lit("amber")) == before
    assert not list(stopped.folder.glob(".*"))


def test_a_request_past_its_limits_is_refused_before_it_is_read(running):
    for header, status in ((("Content-Length", 10**12), 413), (("Cookie", "x" * 70_000), 431)):
        with contextlib.closing(running.connection()) as link:
            link.putrequest("POST", "/desk/scan")
            link.putheader(*header)
            link.endheaders()
            assert link.getresponse().status == status
    running.judges(GOOD, "pass")

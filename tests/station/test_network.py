"""From one box's pictures to two running boxes' verdicts, through the real ssh and sshd."""

import contextlib
import getpass
import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest

from hemlight.cli import main
from hemlight.simulator.rig.apart import RunningBox
from hemlight.simulator.rig.box import BARCODE, STYLE
from hemlight.simulator.rig.line import Line
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.records import Records
from hemlight.station.site import Folder
from hemlight.station.updates.keys import Keys
from hemlight.station.updates.ledger import read_page
from hemlight.training.boxes.workstation import Box, Workstation
from tests.station.sshd import SSH, SSHD, serving

pytestmark = pytest.mark.skipif(
    not (SSH and SSHD and sys.platform == "linux"), reason="needs OpenSSH's client and server"
)
PATIENCE_S = 120
USER = getpass.getuser()


@pytest.fixture
def folders(folder, commissioned, tmp_path):
    return [folder, shutil.copytree(commissioned, tmp_path / "other")]


@pytest.fixture
def ports(folders, tmp_path, monkeypatch):
    (home := tmp_path / "ssh").mkdir()
    monkeypatch.setenv("HEMLIGHT_HOME", str(tmp_path / "work station"))
    monkeypatch.setenv("PATH", f"{home}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    with serving(home, folders) as ports:
        yield ports


def printed(capsys):
    return [json.loads(line) for line in capsys.readouterr().out.splitlines() if line[0] == "{"]


def inspections(folder):
    with contextlib.closing(Records(folder / "records.db", read_only=True)) as records:
        return records.latest(10_000)[::-1]


def work(box, until):
    """Lay garments one after another, each once, and return how many."""

    def await_(condition):
        assert box.worker.wait(PATIENCE_S, condition), box.screen

    before = len(inspections(box.folder))
    box.scan(BARCODE)
    laid, is_last = 0, False
    while laid < 2 or not is_last:
        laid, is_last = laid + 1, until()
        box.world.lay(Scene())
        await_(lambda: box.banner == "lay_garment")
        box.world.lay(Scene(Shirt(), laid % 2))
        await_(lambda laid=laid: len(inspections(box.folder)) >= before + laid)
    return laid


def test_collect_pull_train_and_push_to_running_boxes(box, folders, ports, capsys):
    rng = np.random.default_rng(5)
    box.office.withdraw(STYLE)
    for shirt in islice(Line().shirts(rng, bad_share=0), 4):
        box.tape(box.inspect(Scene(shirt))[1], shirt, rng)
        box.worker.clear(0.3)
    box.close()
    for name, port, folder in zip(("one", "two"), ports, folders, strict=True):
        options = ["--name", name, "--port", str(port), "--account", USER, "--data", str(folder)]
        assert main(["pair", f"{USER}@127.0.0.1", *options]) == 0

    assert main(["pull", "one", "--json"]) == 0
    ((album, photos),) = printed(capsys)[0]["data_sets"].items()
    assert photos >= 14  # with the ten of its first trial
    assert inspections(folders[0].with_name("pulled") / "one") == inspections(folders[0])
    assert main(["train", album, "--out", "site.hemlight"]) == 0
    chart = str(folders[0] / "usb" / "chart.csv")
    assert (
        main(["style", "V", "--type", "tshirt", "--chart", chart, "--bundle", "site.hemlight"]) == 0
    )

    def in_service():
        return all(read_page(Folder(folder)).in_service for folder in folders)

    before = [len(inspections(folder)) for folder in folders]
    with contextlib.ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(3))
        boxes = list(threads.map(lambda folder: RunningBox(folder).start(), folders))
        for running in boxes:
            stack.callback(running.close)
        # It takes the call and says nothing, until the others have their verdicts.
        with socket.create_server(("127.0.0.1", 0)) as hung:
            Workstation().remember("down", Box("127.0.0.1", USER, hung.getsockname()[1]))
            words = ["push", "site.hemlight", "down", "one", "two", "--json"]
            push = threads.submit(main, words)
            laid = list(
                threads.map(lambda one: work(one, lambda: in_service() or push.done()), boxes)
            )
        assert push.result() == 2
        down, *reports = printed(capsys)
        assert (down["box"], down["outcome"]) == ("down", "unreachable")
        for folder, report, earlier, garments in zip(folders, reports, before, laid, strict=True):
            first, *_, last = seen = inspections(folder)[earlier:]
            assert (report["outcome"], list(report["styles"])) == ("in_service", [STYLE, "V"])
            assert (len(seen), first.terms.update) == (garments, "")
            assert last.terms.update == report["in_service"] == report["detail"]
            assert last.terms.model == report["styles"][STYLE]["model"] != first.terms.model

        boxes[0].world.lay(Scene())
        boxes[1].close()  # killed on probation
        restart = threads.submit(boxes[1].start)
        assert main(["push", "--back", "one", "--json"]) == 0
        restart.result()
        assert boxes[1].worker.wait(PATIENCE_S, lambda: boxes[1].screen["warnings"])
        assert main(["boxes", "two", "--json"]) == 3
        back, killed = printed(capsys)
        assert (back["outcome"], killed["event"]["outcome"]) == ("went_back", "returned")
        assert back["styles"].keys() == killed["styles"].keys() == {STYLE}
        assert killed["styles"][STYLE]["released"]


def test_the_key_can_do_nothing_else_and_nothing_once_removed(folders, ports, tmp_path, capsys):
    workstation, keys = Workstation(), Keys(Folder(folders[0]))
    keys.add(key := workstation.ensure_key())
    workstation.remember("one", Box("127.0.0.1", USER, ports[0]))

    def ssh(words):
        command = ["ssh", "-i", workstation.key_file, "-p", str(ports[0]), "127.0.0.1", *words]
        return subprocess.run(command, input="", capture_output=True, text=True, timeout=PATIENCE_S)

    attempts = {
        "can only push and pull": [f"hemlight-1 status; touch {tmp_path}/ran"],
        "administratively prohibited": ["-W", f"127.0.0.1:{ports[1]}"],
        "forwarding failed": ["-NoExitOnForwardFailure=yes", "-R", f"0:127.0.0.1:{ports[1]}"],
        "PTY allocation request failed": ["-tt"],
    }
    for complaint, words in attempts.items():
        assert complaint in (ended := ssh(words)).stderr
        assert (ended.returncode != 0, ended.stdout) == (True, "")
    assert not (tmp_path / "ran").exists()
    listed = subprocess.check_output(["ssh-keygen", "-lf", workstation.key_file], text=True)
    assert key.fingerprint in listed
    assert main(["trust", "--data", str(folders[0]), "--remove", key.fingerprint]) == 0
    assert main(["boxes"]) == 2
    assert "one: unreachable: it does not know this workstation's key" in capsys.readouterr().out

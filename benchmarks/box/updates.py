"""Updating the real `hemlight run` on the simulated rig, and killing it at each step."""

import argparse
import contextlib
import io
import itertools
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np

from benchmarks.box.sites import SIZES_ONLY, SMALL, commission
from hemlight.files import write_file
from hemlight.simulator.rig.apart import RunningBox
from hemlight.simulator.rig.box import BARCODE
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.site import Folder
from hemlight.station.updates import gate
from hemlight.station.updates.keys import Keys
from hemlight.station.updates.ledger import read_page
from hemlight.station.updates.messages import UNDER_WAY, Status
from hemlight.training.boxes.signing import signed_bundle
from hemlight.training.boxes.workstation import Workstation
from tests.station.pushing import bundle, files, style, tshirts

PATIENCE_S, PUSHES = 60, 10
DIES_AT_A_SYNC = """
import itertools, os, sys, hemlight.cli
last, syncs, sync = int(sys.argv.pop(1)), itertools.count(1), os.fsync
os.fsync = lambda handle: os.kill(os.getpid(), 9) if next(syncs) == last else sync(handle)
hemlight.cli.main()
"""
"""Each write is synced before and after it takes its name, so these are all the steps."""


def time_pushes(folder: Path, updates: list[bytes]) -> None:
    times_s, pauses_s = [], []
    with contextlib.closing(RunningBox(folder).start()) as box, ThreadPoolExecutor(1) as link:
        box.scan(BARCODE)
        for update in updates:
            began, answer, pause_s = time.monotonic(), io.BytesIO(), 0.0
            push = link.submit(
                gate.serve, Folder(folder), "hemlight-1 push", io.BytesIO(update), answer
            )
            while not push.done():
                asked = time.monotonic()
                box.act("desk/list_styles")  # which the loop answers between two frames
                pause_s = max(pause_s, time.monotonic() - asked)
            event = msgspec.json.decode(answer.getvalue(), type=Status).event
            assert event
            assert event.outcome == "in_service", event
            times_s.append(time.monotonic() - began)
            pauses_s.append(pause_s)
    print(
        f"{len(updates)} pushes of {len(updates[0]) / 1000:.0f} KB: in service after a median "
        f"{statistics.median(times_s):.1f} s; the loop's longest pause was {max(pauses_s):.2f} s"
    )


def killed_at(step: int, folder: Path, update: bytes) -> bool:
    """Update, and go back. False if it got through both."""
    box, inbox = RunningBox(folder), Folder(folder).inbox
    box.command = [
        sys.executable,
        "-c",
        DIES_AT_A_SYNC,
        str(step),
        "run",
        "--simulate",
        str(folder),
    ]

    def has_ended(ticket: str) -> bool:
        events = read_page(Folder(folder)).events
        is_done = any(one.ticket == ticket and one.outcome not in UNDER_WAY for one in events)
        return is_done or box.process.poll() is not None

    with contextlib.closing(box.start()):
        for ticket in ("push", "back"):
            content = update if ticket == "push" else read_page(Folder(folder)).in_service.encode()
            if box.process.poll() is None:
                write_file(inbox / f"{ticket}.{ticket}", content)
                assert box.worker.wait(PATIENCE_S, lambda ticket=ticket: has_ended(ticket))
        return box.worker.wait(0.5, lambda: box.process.poll() is not None)


def after_restart(folder: Path, old: dict[str, bytes]) -> str:
    with contextlib.closing(RunningBox(folder).start()) as box:
        box.scan(BARCODE)
        box.worker.wait(PATIENCE_S, lambda: box.banner == "lay_garment")
        lamp = box.worker.show(Scene(Shirt()))
    return f"{'old' if files(folder) == old else 'other'} files and a {lamp} lamp"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        home, folder = Path(name), Path(name, "box")
        os.environ["HEMLIGHT_HOME"] = str(home / "workstation")
        commission(folder, SMALL, SIZES_ONLY, np.random.default_rng(0))
        Keys(Folder(folder)).add((workstation := Workstation()).ensure_key())
        updates = [
            signed_bundle(bundle(home / "site.hemlight", tshirts(mm), style()), workstation)
            for mm in range(1, PUSHES + 1)
        ]
        time_pushes(shutil.copytree(folder, home / "timed"), updates)
        tally: Counter[str] = Counter()
        for step in itertools.count(1):
            if not killed_at(step, copy := shutil.copytree(folder, home / str(step)), updates[0]):
                break
            tally[after_restart(copy, files(folder))] += 1
        print(f"Killed at each of {tally.total()} steps, it started again with: {dict(tally)}")


if __name__ == "__main__":
    main()

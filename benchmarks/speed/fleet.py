"""A workstation's commands, by the clock, to one simulated box that runs on the same machine.

The link is ssh over loopback, so a real network adds its own time for the megabytes in the notes.
"""

import contextlib
import getpass
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.box.sites import FULL_SIZE, SIZES_ONLY, commission
from benchmarks.speed.timing import Bench, Row, process_row
from hemlight.simulator.rig.apart import RunningBox
from tests.station.pushing import bundle, style, tshirts
from tests.station.sshd import SSH, SSHD, serving


def rows(bench: Bench) -> Iterator[Row]:
    if not (SSH and SSHD):
        yield Row("Not run", None, note="needs OpenSSH's client and server")
        return
    home, folder, user = bench.scratch, bench.scratch / "box", getpass.getuser()
    os.environ["HEMLIGHT_HOME"] = str(home / "workstation")
    os.environ["PATH"] = f"{home}{os.pathsep}{os.environ['PATH']}"
    commission(folder, FULL_SIZE, SIZES_ONLY, np.random.default_rng(2036))
    site = bundle(home / "site.hemlight", tshirts(1), style())
    with serving(home, [folder]) as (port,), contextlib.closing(RunningBox(folder).start()):
        login = "127.0.0.1", "--name=one", f"--port={port}", f"--account={user}", "--data", folder
        yield process_row("`pair`", ["pair", *login], turns=3)
        yield process_row("`boxes`", ["boxes"], turns=3)
        pull = ["pull", "one", "--out", home / "pulled"]
        first = process_row("`pull`, a trial of ten 12-megapixel photos", pull, turns=1)
        yield replace(first, note=_megabytes(*(home / "pulled").rglob("*.*")))
        yield process_row("`pull`, with nothing new", pull, turns=3)
        push = process_row("`push`, until it is in service", ["push", site, "one"], turns=1)
        yield replace(push, note=_megabytes(site))
        yield process_row("`push --back`", ["push", "--back", "one"], turns=1)


def _megabytes(*files: Path) -> str:
    return f"{sum(path.stat().st_size for path in files) / 1e6:.1f} MB"

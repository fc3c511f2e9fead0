"""`hemlight demo`: the box's own loop, on a simulated line."""

import argparse
import contextlib
import sys
import tempfile
import webbrowser
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.random import Generator

from hemlight.cli.output import Status, print_json, worst
from hemlight.errors import HemlightError
from hemlight.simulator.rig.box import BARCODE, CONFIGURATION, PIN, SimulatedBox
from hemlight.simulator.rig.line import Line
from hemlight.simulator.rig.world import Scene, Shirt
from hemlight.station.screen.server import Screen

_JSON_COUNT = 20
_FOLDED_SHARE = 0.08
_LOOK_S = 2.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--count", type=_whole, metavar="N", help=f"default: no end, or {_JSON_COUNT} with --json"
    )
    parser.add_argument("--seed", type=_whole, default=0, metavar="N", help="chooses the garments")
    parser.add_argument("--json", action="store_true", help="no screen or pauses: a line for each")
    parser.add_argument("--port", type=_whole, default=0, help="the screen's; default: a free one")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the box's data")


def run(arguments: argparse.Namespace) -> Status:
    if arguments.keep and arguments.keep.exists() and any(arguments.keep.glob("*")):
        raise HemlightError(f"{arguments.keep} is not empty")
    rng, line = np.random.default_rng(arguments.seed), Line()
    configuration = f"{CONFIGURATION.read_text('utf-8')}\n[screen]\nport = {arguments.port}\n"
    with contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        box = SimulatedBox(arguments.keep or Path(scratch), configuration)
        stack.callback(box.close)
        print("Setting up a simulated box, and taping ten garments for its trial.", file=sys.stderr)
        box.commission(line, rng)
        if arguments.json:
            count = _JSON_COUNT if arguments.count is None else arguments.count
            return worst([_report(box, line, one) for one in islice(line.shirts(rng), count)])
        address = stack.enter_context(Screen(box.station).served())
        print(f"The screen is at {address} and the supervisor's PIN is {PIN}.", flush=True)
        print("Everything on it is simulated. Stop with Ctrl-C.", flush=True)
        if sys.stdout.isatty():
            webbrowser.open(address)
        _perform(box, islice(line.shirts(rng), arguments.count), rng)
    return Status.OK


def _report(box: SimulatedBox, line: Line, shirt: Shirt) -> Status:
    lamp, inspection = box.inspect(Scene(shirt))
    if inspection is None:
        raise HemlightError(f"the box did not inspect: {box.station.state.fault or 'no trigger'}")
    box.worker.clear()
    findings, ruling = inspection.findings, inspection.ruling
    print_json(
        {
            "number": inspection.number,
            "type": inspection.terms.type,
            "size": inspection.terms.size,
            "verdict": ruling.verdict,
            "reasons": ruling.reasons,
            "measures": {name: measure.as_json() for name, measure in findings.measures.items()},
            "smoothness": findings.grade,
            "lamp": lamp,
            "truth": "pass" if line.is_good(shirt) else "fail",
        }
    )
    return Status.of(ruling.verdict)


def _perform(box: SimulatedBox, shirts: Iterable[Shirt], rng: Generator) -> None:
    """Work at a person's pace: lay a folded garment again, and tape what is in doubt."""
    box.time.paced, worker = True, box.worker
    for shirt in shirts:
        # Whoever is watching may have started a shift, or opened a lot.
        if box.station.state.prompt == "lay_template":
            box.start_shift()
        if box.station.choice is None:
            box.desk.scan(BARCODE)
        for attempt, folded in enumerate([rng.random() < _FOLDED_SHARE, False]):
            box.world.lay(Scene(shirt, attempt, folded=folded, hand=True))
            worker.wait(0.6)
            _, inspection = box.inspect(Scene(shirt, attempt, folded=folded))
            worker.wait(_LOOK_S)
            if inspection is None or inspection.ruling.advice != "lay_again":
                break
        if inspection and inspection.ruling.advice == "tape":
            with contextlib.suppress(HemlightError):  # whoever is watching may have been quicker
                box.tape(inspection, shirt, rng)
            worker.wait(_LOOK_S)
        worker.clear()


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is not a whole number, 0 or more")
    return int(text)

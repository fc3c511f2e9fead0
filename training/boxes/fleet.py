"""Doing one thing to many boxes at once, so that none waits for one that is down."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Any, TypeVar

from hemlight.cli.output import Status, print_json, worst
from hemlight.errors import HemlightError
from hemlight.training.boxes.link import UnreachableError
from hemlight.training.boxes.workstation import Box, Workstation

_MOST_AT_ONCE = 64

Way = TypeVar("Way")
"""How a box is reached: by its address, or by its parcel on a stick."""


@dataclass(frozen=True)
class Report:
    """How it went with one box, for people and for programs."""

    status: Status
    lines: Sequence[str]
    fields: dict[str, Any]


def add_fleet_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="every box that has been paired")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each box")


def chosen_boxes(workstation: Workstation, names: Sequence[str], every: bool) -> dict[str, Box]:
    boxes = workstation.boxes
    if not boxes:
        raise HemlightError("no box has been paired: run `hemlight pair USER@BOX` first")
    if bool(names) == every:
        raise HemlightError(f"name the boxes, or give --all; these are paired: {', '.join(boxes)}")
    if unknown := [name for name in names if name.lower() not in boxes]:
        raise HemlightError(f"{unknown[0]} has not been paired; these have: {', '.join(boxes)}")
    return {name: boxes[name] for name in map(str.lower, names or boxes)}


def visit(boxes: Mapping[str, Way], errand: Callable[[str, Way], Report], as_json: bool) -> Status:
    """JSON comes in the boxes' order, and words as soon as each is done."""

    def report(name: str) -> Report:
        try:
            return errand(name, boxes[name])
        except HemlightError as error:
            outcome = "unreachable" if isinstance(error, UnreachableError) else "failed"
            fields = {"outcome": outcome, "error": str(error)}
            return Report(Status.ERROR, [f"{outcome}: {error}"], fields)

    with ThreadPoolExecutor(_MOST_AT_ONCE) as pool:
        visits = {pool.submit(report, name): name for name in boxes}
        for done in visits if as_json else as_completed(visits):
            if as_json:
                print_json({"box": visits[done], **done.result().fields})
            else:
                print(f"{visits[done]}: " + "\n  ".join(done.result().lines), flush=True)
    return worst(done.result().status for done in visits)

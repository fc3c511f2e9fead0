"""`hemlight boxes`: what each paired box has in service, and what became of its last update."""

import argparse
from collections.abc import Iterator

import msgspec

from hemlight.cli.output import Status
from hemlight.station.updates import messages
from hemlight.training.boxes.fleet import Report, add_fleet_options, chosen_boxes, visit
from hemlight.training.boxes.link import ask
from hemlight.training.boxes.workstation import Box, Workstation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("boxes", nargs="*", metavar="BOX", help="default: all")
    add_fleet_options(parser)


def run(arguments: argparse.Namespace) -> Status:
    workstation = Workstation()

    def look(_name: str, box: Box) -> Report:
        answer = ask(box, workstation.key_file, "status")
        lines = [f"{answer.in_service or 'no update'}, on Hemlight {answer.software}"]
        lines += [f"last request: {answer.event}"] * bool(answer.event)
        status = Status.RECHECK if answer.warning else Status.OK
        return Report(status, [*lines, *details(answer)], msgspec.structs.asdict(answer))

    boxes = chosen_boxes(workstation, arguments.boxes, arguments.all or not arguments.boxes)
    return visit(boxes, look, arguments.json)


def details(answer: messages.Status) -> Iterator[str]:
    if answer.warning:
        yield answer.warning
    if answer.on_probation:
        yield f"on probation: {', '.join(answer.on_probation)}"
    for name, style in answer.styles.items():
        standing = "released" if style.released else "in trial"
        yield f"{name}: " + (f"{standing}, model {style.model}" if style.model else "NO MODEL")

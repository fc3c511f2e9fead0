"""`hemlight push`: sign a bundle, send it to boxes, and say what each made of it."""

import argparse
import sys
from pathlib import Path

import msgspec

from hemlight.cli.output import Status, print_json
from hemlight.errors import HemlightError
from hemlight.station.updates.messages import STICK_UPDATE, UNDER_WAY, Verb
from hemlight.training.boxes.fleet import Report, add_fleet_options, chosen_boxes, visit
from hemlight.training.boxes.link import ask
from hemlight.training.boxes.signing import signed_bundle
from hemlight.training.boxes.status import details
from hemlight.training.boxes.stick import put_on_stick
from hemlight.training.boxes.workstation import Box, Workstation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s BUNDLE (BOX... | --all | --usb DIR) [--json]\n"
        "       %(prog)s --back (BOX... | --all) [--json]"
    )
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    other = parser.add_mutually_exclusive_group()
    other.add_argument("--usb", type=Path, metavar="DIR", help="put it on this stick instead")
    other.add_argument("--back", action="store_true", help="undo each box's last update")
    add_fleet_options(parser)


def run(arguments: argparse.Namespace) -> Status:
    workstation, names = Workstation(), list(arguments.words)
    if not (arguments.back or (names and Path(names[0]).is_file())):
        cause = f"{names[0]} is not a file: " if names else ""
        raise HemlightError(f"{cause}name the bundle to push, and then the boxes")
    bundle = None if arguments.back else Path(names.pop(0))
    if bundle and arguments.usb:
        if names or arguments.all:
            raise HemlightError("a stick is for any paired box, so name none")
        put_on_stick(arguments.usb, STICK_UPDATE, signed_bundle(bundle, workstation))
        if arguments.json:
            print_json({"stick": str(arguments.usb / STICK_UPDATE)})
        else:
            print("Eject the stick, and plug it into each box. The screen will say how it went.")
        return Status.OK

    boxes = chosen_boxes(workstation, names, arguments.all)
    verb: Verb = "push" if bundle else "back"
    content = signed_bundle(bundle, workstation) if bundle else b""

    def send(_name: str, box: Box) -> Report:
        answer = ask(box, workstation.key_file, verb, content)
        if (event := answer.event) is None:
            raise HemlightError("it did not say what came of it")
        outcome = {"outcome": event.outcome, "refusal": event.refusal, "detail": event.detail}
        fields = outcome | msgspec.structs.asdict(answer)
        del fields["event"]
        if event.outcome in ("in_service", "went_back"):
            return Report(Status.OK, [str(event), *details(answer)], fields)
        if event.outcome in UNDER_WAY:
            return Report(Status.RECHECK, [str(event)], fields)
        return Report(Status.ERROR, [str(event)], fields | {"error": str(event)})

    print("Each box changes over when its table is clear.", file=sys.stderr)
    return visit(boxes, send, arguments.json)

"""`hemlight trust`: on a box, list, add or remove the workstations that may push and pull."""

import argparse
import os

from hemlight.cli.output import Status
from hemlight.cli.places import add_data_option
from hemlight.errors import HemlightError
from hemlight.station.site import Folder
from hemlight.station.updates.keys import Keys, parse_key


def add_arguments(parser: argparse.ArgumentParser) -> None:
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--add", metavar="KEY", help="a public key; `hemlight pair` does this")
    change.add_argument("--remove", metavar="FINGERPRINT", help="as this command lists it")
    add_data_option(parser)


def run(arguments: argparse.Namespace) -> Status:
    # A key file that was root's could not be read, by sshd or by the box.
    if not arguments.data.is_dir() or arguments.data.stat().st_uid != os.getuid():
        raise HemlightError(f"run this as the owner of {arguments.data}: sudo -u hemlight ...")
    keys = Keys(Folder(arguments.data))
    if arguments.add:
        keys.add(parse_key(arguments.add))
    if arguments.remove:
        keys.remove(arguments.remove)
    lines = [f"This box trusts {one.fingerprint} {one.owner}" for one in keys.paired().values()]
    print("\n".join(lines) or "This box trusts no workstation.")
    return Status.OK

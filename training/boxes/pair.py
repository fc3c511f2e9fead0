"""`hemlight pair`: have a box trust this workstation's key, to push and pull and nothing else."""

import argparse
import re
import shlex
import subprocess
from pathlib import Path

from hemlight.cli.output import Status
from hemlight.errors import HemlightError
from hemlight.station.settings import DATA
from hemlight.station.updates.messages import STICK_KEY
from hemlight.training.boxes.link import ask, ssh_command
from hemlight.training.boxes.stick import put_on_stick
from hemlight.training.boxes.workstation import Box, Workstation

_NAME = re.compile(r"\w([\w.-]{0,62}\w)?")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    way = parser.add_mutually_exclusive_group(required=True)
    way.add_argument(
        "login", nargs="?", metavar="USER@BOX", help="your own login on the box, which may sudo"
    )
    way.add_argument("--usb", type=Path, metavar="DIR", help="put the key on this stick instead")
    way.add_argument("--forget", metavar="NAME", help="take a box off this workstation's list")
    parser.add_argument("--name", help="what to call it here; default: its host name")
    parser.add_argument("--port", type=int, metavar="N", help="its sshd's")
    parser.add_argument(
        "--account", default="hemlight", help="the user that runs the box; default: %(default)s"
    )
    parser.add_argument(
        "--data", default=DATA.as_posix(), metavar="DIR", help="on the box; default: %(default)s"
    )


def run(arguments: argparse.Namespace) -> Status:
    workstation = Workstation()
    if arguments.forget:
        if (name := arguments.forget.lower()) not in workstation.boxes:
            raise HemlightError(f"{name} has not been paired")
        workstation.remember(name, None)
        print(f"Forgot {name}. It trusts this key until that is removed on its screen.")
    elif arguments.usb:
        key = workstation.ensure_key()
        put_on_stick(arguments.usb, STICK_KEY, f"{key.text} {key.owner}\n".encode())
        print(f"On each box, open Supervisor, then Updates, and trust {key.fingerprint}")
    else:
        _pair(workstation, arguments)
    return Status.OK


def _pair(workstation: Workstation, arguments: argparse.Namespace) -> None:
    user, _, host = arguments.login.rpartition("@")
    name = (arguments.name or host).lower()
    if not _NAME.fullmatch(name):
        raise HemlightError(f"give --name, of letters, digits and dashes, in place of {name!r}")
    box, key = Box(host, arguments.account, arguments.port), workstation.ensure_key()
    trust = ["hemlight", "trust", "--data", arguments.data, "--add", f"{key.text} {key.owner}"]
    remote = shlex.join(["sudo", "-u", box.account, *trust])
    # With a terminal, so that ssh can ask about the host's key, and sudo for a password.
    if subprocess.run(ssh_command(box, ["-t", *["-l", user] * bool(user)], remote)).returncode:
        raise HemlightError(f"{name} was not paired: see the message above")
    try:
        ask(box, workstation.key_file, "status")
    except HemlightError as error:
        raise HemlightError(
            f"{name} took the key, but then {error}. If it was installed before it could be "
            "paired, run deploy/install.sh there again"
        ) from error
    workstation.remember(name, box)
    print(f"Paired with {name}.")

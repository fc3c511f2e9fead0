"""`hemlight gate`: what sshd runs for a paired workstation."""

import argparse
import os
import sys

from hemlight.cli.output import Status
from hemlight.cli.places import add_data_option
from hemlight.errors import HemlightError
from hemlight.station.site import Folder
from hemlight.station.updates.gate import serve

add_arguments = add_data_option


def run(arguments: argparse.Namespace) -> Status:
    command = os.environ.get("SSH_ORIGINAL_COMMAND", "")
    try:
        serve(Folder(arguments.data), command, sys.stdin.buffer, sys.stdout.buffer)
    except OSError as error:
        raise HemlightError(str(error)) from error
    return Status.OK

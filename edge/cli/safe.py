"""`hemlight safe`: switch every output off, as systemd does after any exit of the box."""

import argparse
import contextlib

from hemlight.cli.output import Status
from hemlight.cli.places import add_config_option
from hemlight.rig.orders import Orders
from hemlight.rig.pins import PinProcess
from hemlight.station.settings import read_settings

add_arguments = add_config_option


def run(arguments: argparse.Namespace) -> Status:
    with contextlib.closing(PinProcess(read_settings(arguments.config))) as pins:
        pins.exchange(Orders("fault", lighting="dark"))
    return Status.OK

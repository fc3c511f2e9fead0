"""`hemlight run`: the appliance."""

import argparse
import logging
import os
import signal
import threading

from hemlight.cli.hardware import add_rig_options, data_folder, open_rig
from hemlight.cli.output import Status
from hemlight.rig.faults import StuckError
from hemlight.rig.scanner import Scanner
from hemlight.station import host
from hemlight.station.lock import sole_use
from hemlight.station.loop import Loop
from hemlight.station.screen.server import Screen
from hemlight.station.site import Folder
from hemlight.station.station import Station, log

STUCK_STATUS = 70

add_arguments = add_rig_options


def run(arguments: argparse.Namespace) -> Status:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    folder = data_folder(arguments)
    settings, rig = open_rig(arguments)
    host.keep_heap_lean()
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    with sole_use(folder):
        station = Station(settings, Folder(folder), rig, simulated=bool(arguments.simulate))
        scanner = Scanner(settings.trigger.scanner) if settings.trigger.scanner else None
        loop = Loop(station, scanner)
        try:
            with Screen(station).served() as address:
                print(f"The screen is at {address}", flush=True)
                host.notify("READY=1")
                while not stopping.is_set():
                    loop.step()
            station.close()
        except StuckError as error:
            log.error("%s", error)
            os._exit(STUCK_STATUS)  # an ordinary exit would wait for the same driver
    return Status.OK

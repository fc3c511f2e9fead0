"""What the box has from systemd, where there is one: a watchdog, and word that the date is set."""

import contextlib
import os
import socket
from pathlib import Path

_SYNCHRONISED = Path("/run/systemd/timesync/synchronized")


def notify(state: str) -> None:
    """Tell systemd, if it started this process."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, contextlib.suppress(OSError):
            abstract = "\0" + address[1:] if address.startswith("@") else address
            link.sendto(state.encode(), socket.MSG_DONTWAIT, abstract)


def date_is_trusted() -> bool:
    return _SYNCHRONISED.exists()

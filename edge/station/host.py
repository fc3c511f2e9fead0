"""What the box asks of the system: a watchdog, its date and address, and a lean heap."""

import contextlib
import ctypes
import os
import socket
from pathlib import Path

_SYNCHRONISED = Path("/run/systemd/timesync/synchronized")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def notify(state: str) -> None:
    """Tell systemd, if it started this process."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, contextlib.suppress(OSError):
            abstract = "\0" + address[1:] if address.startswith("@") else address
            link.sendto(state.encode(), socket.MSG_DONTWAIT, abstract)


def keep_heap_lean() -> None:
    """glibc would give each thread a heap, and keep in each the most pictures that it ever held."""
    for option, value in (_M_ARENA_MAX, 1), (_M_MMAP_THRESHOLD, 2**21), (_M_TRIM_THRESHOLD, 2**22):
        ctypes.CDLL(None).mallopt(option, value)


def date_is_trusted() -> bool:
    return _SYNCHRONISED.exists()


def address_fault(address: str) -> str | None:
    """The screen is served even at an address that the box lacks, since its network may be late."""
    try:
        with socket.socket() as probe:
            probe.bind((address, 0))
    except OSError:
        return f"screen.host is {address}, and the box does not have that address"
    return None

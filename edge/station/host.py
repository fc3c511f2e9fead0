"""What the box needs from Linux: systemd's watchdog, a lock, and how far to trust the clock."""

import contextlib
import fcntl
import os
import socket
from collections.abc import Iterator
from pathlib import Path

from hemlight.errors import HemlightError

_SYNCHRONISED = Path("/run/systemd/timesync/synchronized")


def notify(state: str) -> None:
    """Tell systemd, if it started this process."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, contextlib.suppress(OSError):
            abstract = "\0" + address[1:] if address.startswith("@") else address
            link.sendto(state.encode(), socket.MSG_DONTWAIT, abstract)


@contextlib.contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Lock the folder itself, which works on a full or read-only disk and ends with the process."""
    try:
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise HemlightError(f"cannot open the data folder {folder}: {error.strerror}") from error
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise HemlightError(
                f"another Hemlight is using {folder}: stop it first (sudo systemctl stop hemlight)"
            ) from error
        yield
    finally:
        os.close(handle)


def date_is_trusted() -> bool:
    return _SYNCHRONISED.exists()

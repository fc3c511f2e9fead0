"""Copying a box's parcel to a USB stick, beside the loop, for `hemlight pull --usb`."""

import logging
import os
import secrets
import socket
import threading
from pathlib import Path

from hemlight.errors import HemlightError
from hemlight.files import read_file, write_file
from hemlight.station.names import slug
from hemlight.station.site import Folder
from hemlight.station.updates.intake import on_sticks
from hemlight.station.updates.messages import STICK_KEY, STICK_PARCEL, Holdings
from hemlight.station.updates.parcel import send_parcel

log = logging.getLogger("hemlight")


class Courier:
    """A workstation's key tells its stick from any other, and from an empty mount point."""

    def __init__(self, folder: Folder, usb: Path) -> None:
        self._folder, self._usb = folder, usb
        self._copying = threading.Thread()
        self.news = ""
        """For the screen, while the stick is in."""

    def start(self) -> None:
        if self._copying.is_alive():
            raise HemlightError("the last copy has not finished")
        if not (keys := on_sticks(self._usb, STICK_KEY)):
            raise HemlightError("plug in a stick that `hemlight pair --usb` has prepared")
        path = keys[0].with_name(self._box_name() + STICK_PARCEL)
        self.news = "Copying to the stick: leave it in"
        # A daemon, so that a stick which hangs cannot keep the box from stopping.
        self._copying = threading.Thread(target=self._copy, args=[path], daemon=True)
        self._copying.start()

    def forget_if_unplugged(self) -> None:
        if self.news and not self._copying.is_alive() and not on_sticks(self._usb, STICK_KEY):
            self.news = ""

    def _copy(self, path: Path) -> None:
        """With no draft, which would need twice the room. A pull can tell a part from the whole."""
        try:
            write_file(path, b"")  # which puts its name on the stick for good
            with path.open("wb") as file:
                send_parcel(self._folder, Holdings({}, set()), file)
                file.flush()
                os.fsync(file.fileno())
            self.news = f"Copied to the stick as {path.stem}: take it out"
        except (HemlightError, OSError) as error:
            log.error("the copy to %s failed: %s", path, error)
            self.news = f"NOT COPIED to the stick: {error}"

    def _box_name(self) -> str:
        """The host's name alone will not do, since many a Pi keeps the one that it came with."""
        if not (path := self._folder.updates / "name").exists():
            write_file(path, f"{socket.gethostname()[:30]}-{secrets.token_hex(2)}".encode())
        return slug(read_file(path, 1).decode(errors="replace"))

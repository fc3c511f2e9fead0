"""A USB barcode scanner, read as Linux key events, so that it needs no screen and no focus."""

import contextlib
import fcntl
import os
import queue
import select
import struct
import threading

KEY_EVENT = struct.Struct("llHHi")
"""Seconds, microseconds, type, code and value: the kernel's `input_event`."""
MAX_CHARACTERS = 200
EV_KEY, ENTER, SHIFT = 1, 28, 42
DROPPED = (0, 3)
"""The type and code by which the kernel says that it has thrown events away."""
MISSED = "?"
"""Given in place of whatever may have been scanned unseen, so that the last style does not hold."""

_EVIOCGRAB = 0x40044590
_ENDS = {ENTER, 15, 96}  # Tab and the keypad's Enter too
_SHIFTS = {SHIFT, 54}
_PAUSE_S = 1.0
_CLOSING_S = 0.1
_US_ROWS = {
    2: ("1234567890-=", "!@#$%^&*()_+"),
    16: ("qwertyuiop[]", "QWERTYUIOP{}"),
    30: ("asdfghjkl;'`", 'ASDFGHJKL:"~'),
    43: ("\\zxcvbnm,./", "|ZXCVBNM<>?"),
    57: (" ", " "),
    71: ("789-456+1230.", "789-456+1230."),
}
KEYS = {
    (first + offset, bool(shifted)): character
    for first, rows in _US_ROWS.items()
    for shifted, row in enumerate(rows)
    for offset, character in enumerate(row)
}


class Scanner:
    """May be unplugged and plugged in again at any time.

    A thread reads it, since the kernel keeps only about ten characters, and the loop is often busy.
    """

    def __init__(self, device: str) -> None:
        self._path = device
        self._barcodes: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._typed, self._typed_at, self._shifted = "", 0.0, False
        self._closing = threading.Event()
        self.connected = False

    def scanned(self) -> list[str]:
        """The barcodes that were completed since the last call."""
        if not self.connected:
            with contextlib.suppress(OSError):
                self._connect()
        return [self._barcodes.get() for _ in range(self._barcodes.qsize())]

    def close(self) -> None:
        self._closing.set()

    def _connect(self) -> None:
        device = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
        # Otherwise each barcode is also typed at the login prompt or into the browser.
        with contextlib.suppress(OSError):
            fcntl.ioctl(device, _EVIOCGRAB, 1)
        self.connected, self._typed, self._shifted = True, "", False
        threading.Thread(target=self._read, args=(device,), daemon=True).start()

    def _read(self, device: int) -> None:
        with contextlib.suppress(OSError, struct.error):  # it was unplugged, or is no keyboard
            while not self._closing.is_set():
                if select.select([device], [], [], _CLOSING_S)[0]:
                    if not (events := os.read(device, 1024 * KEY_EVENT.size)):
                        break
                    for event in KEY_EVENT.iter_unpack(events):
                        self._take(*event)
        os.close(device)
        self._barcodes.put(MISSED)
        self.connected = False

    def _take(self, seconds: int, microseconds: int, kind: int, code: int, value: int) -> None:
        at = seconds + microseconds / 1e6
        if (kind, code) == DROPPED:
            self._barcodes.put(MISSED)
            self._typed, self._typed_at = MISSED, at  # what follows is the tail of a barcode
        elif kind == EV_KEY and code in _SHIFTS:
            self._shifted = bool(value)
        elif kind == EV_KEY and value == 1:
            typed = self._typed if abs(at - self._typed_at) < _PAUSE_S else ""
            self._typed, self._typed_at = "", at
            if code not in _ENDS:
                self._typed = (typed + KEYS.get((code, self._shifted), "?"))[: MAX_CHARACTERS + 1]
            elif typed:
                self._barcodes.put(typed)

"""A USB barcode scanner, read as Linux key events, so that it needs no screen and no focus."""

import contextlib
import fcntl
import os
import struct

KEY_EVENT = struct.Struct("llHHi")
"""Seconds, microseconds, type, code and value: the kernel's `input_event`."""
MAX_CHARACTERS = 200
EV_KEY, ENTER, SHIFT = 1, 28, 42

_EVIOCGRAB = 0x40044590
_ENDS = {ENTER, 15, 96}  # Tab and the keypad's Enter too
_SHIFTS = {SHIFT, 54}
_PAUSE_S = 1.0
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
    """May be unplugged and plugged in again at any time."""

    def __init__(self, device: str) -> None:
        self._path = device
        self._device: int | None = None
        self._typed, self._typed_at, self._shifted = "", 0.0, False

    @property
    def connected(self) -> bool:
        return self._device is not None

    def scanned(self) -> list[str]:
        """The barcodes that were completed since the last call."""
        try:
            events = os.read(self._opened(), 1024 * KEY_EVENT.size)
        except BlockingIOError:
            return []
        except OSError:
            self.close()
            return []
        return [code for event in KEY_EVENT.iter_unpack(events) if (code := self._key(*event))]

    def close(self) -> None:
        if self._device is not None:
            os.close(self._device)
        self._device, self._typed, self._shifted = None, "", False

    def _opened(self) -> int:
        if self._device is None:
            self._device = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
            # Otherwise each barcode is also typed at the login prompt or into the browser.
            with contextlib.suppress(OSError):
                fcntl.ioctl(self._device, _EVIOCGRAB, 1)
        return self._device

    def _key(self, seconds: int, microseconds: int, kind: int, code: int, value: int) -> str:
        if kind == EV_KEY and code in _SHIFTS:
            self._shifted = bool(value)
        elif kind == EV_KEY and value == 1:
            at = seconds + microseconds / 1e6
            typed = self._typed if abs(at - self._typed_at) < _PAUSE_S else ""
            self._typed, self._typed_at = "", at
            if code in _ENDS:
                return typed
            self._typed = (typed + KEYS.get((code, self._shifted), "?"))[: MAX_CHARACTERS + 1]
        return ""

"""Time as the rig knows it, which no change of the date can disturb."""

import time
from pathlib import Path
from typing import Protocol


class Clock(Protocol):
    @property
    def boot(self) -> str:
        """Times can be compared only if they have the same one."""

    def now(self) -> float:
        """Seconds, on the clock that libcamera stamps frames with and all processes share."""

    def sleep(self, seconds: float, /) -> None: ...


class SystemClock:
    @property
    def boot(self) -> str:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()

    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)

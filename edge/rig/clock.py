"""Time as the rig knows it, which no change of the date can disturb."""

import time
from typing import Protocol


class Clock(Protocol):
    def now(self) -> float:
        """Seconds, on the clock that libcamera stamps frames with and all processes share."""

    def sleep(self, seconds: float, /) -> None: ...


class SystemClock:
    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)

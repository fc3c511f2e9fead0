"""Where updates arrive, and the child process that vets each one."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgspec

from hemlight.station.updates.vetting import Case, Passed, Refused

VETTING_LIMIT_S = 120.0
VETTER = (sys.executable, "-P", "-m", "hemlight.station.updates.vetting")


def on_sticks(usb: Path, name: str) -> list[Path]:
    """At the top of a stick, whether that is mounted as /media/sda1 or as /media/pi/LABEL."""
    with contextlib.suppress(OSError):  # it was pulled out meanwhile
        found = (path for depth in range(3) for path in usb.glob("[!.]*/" * depth + name))
        return sorted(path for path in found if str(path).isprintable())
    return []


class Vetting:
    """The loop asks after it now and then, and never waits for it."""

    def __init__(self, case: Case) -> None:
        self._limit = time.monotonic() + VETTING_LIMIT_S
        self._answer = tempfile.TemporaryFile()  # noqa: SIM115  (a pipe would fill)
        self._child = subprocess.Popen(
            [*VETTER, msgspec.json.encode(case)], stdin=subprocess.DEVNULL, stdout=self._answer
        )

    def result(self) -> Passed | Refused | None:
        """None until the child has ended. After that, this may not be called again."""
        status = self._child.poll()
        if status is None and time.monotonic() < self._limit:
            return None
        with contextlib.closing(self):
            if status == 0:
                self._answer.seek(0)
                answer: Passed | Refused
                answer = msgspec.json.decode(self._answer.read(), type=Passed | Refused)
                return answer
        ending = f"took over {VETTING_LIMIT_S:g} s" if status is None else f"crashed ({status})"
        return Refused("failed_samples", f"trying it out {ending}")

    def close(self) -> None:
        self._child.kill()
        with contextlib.suppress(subprocess.TimeoutExpired):  # stuck on a bad stick
            self._child.wait(1)
        self._answer.close()

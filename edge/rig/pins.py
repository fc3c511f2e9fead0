"""The keeper in a process of its own, where no computing delays a pulse and no hang holds green.

The two ends exchange lines of JSON on the child's standard streams. The first line is the wiring.
"""

import contextlib
import os
import select
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence

import msgspec
from gpiozero import Factory

from hemlight.rig.clock import SystemClock
from hemlight.rig.faults import FaultError
from hemlight.rig.keeper import Keeper
from hemlight.rig.orders import Orders, PinStatus
from hemlight.rig.wiring import Wiring

START_S, ANSWER_S = 30.0, 2.0
_PRIORITY = 20


class PinProcess:
    """Starts the keeper on first use, and again after it has failed.

    `module` and its arguments name the program, which chooses the pins and calls `serve`.
    """

    def __init__(self, wiring: Wiring, module: Sequence[str] = ("hemlight.rig.pins",)) -> None:
        self._wiring = Wiring(wiring.lamps, wiring.plc, wiring.trigger, wiring.light)
        self._command = [sys.executable, "-P", "-m", *module]
        self._child: subprocess.Popen[bytes] | None = None

    def exchange(self, orders: Orders) -> PinStatus:
        if self._child is None:
            # In its own session, so that Ctrl-Z freezes the loop alone and green still drops.
            self._child = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
            )
            self._ask(self._wiring, START_S)
        return self._ask(orders, ANSWER_S)

    def close(self) -> None:
        if child := self._child:
            self._child = None
            try:
                child.communicate(timeout=ANSWER_S)
            except subprocess.TimeoutExpired:
                child.kill()
                child.communicate()

    def _ask(self, message: Wiring | Orders, limit_s: float) -> PinStatus:
        assert self._child
        assert self._child.stdin
        assert self._child.stdout
        answer: PinStatus | str = "the process that drives the pins has stopped"
        with contextlib.suppress(BrokenPipeError, msgspec.DecodeError):
            os.write(self._child.stdin.fileno(), _line(message))
            if select.select([self._child.stdout], [], [], limit_s)[0]:
                answer = _ANSWER.decode(self._child.stdout.readline())
            else:
                self._child.kill()  # a frozen keeper may be holding green
        if isinstance(answer, str):
            self.close()
            raise FaultError("pins", answer)
        return answer


_ANSWER: msgspec.json.Decoder[PinStatus | str] = msgspec.json.Decoder(PinStatus | str)


def serve(open_pins: Callable[[Wiring], Factory]) -> None:
    """Keep the pins until the loop's process ends, however it does."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with contextlib.suppress(PermissionError):  # the systemd unit grants it
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(_PRIORITY))
    clock, requests = SystemClock(), sys.stdin.buffer
    wiring = msgspec.json.decode(requests.readline(), type=Wiring)
    try:
        keeper = Keeper(wiring, open_pins(wiring), clock)
    except Exception as error:  # lgpio's errors have no base class in common with gpiozero's
        os.write(1, _line(f"the pins cannot be opened: {error}"))
        return
    with contextlib.closing(keeper), contextlib.suppress(BrokenPipeError):
        os.write(1, _line(PinStatus()))
        while True:
            if select.select([requests], [], [], max(keeper.due - clock.now(), 0))[0]:
                if not (line := requests.readline()):
                    return
                os.write(1, _line(keeper.obey(msgspec.json.decode(line, type=Orders))))
            keeper.tick()


def _line(message: object) -> bytes:
    return msgspec.json.encode(message) + b"\n"


def _real_pins(_: Wiring) -> Factory:
    # Named, since gpiozero would otherwise fall back with only a warning to one that a Pi 5 lacks.
    from gpiozero.pins.lgpio import LGPIOFactory

    return LGPIOFactory()


if __name__ == "__main__":
    # lgpio makes a pipe in the working directory as it is imported.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        serve(_real_pins)

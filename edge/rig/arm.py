"""The light arm: a STEP/DIR stepper that runs between its switches.

The switches and the guard are closed to ground at rest, so a cut wire reads as pressed or open.
A move is a generator of pauses, which lets the keeper serve the lamps between two pulses.
"""

import math
from collections.abc import Generator

from gpiozero import Factory, InputDevice, OutputDevice

from hemlight.rig.clock import Clock
from hemlight.rig.orders import Move
from hemlight.rig.wiring import ArmSettings

SLIP_DEGREES = 2.0
"""How far from its expected place a switch may trip."""
BACK_OFF_DEGREES = 25.0
"""More than the way from a switch to its hard stop."""
HOMING_DEGREES_PER_S = 90.0
_WAKE_S = 0.005
_REVERSAL_S = 0.05

_Motion = Generator[float, None, None]


class _LostError(Exception):
    """The switches contradict the count of steps."""


class Arm:
    def __init__(self, settings: ArmSettings, pins: Factory, clock: Clock) -> None:
        self._settings, self._clock = settings, clock
        self._step = OutputDevice(settings.step, pin_factory=pins)
        self._direction = OutputDevice(settings.direction, pin_factory=pins)
        self._enable = OutputDevice(settings.enable, active_high=False, pin_factory=pins)
        self._guard, self._home, self._far = (
            None if pin is None else InputDevice(pin, pull_up=True, pin_factory=pins)
            for pin in (settings.guard, settings.home, settings.far)
        )
        self._last = settings.positions - 1
        self._stops = [self._in_steps(360 * n / settings.positions) for n in range(self._last + 1)]
        self._steps = 0
        self._pause, self._late = 0.0, False
        self._motion: _Motion | None = None
        self._given_up_at: tuple[bool, bool] | None = None
        self.position: int | None = None
        self.fault: str | None = None
        self.due = math.inf
        self.stepped_at = 0.0

    @property
    def guard_closed(self) -> bool:
        return not _is_open(self._guard)

    @property
    def moving(self) -> bool:
        return self._motion is not None

    def start(self, move: Move) -> None:
        """Begin a move, unless it would be unsafe or the arm does not know where it is."""
        if self.moving or not self.guard_closed or self._given_up_at:
            return
        if move == "home":
            self._motion = self._homing()
        elif self.position not in (None, move) and 0 <= move <= self._last:
            self._motion = self._going(move)
        else:
            return
        self.position, self.due = None, self._clock.now()

    def tick(self) -> None:
        """Send the next pulse if it is due."""
        if not self.guard_closed:
            self._given_up_at = None  # whoever reached in may have freed it
            if self.moving:
                self._halt()
        elif self._motion is None:
            self._watch_at_rest()
        elif self._clock.now() >= self.due:
            self._advance(self._motion)

    def close(self) -> None:
        self._halt()

    def _halt(self) -> None:
        self._enable.off()
        self._motion, self.position, self.due = None, None, math.inf

    def _advance(self, motion: _Motion) -> None:
        self._late = self._clock.now() - self.due > self._pause
        try:
            self._pause = next(motion)
        except StopIteration:
            self._motion, self.due = None, math.inf
        except _LostError as error:
            self._halt()
            self.fault = str(error)
        else:
            self.due = (self._clock.now() if self._late else self.due) + self._pause

    def _watch_at_rest(self) -> None:
        if self._given_up_at not in (None, self._switches):
            self._given_up_at = None
        if self.position is not None and self._switches != self._switches_at(self.position):
            self._halt()

    @property
    def _switches(self) -> tuple[bool, bool]:
        return _is_open(self._home), _is_open(self._far)

    def _switches_at(self, position: int) -> tuple[bool, bool]:
        return position == 0, position == self._last and self._far is not None

    def _homing(self) -> _Motion:
        self._enable.on()
        yield _WAKE_S
        try:
            yield from self._find_ends()
        except _LostError:
            # Each blind try could wind the cable further, so wait until something has changed.
            self._given_up_at = self._switches
            raise
        self.fault = None

    def _find_ends(self) -> _Motion:
        speed = min(self._in_steps(HOMING_DEGREES_PER_S), self._settings.steps_per_s)
        back_off, travel = self._in_steps(BACK_OFF_DEGREES), self._stops[-1]
        if _is_open(self._home):
            yield from self._run(back_off, speed)
            if _is_open(self._home):
                raise _LostError("the home switch stays pressed: it is stuck, or the arm is")
            yield _REVERSAL_S
        yield from self._run(-travel - back_off, speed)
        if not _is_open(self._home):
            raise _LostError("the arm did not reach its home switch: one of them is stuck")
        self._steps = 0
        yield _REVERSAL_S
        # A lap to the other end proves the motor, the belt and the far switch.
        yield from self._going(self._last if self._far else 1)
        if not self._far:
            self.position = None
            yield _REVERSAL_S
            yield from self._going(0)

    def _going(self, position: int) -> _Motion:
        target, slip = self._stops[position], self._in_steps(SLIP_DEGREES)
        expected, heading = self._switches_at(position), 1 if target > self._steps else -1
        yield from self._run(target - self._steps, self._settings.steps_per_s)
        if any(expected):
            yield from self._run(heading * slip, 0)
        if abs(self._steps - target) > slip or self._switches != expected:
            raise _LostError("the arm lost steps, or one of its switches is stuck")
        self._steps, self.position = target, position

    def _run(self, steps: int, top_speed: float) -> _Motion:
        """Step with a ramp at each end, and never past the switch ahead."""
        heading, ahead = (1, self._far) if steps > 0 else (-1, self._home)
        self._direction.value = (heading > 0) != self._settings.reversed
        gain, run_up = 2 * self._settings.steps_per_s2, 0
        for left in range(abs(steps), 0, -1):
            if _is_open(ahead):
                return
            run_up += 1
            yield 1 / max(math.sqrt(gain), min(top_speed, math.sqrt(gain * min(run_up, left))))
            if self._late:  # the rotor has slowed meanwhile, and could not follow full speed
                run_up = 0
            self._step.on()
            self._step.off()
            self._steps += heading
            self.stepped_at = self._clock.now()

    def _in_steps(self, degrees: float) -> int:
        return round(degrees / 360 * self._settings.steps_per_turn)


def _is_open(contact: InputDevice | None) -> bool:
    return contact is not None and not contact.is_active

"""gpiozero's mock pins, wired to the world's lamps, switches and arm."""

import math
import sys
from collections import deque
from pathlib import Path
from typing import Any

from gpiozero.pins.mock import MockFactory, MockPin

from hemlight.rig.clock import Clock, SystemClock
from hemlight.rig.pins import serve
from hemlight.rig.wiring import ArmSettings, Wiring
from hemlight.simulator.rig.world import PIN_COUNT, World

MOTOR_STEPS_PER_S2 = 12_000
"""What the modelled motor can do, whatever the configuration asks of it."""
_WINDOW = 8
_MOST_LAG_STEPS = 2
_OVERTRAVEL_DEGREES = 20


class _Motor:
    """A rotor that slips when it could not have covered its last few pulses in their time.

    A real one that is stopped dead at speed may also overshoot. This one does not.
    """

    def __init__(self, settings: ArmSettings, world: World) -> None:
        self._world = world
        self.far = round(settings.steps_per_turn * (1 - 1 / settings.positions))
        self._overtravel = settings.steps_per_turn * _OVERTRAVEL_DEGREES // 360
        self._pulses = deque([-1e9] * (2 * _WINDOW + 1), maxlen=2 * _WINDOW + 1)

    def pulse(self, heading: int, now: float) -> None:
        world = self._world
        self._pulses.append(now)
        is_free = -self._overtravel <= world.arm_steps + heading <= self.far + self._overtravel
        if is_free and self._keeps_up and not world.arm_stalls:
            world.arm_steps += heading
        else:
            world.lost_steps += 1

    @property
    def _keeps_up(self) -> bool:
        first, middle, last = (self._pulses[index] for index in (0, _WINDOW, -1))
        before_s, since_s = max(middle - first, 1e-6), last - middle
        mean_speed = _WINDOW / before_s
        speed = min(
            mean_speed + MOTOR_STEPS_PER_S2 * before_s / 2,
            math.sqrt(mean_speed**2 + 2 * MOTOR_STEPS_PER_S2 * _WINDOW),
        )
        reach = speed * since_s + MOTOR_STEPS_PER_S2 * since_s**2 / 2
        return reach + _MOST_LAG_STEPS >= _WINDOW


class WiredPins(MockFactory):  # type: ignore[misc]
    def __init__(self, wiring: Wiring, world: World, clock: Clock) -> None:
        super().__init__(pin_class=_WiredPin)
        self._wiring, self._world, self._clock = wiring, world, clock
        arm = wiring.light.arm
        self._motor = arm and _Motor(arm, world)
        for number in range(PIN_COUNT):
            world.levels[number] = False
        self._note_lighting()

    def read(self, number: int) -> bool:
        """Each input is pulled up, so is high while its contact is open."""
        world, arm = self._world, self._wiring.light.arm
        if number == self._wiring.trigger.pedal:
            return not world.pedal_down
        if arm and number == arm.guard:
            return bool(world.guard_open)
        if arm and number == arm.home:
            return bool(world.home_sticks > 0 if world.home_sticks else world.arm_steps <= 0)
        if arm and self._motor and number == arm.far:
            return bool(world.arm_steps >= self._motor.far)
        return bool(world.levels[number])

    def write(self, number: int, level: bool) -> None:
        world, light, now = self._world, self._wiring.light, self._clock.now()
        if world.levels[number] == level:
            return
        world.changed_at[number], world.levels[number] = now, level
        world.rises[number] += level
        if (arm := light.arm) and self._motor and number == arm.step and level:
            if not (world.levels[arm.enable] or world.guard_open):  # the guard cuts its power
                self._motor.pulse(1 if world.levels[arm.direction] != arm.reversed else -1, now)
            self._note_lighting()
        elif number in (light.top, *(light.strips or ()), arm and arm.strip):
            self._note_lighting()

    def _note_lighting(self) -> None:
        world, light, angle = self._world, self._wiring.light, -1.0
        if (arm := light.arm) and world.levels[arm.strip]:
            angle = (arm.home_degrees + 360 * world.arm_steps / arm.steps_per_turn) % 360
        for pin, strip_angle in zip(light.strips or (), light.angles, strict=False):
            angle = strip_angle if world.levels[pin] else angle
        world.light(self._clock.now(), light.top is None or world.levels[light.top], angle)


class _WiredPin(MockPin):  # type: ignore[misc]
    def __init__(self, factory: WiredPins, info: Any) -> None:
        super().__init__(factory, info)
        self._wires, self._bcm = factory, int(info.name.removeprefix("GPIO"))

    def _get_state(self) -> bool:
        return self._wires.read(self._bcm)

    def _set_state(self, value: float) -> None:
        super()._set_state(value)
        self.clear_states()  # a mock keeps every change for ever
        self._wires.write(self._bcm, bool(value))


if __name__ == "__main__":
    serve(lambda wiring: WiredPins(wiring, World.of(Path(sys.argv[1])), SystemClock()))

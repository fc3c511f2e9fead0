"""The pedal, debounced here because each of gpiozero's back ends debounces differently."""

from gpiozero import Factory, InputDevice

DEBOUNCE_S = 0.015
LOCK_OUT_S = 0.5
STUCK_S = 10.0


class Pedal:
    def __init__(self, pin: int, pins: Factory, now: float) -> None:
        self._contact = InputDevice(pin, pull_up=True, pin_factory=pins)
        self._level = self._down = bool(self._contact.is_active)
        self._level_since = now
        self.pressed_at = 0.0
        self.stuck = False

    def tick(self, now: float) -> None:
        if (level := bool(self._contact.is_active)) != self._level:
            self._level, self._level_since = level, now
        elif level != self._down and now - self._level_since >= DEBOUNCE_S:
            self._down = level
            if level and now - self.pressed_at > LOCK_OUT_S:
                self.pressed_at = self._level_since
        self.stuck = self._level and now - self._level_since > STUCK_S

"""The hardware's part of the configuration. docs/configuration.md describes each key."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

Pin = Annotated[int, Meta(ge=2, le=27)]
"""A BCM number."""
Positive = Annotated[float, Meta(gt=0, le=1e7)]
Side = Annotated[int, Meta(ge=240, le=10_000)]

_HIGH_AT_BOOT = {*range(9), 14, 15}


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the configuration, in which an unknown key is a typo."""


class CameraSettings(Section, frozen=True):
    size: tuple[Side, Side] = (4608, 2592)
    bit_depth: Annotated[int, Meta(ge=8, le=16)] = 10
    frames_per_second: Annotated[float, Meta(ge=8, le=120)] = 14
    exposure_us: Annotated[int, Meta(ge=50)] = 10_000
    gain: Annotated[float, Meta(ge=1, le=16)] = 1.0
    colour_gains: tuple[Positive, Positive] = (2.0, 1.8)
    focus_mm: Positive = 1180

    def __post_init__(self) -> None:
        if self.exposure_us > 1e6 / self.frames_per_second:
            raise ValueError("exposure_us is longer than a frame")


class Lamps(Section, frozen=True):
    green: Pin
    red: Pin
    amber: Pin | None = None
    buzzer: Pin | None = None
    heartbeat: Pin | None = None


class Plc(Section, frozen=True):
    passed: Pin | None = None
    failed: Pin | None = None
    recheck: Pin | None = None
    healthy: Pin | None = None


class Trigger(Section, frozen=True):
    pedal: Pin | None = None
    automatic: bool = True
    still_s: Annotated[float, Meta(ge=0.1, le=10)] = 0.4
    scanner: str | None = None

    def __post_init__(self) -> None:
        if self.pedal is None and not self.automatic:
            raise ValueError("with no pedal, automatic must be true")


class ArmSettings(Section, frozen=True):
    strip: Pin
    step: Pin
    direction: Pin
    enable: Pin
    home: Pin
    guard: Pin
    far: Pin | None = None
    reversed: bool = False
    home_degrees: Annotated[float, Meta(ge=0, lt=360)] = 0
    positions: Annotated[int, Meta(ge=3, le=8)] = 4
    steps_per_turn: Annotated[int, Meta(ge=400, le=25_600)] = 800
    steps_per_s: Annotated[float, Meta(ge=50, le=1000)] = 800
    steps_per_s2: Annotated[float, Meta(ge=100, le=100_000)] = 4800


class Light(Section, frozen=True):
    top: Pin | None = None
    strips: tuple[Pin, Pin, Pin, Pin] | None = None
    arm: ArmSettings | None = None
    elevation_degrees: Annotated[float, Meta(ge=2, le=75)] = 20
    graded_mm: tuple[Positive, Positive] = (380, 380)
    settle_s: Annotated[float, Meta(ge=0, le=2)] = 0.03

    def __post_init__(self) -> None:
        if self.arm and self.strips:
            raise ValueError("give either strips or an arm, not both")
        if self.angles and self.top is None:
            raise ValueError("raking light needs top, the pin that switches the top light off")

    @property
    def angles(self) -> tuple[float, ...]:
        """Where the raking light can come from, in degrees anticlockwise from the right."""
        if self.arm:
            count = self.arm.positions
            return tuple((self.arm.home_degrees + 360 * n / count) % 360 for n in range(count))
        return (0.0, 90.0, 180.0, 270.0) if self.strips else ()


class Wiring(Section, frozen=True):
    """Every pin."""

    lamps: Lamps
    plc: Plc = Plc()
    trigger: Trigger = Trigger()
    light: Light = Light()

    def __post_init__(self) -> None:
        users: dict[int, str] = {}
        for key, pin in (*self.outputs.items(), *self._others()):
            if users.setdefault(pin, key) != key:
                raise ValueError(f"{users[pin]} and {key} are both on pin {pin}")
        for key, pin in self.outputs.items():
            if pin in _HIGH_AT_BOOT:
                raise ValueError(
                    f"{key} is on pin {pin}, which is high while the Pi starts: "
                    "use 9 to 13 or 16 to 27"
                )

    @property
    def outputs(self) -> dict[str, int]:
        """The pins whose safe state is low, by their keys."""
        pins = {f"lamps.{key}": getattr(self.lamps, key) for key in Lamps.__struct_fields__}
        pins |= {f"plc.{key}": getattr(self.plc, key) for key in Plc.__struct_fields__}
        pins |= {f"light.strips[{n}]": pin for n, pin in enumerate(self.light.strips or ())}
        pins["light.top"] = self.light.top
        for key in ("strip", "step", "direction"):
            pins[f"light.arm.{key}"] = self.light.arm and getattr(self.light.arm, key)
        return {key: pin for key, pin in pins.items() if pin is not None}

    def _others(self) -> Iterator[tuple[str, int]]:
        if self.trigger.pedal is not None:
            yield "trigger.pedal", self.trigger.pedal
        for key in ("enable", "home", "guard", "far"):
            if self.light.arm and (pin := getattr(self.light.arm, key)) is not None:
                yield f"light.arm.{key}", pin

"""What the loop and the keeper of the pins say to each other."""

from typing import Literal, Protocol

from msgspec import Struct

from hemlight.rig.signals import Signal

Lighting = Literal["top", "dark"] | int
"""A number is the raking light, as an index of `Light.angles`."""
Move = Literal["home"] | int


class Orders(Struct, frozen=True):
    signal: Signal = "off"
    seen_at: float = 0.0
    """When the garment that a pass is for was last seen lying there."""
    lighting: Lighting = "top"
    move: Move | None = None


class PinStatus(Struct, frozen=True):
    pedal_at: float = 0.0
    """When the pedal was last pressed."""
    pedal_stuck: bool = False
    guard_closed: bool = True
    moving: bool = False
    position: int | None = 0
    """Where the arm rests, or None while it moves or is lost."""
    arm_fault: str | None = None
    stepped_at: float = 0.0
    switched_at: float = 0.0
    """When the lighting last changed."""


class Pins(Protocol):
    def exchange(self, orders: Orders) -> PinStatus:
        """Carry out orders. A keeper that does not answer raises `FaultError`."""

    def close(self) -> None: ...

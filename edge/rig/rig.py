"""The camera and the pins together, so that every frame shows the light that was asked for."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np

from hemlight.arrays import Image
from hemlight.errors import HemlightError
from hemlight.rig.camera import Camera, Frame
from hemlight.rig.clock import Clock
from hemlight.rig.faults import FaultError
from hemlight.rig.orders import Lighting, Move, Orders, Pins, PinStatus
from hemlight.rig.signals import Signal
from hemlight.rig.wiring import Light

MOVE_LIMIT_S = 30.0
_OLDEST_FRAME_S = 0.25
_POLL_S = 0.01
_LEAST_LIGHT = 3
"""Grey levels that a working strip adds to the darkest cloth that could be graded."""

Window = tuple[slice, slice]


class GuardError(HemlightError):
    """The guard was opened, so the arm stopped."""


class Rig:
    def __init__(self, light: Light, camera: Camera, pins: Pins, clock: Clock) -> None:
        self.light, self.camera, self.clock, self._pins = light, camera, clock, pins
        self._orders = Orders("busy")
        self.status = PinStatus(position=None)

    def show(self, signal: Signal, seen_at: float = 0.0) -> None:
        """Set the lamps. This is also the sign of life without which they show a fault."""
        self._order(signal=signal, seen_at=seen_at)

    @contextlib.contextmanager
    def frame(self, lighting: Lighting = "top") -> Iterator[Frame]:
        """Borrow a recent frame that was exposed wholly after the light had settled."""
        self._order(lighting=lighting)
        # The arm is out of view, so it matters only while its strip is the light.
        stepped_at = 0.0 if isinstance(lighting, str) else self.status.stepped_at
        settled_at = max(self.status.switched_at, stepped_at) + self.light.settle_s
        with self.camera.frame(max(settled_at, self.clock.now() - _OLDEST_FRAME_S)) as frame:
            yield frame

    @property
    def arm_ready(self) -> bool:
        """Whether a sweep could start now."""
        ends = (0, len(self.light.angles) - 1) if self._ends_on_a_switch else (0,)
        return self.status.guard_closed and self.status.position in ends

    def tend_arm(self) -> None:
        """Start homing an arm that is lost or was left half way, and report one that cannot."""
        if not (self.arm_ready or self.status.moving):
            self._order(move="home")
        if self.status.arm_fault:
            raise FaultError("arm", self.status.arm_fault)

    def await_arm(self) -> None:
        self._order()
        self.tend_arm()
        self._arrive()

    @contextlib.contextmanager
    def raking(self) -> Iterator[None]:
        """Switch to a sweep's first light, so that it settles and is exposed during other work."""
        self._order(lighting=self._positions[0])
        try:
            yield
        finally:
            self._order(lighting="top")

    def sweep(self, window: Window, take: Callable[[float | None, Image], None]) -> None:
        """Hand `take` a window's picture for each angle of the light, and for None with it off.

        `take` runs while the arm moves on. The sweep ends on a switch, which proves the angles.
        """
        positions, dark = self._positions, None
        with self.raking():
            for position, following in zip(positions, [*positions[1:], None], strict=True):
                lighting: Lighting
                if following is None:
                    lighting, move = "top", None if self._ends_on_a_switch else 0
                else:
                    lighting, move = "dark" if dark is None else following, following
                lit = self._picture(position, window, lighting=lighting, move=move)
                if dark is None:
                    dark = self._picture("dark", window, lighting=following)
                    take(None, dark)
                if lit[::8, ::8].mean() - dark[::8, ::8].mean() < _LEAST_LIGHT:
                    angle = self.light.angles[position]
                    raise FaultError("strip", f"no light came from {angle:g} degrees")
                take(self.light.angles[position], lit)
                self._arrive()
                # With the guard open, even for an instant, an order to move is ignored.
                if self.light.arm and move not in (None, self.status.position):
                    raise GuardError("the guard was opened")

    def test_lights(self) -> None:
        """Sweep over the middle of the table, whatever lies there."""
        self.await_arm()
        height, width = (side // 2 for side in self.camera.size[::-1])
        self.sweep(np.s_[height - 100 : height + 100, width - 100 : width + 100], lambda *_: None)

    def close(self) -> None:
        self._pins.close()
        self.camera.close()

    @property
    def _positions(self) -> list[int]:
        """In the order of the next sweep, which starts from where the arm is."""
        return sorted(range(len(self.light.angles)), reverse=bool(self.status.position))

    @property
    def _ends_on_a_switch(self) -> bool:
        return self.light.arm is None or self.light.arm.far is not None

    def _picture(self, lit_by: Lighting, window: Window, **next_orders: Any) -> Image:
        with self.frame(lit_by) as frame:
            self._order(**next_orders)  # before the copy, or the next light could miss a frame
            return frame.pixels[window].copy()

    def _arrive(self) -> None:
        limit = self.clock.now() + MOVE_LIMIT_S
        self._order()
        while self.status.moving:
            if self.clock.now() > limit:
                raise FaultError("arm", f"the arm is still moving after {MOVE_LIMIT_S:g} s")
            self.clock.sleep(_POLL_S)
            self._order()
        if self.status.arm_fault:
            raise FaultError("arm", self.status.arm_fault)
        if self.status.position is None or not self.status.guard_closed:
            raise GuardError("the guard is open, or the arm was pushed")

    def _order(self, move: Move | None = None, **changes: Any) -> None:
        self._orders = msgspec.structs.replace(self._orders, move=move, **changes)
        self.status = self._pins.exchange(self._orders)

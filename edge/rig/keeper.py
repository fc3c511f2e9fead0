"""The one owner of the pins. It trusts the loop only for as long as it keeps hearing from it."""

from gpiozero import Factory, OutputDevice

from hemlight.rig.arm import Arm
from hemlight.rig.clock import Clock
from hemlight.rig.orders import Lighting, Orders, PinStatus
from hemlight.rig.pedal import Pedal
from hemlight.rig.signals import Signal, outputs_on
from hemlight.rig.wiring import Wiring

PASS_LEASE_S = 0.45
"""Green lasts this long after the last frame that showed the garment."""
SILENCE_S, BUSY_SILENCE_S = 3.0, 30.0
"""A loop that says nothing for this long has hung."""
TICK_S = 0.01
HEARTBEAT_S = 0.05


class Keeper:
    def __init__(self, wiring: Wiring, pins: Factory, clock: Clock) -> None:
        self._wiring, self._clock = wiring, clock
        self._outputs = {
            key: OutputDevice(pin, pin_factory=pins)
            for key, pin in wiring.outputs.items()
            if key not in ("light.arm.step", "light.arm.direction")
        }
        now, pedal, arm = clock.now(), wiring.trigger.pedal, wiring.light.arm
        self._pedal = None if pedal is None else Pedal(pedal, pins, now)
        self._arm = None if arm is None else Arm(arm, pins, clock)
        self._on: set[str] = set()
        self._orders = Orders("busy", lighting="dark")
        self._signal: Signal = "off"
        self._heard_at = self._signal_at = self._switched_at = self._due = now

    def obey(self, orders: Orders) -> PinStatus:
        now, arm, pedal = self._clock.now(), self._arm, self._pedal
        switches = orders.lighting != self._orders.lighting
        self._orders, self._heard_at = orders, now
        if arm and orders.move is not None:
            arm.start(orders.move)
        self._drive(now)
        if switches:
            self._switched_at = self._clock.now()
        return PinStatus(
            pedal_at=pedal.pressed_at if pedal else 0.0,
            pedal_stuck=bool(pedal and pedal.stuck),
            guard_closed=arm.guard_closed if arm else True,
            moving=bool(arm and arm.moving),
            position=arm.position if arm else 0,
            arm_fault=arm.fault if arm else None,
            stepped_at=arm.stepped_at if arm else 0.0,
            switched_at=self._switched_at,
        )

    @property
    def due(self) -> float:
        """When `tick` should next be called."""
        return min(self._due, self._arm.due) if self._arm else self._due

    def tick(self) -> None:
        if self._arm:
            self._arm.tick()
        if (now := self._clock.now()) >= self._due:
            self._due = now + TICK_S
            if self._pedal:
                self._pedal.tick(now)
            self._drive(now)

    def close(self) -> None:
        """Put every output in its safe state."""
        for output in self._outputs.values():
            output.off()
        self._on = set()
        if self._arm:
            self._arm.close()

    def _drive(self, now: float) -> None:
        signal, lighting = self._orders.signal, self._orders.lighting
        hung = now - self._heard_at > (BUSY_SILENCE_S if signal == "busy" else SILENCE_S)
        if hung:
            signal = "fault"
        elif signal == "pass" and now - self._orders.seen_at > PASS_LEASE_S:
            signal = "off"
        if signal != self._signal:
            self._signal, self._signal_at = signal, now
        on = outputs_on(signal, now - self._signal_at, self._wiring.lamps.amber is not None)
        on.add(self._light_of(lighting))
        if not hung and int(now / HEARTBEAT_S) % 2:
            on.add("lamps.heartbeat")
        self._switch_to(on & self._outputs.keys())

    def _light_of(self, lighting: Lighting) -> str:
        if isinstance(lighting, str):
            return f"light.{lighting}"
        return "light.arm.strip" if self._arm else f"light.strips[{lighting}]"

    def _switch_to(self, on: set[str]) -> None:
        for key in self._on - on:  # first, so that pass and fail are never high together
            self._outputs[key].off()
        for key in on - self._on:
            self._outputs[key].on()
        self._on = on

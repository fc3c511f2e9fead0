"""The keeper inside the loop's own process, on a clock that moves only when someone sleeps."""

import time
import uuid
from collections.abc import Callable

from hemlight.rig.keeper import Keeper
from hemlight.rig.orders import Orders, PinStatus
from hemlight.rig.wiring import Wiring
from hemlight.simulator.rig.pins import WiredPins
from hemlight.simulator.rig.world import World


class VirtualTime:
    """Both a `Clock` and `Pins`. Runs are repeatable, and take only their computing."""

    def __init__(self, wiring: Wiring, world: World) -> None:
        self.boot, self._now = str(uuid.uuid4()), 1000.0
        self._alarms: list[tuple[float, Callable[[], None]]] = []
        self._pins = WiredPins(wiring, world, self)
        self._keeper = Keeper(wiring, self._pins, self)
        self.paced = False
        """Whether sleeping also takes real time, for someone who is watching."""

    def now(self) -> float:
        return self._now

    def sleep(self, seconds: float, /) -> None:
        if self.paced:
            time.sleep(seconds)
        end = self._now + seconds
        while self._keeper.due <= end:
            self._now = max(self._now, self._keeper.due)
            while self._alarms and self._alarms[0][0] <= self._now:
                self._alarms.pop(0)[1]()
            self._keeper.tick()
        self._now = end

    def after(self, seconds: float, happening: Callable[[], None]) -> None:
        self._alarms.append((self._now + seconds, happening))
        self._alarms.sort(key=lambda alarm: alarm[0])

    def exchange(self, orders: Orders) -> PinStatus:
        return self._keeper.obey(orders)

    def close(self) -> None:
        self._keeper.close()

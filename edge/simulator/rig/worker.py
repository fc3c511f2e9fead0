"""Someone at the simulated box, who lays things, presses the pedal and looks at the lamps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from hemlight.rig.clock import Clock
from hemlight.rig.signals import SLOT_S
from hemlight.rig.wiring import Lamps
from hemlight.simulator.rig.world import Scene, World

Lamp = Literal["green", "red", "amber", "fault"]
PATIENCE_S = 20.0


@dataclass(frozen=True)
class Worker:
    """`tick` lets a little time pass: it steps a station, or sleeps beside one that runs apart."""

    world: World
    lamps: Lamps
    clock: Clock
    tick: Callable[[], None]

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Whether it came about in time."""
        limit = self.clock.now() + seconds
        while not until():
            if self.clock.now() >= limit:
                return False
            self.tick()
        return True

    def clear(self, seconds: float = 1.3) -> None:
        self.world.lay(Scene(mat=self.world.scene.mat))
        self.wait(seconds)

    def press_pedal(self) -> None:
        self.world.pedal_down = True
        self.wait(0.1)
        self.world.pedal_down = False

    def show(self, scene: Scene) -> Lamp | None:
        """Lay something and wait for its lamp."""
        self.world.lay(scene)
        return self.lamp()

    def lamp(self, patience_s: float = PATIENCE_S) -> Lamp | None:
        """Read from the pins of a rig with three lamps, where a fault alternates red and amber."""
        if not self.wait(patience_s, self._lit):
            return None
        seen = self._lit()
        self.wait(2 * SLOT_S, lambda: seen.update(self._lit()))
        return seen.pop() if len(seen) == 1 else "fault"

    def _lit(self) -> set[Lamp]:
        pins: dict[Lamp, int | None] = {
            "green": self.lamps.green,
            "red": self.lamps.red,
            "amber": self.lamps.amber,
        }
        return {colour for colour, pin in pins.items() if pin and self.world.levels[pin]}

"""When to inspect, how long a lamp stays lit, and whether a garment has been seen before."""

from hemlight.rig.signals import Signal
from hemlight.rig.wiring import Trigger
from hemlight.station.table import Sight

DISTURBED = 0.04
"""A change, as a share of the garment, after which it may be another: its pass goes out."""
REPLACED = 0.5
"""One after which any verdict does."""
GONE_S = 1.0
"""A garment that is to be laid again may be off the table this long, and still be the same one."""
BLIND_S = 2.0
"""Long enough to swap two garments unseen."""
PEDAL_WAIT_S = 3.0


class Cycle:
    def __init__(self, trigger: Trigger) -> None:
        self._trigger = trigger
        self.lamp: Signal = "off"
        self.first: int | None = None
        """The number of the first attempt at the garment in hand."""
        self.armed = False
        """False at first, since what lies there at start-up may already be on record."""
        self._inspected: Sight | None = None
        self._expects_again = self._promised = False
        self._seen_at = self._occupied_at = self._pedal_used_at = 0.0

    def see(self, sight: Sight) -> None:
        was_blind = sight.at - self._seen_at > BLIND_S
        self._seen_at = sight.at
        if sight.empty:
            self.lamp, self.armed, self._inspected = "off", True, None
            is_gone = not self._expects_again or sight.at - self._occupied_at > GONE_S
            if is_gone and not self._promised:
                self.first = None
            return
        self._occupied_at = sight.at
        change = sight.change_since(self._inspected) if self._inspected else 0
        if self._inspected and (was_blind or change > DISTURBED):
            self.armed |= self._expects_again
            if self.lamp == "pass" or change > REPLACED:
                self.lamp = "off"
            if not self._expects_again:  # two garments of a style look alike
                self.first = None

    def pedal_waits(self, sight: Sight, pedal_at: float) -> bool:
        return self._pedal_used_at < pedal_at <= sight.at < pedal_at + PEDAL_WAIT_S

    def fires(self, sight: Sight, pedal_at: float) -> bool:
        if sight.empty or not sight.trusted or not sight.still_s:
            return False
        is_laid = sight.still_s >= self._trigger.still_s and not sight.reached_into
        return self.pedal_waits(sight, pedal_at) or (
            self._trigger.automatic and self.armed and is_laid
        )

    def fired(self, sight: Sight, now: float) -> None:
        """An inspection has ended. Presses of the pedal meanwhile were impatience."""
        self.armed, self._inspected = False, sight
        self._seen_at, self._pedal_used_at = sight.at, now
        self.lamp, self._expects_again, self._promised = "off", False, False

    def recorded(self, first: int, lamp: Signal, expects_again: bool) -> None:
        self.first, self.lamp, self._expects_again = first, lamp, expects_again

    def settled(self, sight: Sight | None, lamp: Signal) -> None:
        """Light a taped garment's lamp, if it still lies as it was inspected."""
        inspected, self._expects_again = self._inspected, False
        is_there = sight and inspected and sight.change_since(inspected) <= DISTURBED
        self.lamp = lamp if is_there else "off"

    def expect(self, first: int) -> None:
        """The worker says that the next garment is this one again."""
        self.first, self.lamp, self._expects_again, self._promised = first, "off", True, True

    def forget(self) -> None:
        """The next garment is another one."""
        self.first, self.lamp, self._expects_again, self._promised = None, "off", False, False

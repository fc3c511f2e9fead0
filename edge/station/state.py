"""What the loop tells the threads that show it."""

from dataclasses import dataclass, field
from typing import Literal

from hemlight.rig.faults import FaultError
from hemlight.rig.keeper import PASS_LEASE_S
from hemlight.rig.signals import Signal
from hemlight.spec.style import Style
from hemlight.station.entries import Inspection

Want = Literal[
    "check_failed", "choose_style", "lay_template", "open_lot", "sign_in", "unknown_barcode"
]
Prompt = Literal[
    Want,
    "busy",
    "close_guard",
    "hands_off",
    "lay_garment",
    "nothing_seen",
    "press_pedal",
    "take_off",
]


@dataclass(frozen=True)
class Choice:
    style: Style
    size: str


@dataclass(frozen=True)
class State:
    signal: Signal = "busy"
    prompt: Prompt = "busy"
    fault: FaultError | None = None
    choice: Choice | None = None
    last: Inspection | None = None
    pictured: int = 0
    lot: str = ""
    operator: str = ""
    counts: dict[str, int] = field(default_factory=dict)
    cause_of_ambers: str | None = None
    repeats: tuple[Inspection, ...] | None = None
    warnings: tuple[str, ...] = ()
    seen_at: float = 0.0

    def is_stale(self, now: float) -> bool:
        """Whether it tells of a pass that the lamp no longer shows."""
        return self.signal == "pass" and now - self.seen_at > PASS_LEASE_S

"""What the lamps, the buzzer and the PLC's outputs do for each signal.

Each signal has a rhythm of its own, so that it reads without colour, and only a pass uses green.
"""

from typing import Literal

Signal = Literal["off", "busy", "pass", "fail", "recheck", "fault"]

SLOT_S = 0.2
"""No lamp flashes three times a second, which can bring on a seizure."""
_STEADY = "########"
_PATTERNS: dict[Signal, dict[str, str]] = {
    "off": {"plc.healthy": _STEADY},
    "busy": {"plc.healthy": _STEADY},
    "pass": {
        "lamps.green": _STEADY,
        "lamps.buzzer": "#.......",
        "plc.passed": _STEADY,
        "plc.healthy": _STEADY,
    },
    "fail": {
        "lamps.red": "######..",
        "lamps.buzzer": "#####...",
        "plc.failed": _STEADY,
        "plc.healthy": _STEADY,
    },
    "recheck": {
        "lamps.amber": "#.#.....",
        "lamps.buzzer": "#.#.....",
        "plc.recheck": _STEADY,
        "plc.healthy": _STEADY,
    },
    "fault": {"lamps.red": "#.#.#.#.", "lamps.amber": ".#.#.#.#", "lamps.buzzer": "#.#.#.#."},
}


def outputs_on(signal: Signal, elapsed_s: float, has_amber: bool) -> set[str]:
    """The keys of the outputs that are on, that long after the signal began."""
    repeat, slot = divmod(int(elapsed_s / SLOT_S), len(_STEADY))
    on = {key for key, pattern in _PATTERNS[signal].items() if pattern[slot] == "#"}
    if repeat:
        on.discard("lamps.buzzer")
    if signal == "recheck" and not has_amber and "lamps.amber" in on:
        on.add("lamps.red")
    return on

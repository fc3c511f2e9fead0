"""What `hemlight train` starts from, when it is given one bundle to read and another to write."""

from pathlib import Path

from hemlight.errors import HemlightError
from hemlight.garment import model as garment
from hemlight.model.bundle import Sections, read_sections
from hemlight.smoothness import model as smoothness


def holder_of(section: str, *bundles: Path | None) -> Path | None:
    """The first of them that has this section. None stands for the starter."""
    return next((one for one in bundles if one and section in read_sections(one)), None)


def joined(model: Path | None, out: Path | None) -> Sections:
    """All that `model` holds, and each type, style or scale that only `out` does."""
    ours, theirs = (read_sections(one) if one else {} for one in (out, model))
    own, given = (one.get(garment.SECTION, {}) for one in (ours, theirs))
    if given and own.keys() - given.keys() and own.get("shared.json") != given.get("shared.json"):
        raise HemlightError(
            f"{out} has types that do not fit the network of {model}: give another --out"
        )
    if smoothness.SECTION in theirs:  # whose members make sense only together
        ours.pop(smoothness.SECTION, None)
    return {name: ours.get(name, {}) | theirs.get(name, {}) for name in ours | theirs}

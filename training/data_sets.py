"""What the commands on a data set share: telling its kind, and the scale that it came with."""

import argparse
from itertools import islice
from pathlib import Path

from hemlight.calibration.camera import read_calibration
from hemlight.calibration.scale import Scale
from hemlight.cli.scale_options import chosen_scale
from hemlight.specimens import LIGHT
from hemlight.station.albums import FLAT_FIELD_FILE, LIGHT_FILE, Lighting
from hemlight.station.documents import read_document
from hemlight.training.garment.dataset import CALIBRATION_FILE, TYPE_FILE

_MOST_LOOKED_AT = 100_000


def holds_specimens(root: Path) -> bool:
    names = (path.stem.strip().lower() for path in islice(root.glob("*/**/*"), _MOST_LOOKED_AT))
    return not (root / TYPE_FILE).exists() and any(map(LIGHT.fullmatch, names))


def data_set_scale(arguments: argparse.Namespace) -> Scale | None:
    """The scale that was given, or else the data set's own calibration."""
    own = arguments.dataset / CALIBRATION_FILE
    return chosen_scale(arguments) or (read_calibration(own) if own.exists() else None)


def with_own_lighting(arguments: argparse.Namespace) -> argparse.Namespace:
    """The options that were given, and for the rest, what a box wrote beside its specimens."""
    own: dict[str, object] = {}
    if (path := arguments.dataset / LIGHT_FILE).exists():
        lighting = read_document(path, Lighting)
        own |= {"mm_per_px": lighting.mm_per_px, "light_elevation": lighting.light_elevation}
    if (path := arguments.dataset / FLAT_FIELD_FILE).exists():
        own["flat_field"] = path
    unset = {name: value for name, value in own.items() if getattr(arguments, name) is None}
    return argparse.Namespace(**vars(arguments) | unset)

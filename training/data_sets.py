"""What the commands on a data set share: finding it, telling its kind, and its own scale."""

import argparse
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from hemlight.calibration.camera import read_calibration
from hemlight.calibration.scale import Scale
from hemlight.cli.scale_options import add_scale_options, check_way_up, chosen_scale
from hemlight.errors import HemlightError
from hemlight.garment.model import TypeModel
from hemlight.specimens import LIGHT
from hemlight.station.albums import FLAT_FIELD_FILE, LIGHT_FILE, Lighting
from hemlight.station.documents import read_document
from hemlight.station.site import Folder
from hemlight.training.garment.dataset import CALIBRATION_FILE, TYPE_FILE, DataSet, read_data_set

_MOST_LOOKED_AT = 100_000


def add_data_set_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "dataset", type=Path, metavar="DATASET", help="a folder of photos, or of specimens"
    )
    add_scale_options(parser)


def data_set_folder(arguments: argparse.Namespace) -> Path:
    folder: Path = arguments.dataset
    if not folder.is_dir():
        raise HemlightError(f"{folder} is not a folder")
    # Its photos would be taken for one data set, though each album has its own type and scale.
    if album := min(Folder(folder).teaching.glob(f"*/{CALIBRATION_FILE}"), default=None):
        raise HemlightError(f"{folder} is a box's folder: name an album, such as {album.parent}")
    return folder


def read_garments(folder: Path, known: Mapping[str, TypeModel], scale: Scale | None) -> DataSet:
    if not (folder / TYPE_FILE).exists():
        raise HemlightError(f"{folder} has no {TYPE_FILE} yet: run `hemlight label` on it first")
    data = read_data_set(folder, {name: own.type for name, own in known.items()})
    check_way_up(scale, data.tapes)
    return data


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

"""`hemlight pull`: fetch boxes' albums, records, styles and models. Run it again to resume."""

import argparse
import contextlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from hemlight.cli.output import Status
from hemlight.errors import HemlightError
from hemlight.garment import model as garment
from hemlight.model.bundle import read_sections
from hemlight.smoothness import model as smoothness
from hemlight.station.albums import LIGHT_FILE
from hemlight.station.site import Folder
from hemlight.training.boxes.fleet import Report, add_fleet_options, chosen_boxes, visit
from hemlight.training.boxes.link import session
from hemlight.training.boxes.mirror import CutOffError, Mirror
from hemlight.training.boxes.stick import parcels_on
from hemlight.training.boxes.workstation import Box, Workstation
from hemlight.training.garment.dataset import TYPE_FILE

_SITE = Path("site.hemlight")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("boxes", nargs="*", metavar="BOX")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("pulled"),
        metavar="DIR",
        help="each box gets a folder in it; default: %(default)s",
    )
    parser.add_argument("--usb", type=Path, metavar="DIR", help="take what boxes put on this stick")
    add_fleet_options(parser)


def run(arguments: argparse.Namespace) -> Status:
    workstation = Workstation()

    def pull(name: str, way: Box | Path) -> Report:
        folder = Folder(arguments.out / name)
        try:
            mirror = Mirror(folder)
            if isinstance(way, Path):
                _unpack_from_stick(way, mirror)
            else:
                request = msgspec.json.encode(mirror.held)
                with session(way, workstation.key_file, "pull", request) as parcel:
                    mirror.unpack(parcel)
        except OSError as error:
            raise HemlightError(f"cannot pull into {folder.root}: {error}") from error
        albums = {folder.teaching / album: count for album, count in mirror.new_pages.items()}
        fields = {
            "outcome": "pulled",
            "folder": str(folder.root),
            "bytes": mirror.received,
            "data_sets": {str(album): count for album, count in albums.items()},
        }
        lines = [f"pulled {mirror.received / 1e6:.1f} MB into {folder.root}"]
        return Report(Status.OK, [*lines, *_next_steps(folder, albums)], fields)

    if not arguments.usb:
        boxes = chosen_boxes(workstation, arguments.boxes, arguments.all)
        return visit(boxes, pull, arguments.json)
    if arguments.boxes:
        raise HemlightError("each box on the stick is pulled, so name none")
    return visit(parcels_on(arguments.usb), pull, arguments.json)


def _unpack_from_stick(path: Path, mirror: Mirror) -> None:
    try:
        with path.open("rb") as parcel:
            mirror.unpack(parcel)
    except CutOffError as error:
        raise HemlightError(f"{path} is not whole: copy it again on the box") from error


def _next_steps(folder: Folder, albums: dict[Path, int]) -> Iterator[str]:
    """All train into one bundle, since a push of one for each would undo the last.

    The box's own model is named only until that bundle has one, which it would then replace.
    """
    in_site: set[str] = set()
    with contextlib.suppress(HemlightError):
        in_site.update(read_sections(_SITE))
    for album, count in albums.items():
        is_cloth = (album / LIGHT_FILE).exists()
        section = smoothness.SECTION if is_cloth else garment.SECTION
        model = folder.model_files[section]
        option = f" --model {_quoted(model)}" if model.exists() else ""
        if (album / TYPE_FILE).exists() or (is_cloth and any(album.glob("SA-*"))):
            step = f"train {_quoted(album)}{'' if section in in_site else option} --out {_SITE}"
            in_site.add(section)
        else:
            step = f"label {_quoted(album)}{'' if is_cloth else option}"
        yield f"{count} new: hemlight {step}"


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)

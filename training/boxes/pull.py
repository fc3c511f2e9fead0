"""`hemlight pull`: fetch boxes' albums, records, styles and models. Run it again to resume."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import msgspec

from hemlight.cli.output import Status
from hemlight.errors import HemlightError
from hemlight.station.albums import LIGHT_FILE
from hemlight.station.site import Folder
from hemlight.training.boxes.fleet import Report, add_fleet_options, chosen_boxes, visit
from hemlight.training.boxes.link import session
from hemlight.training.boxes.mirror import Mirror
from hemlight.training.boxes.workstation import Box, Workstation
from hemlight.training.garment.dataset import TYPE_FILE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("boxes", nargs="*", metavar="BOX")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("pulled"),
        metavar="DIR",
        help="each box gets a folder in it; default: %(default)s",
    )
    add_fleet_options(parser)


def run(arguments: argparse.Namespace) -> Status:
    workstation = Workstation()

    def pull(name: str, box: Box) -> Report:
        folder = Folder(arguments.out / name)
        try:
            mirror = Mirror(folder)
            request = msgspec.json.encode(mirror.holdings())
            with session(box, workstation.key_file, "pull", request) as parcel:
                mirror.unpack(parcel)
        except OSError as error:
            raise HemlightError(f"cannot write in {folder.root}: {error.strerror}") from error
        albums = {folder.teaching / album: count for album, count in mirror.new_pages.items()}
        fields = {
            "outcome": "pulled",
            "folder": str(folder.root),
            "bytes": mirror.received,
            "data_sets": {str(album): count for album, count in albums.items()},
        }
        lines = [f"pulled {mirror.received / 1e6:.1f} MB into {folder.root}"]
        return Report(Status.OK, [*lines, *_next_steps(folder, albums)], fields)

    return visit(chosen_boxes(workstation, arguments.boxes, arguments.all), pull, arguments.json)


def _next_steps(folder: Folder, albums: dict[Path, int]) -> Iterator[str]:
    for album, count in albums.items():
        is_cloth = (album / LIGHT_FILE).exists()
        model = folder.smoothness_model if is_cloth else folder.garment_model
        is_taped = (album / TYPE_FILE).exists() or (is_cloth and any(album.glob("SA-*")))
        step = f"hemlight {'train' if is_taped else 'label'} {_quoted(album)}"
        if model.exists() and (is_taped or not is_cloth):
            step += f" --model {_quoted(model)}"
        if is_taped:
            step += f" --out {album.name}.hemlight"
        yield f"{count} new: {step}"


def _quoted(path: Path) -> str:
    return f'"{path}"' if " " in str(path) else str(path)

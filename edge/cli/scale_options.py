"""The options that turn pixels into millimetres."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from hemlight.calibration.camera import Calibration, read_calibration
from hemlight.calibration.scale import Scale, UniformScale
from hemlight.errors import HemlightError
from hemlight.photos import orientation_of

_HALF_TURNS = {1, 3}, {2, 4}, {5, 7}, {6, 8}
"""Of EXIF orientations. A quarter turn changes the frame's size, which is checked anyway."""


def add_scale_options(parser: argparse.ArgumentParser) -> None:
    scale = parser.add_mutually_exclusive_group()
    scale.add_argument("--mm-per-px", type=float, metavar="X", help="the scale, if it is uniform")
    scale.add_argument("--calibration", type=Path, metavar="FILE", help="from `hemlight calibrate`")
    parser.add_argument(
        "--edge-height-mm",
        type=float,
        nargs=2,
        metavar=("HEIGHT", "ERROR"),
        help="how high the garments' edges stand, and how far out that may be; "
        "default: the calibration's",
    )


def chosen_scale(arguments: argparse.Namespace) -> Scale | None:
    if arguments.calibration:
        calibration, height = read_calibration(arguments.calibration), arguments.edge_height_mm
        return calibration.with_edge_height(*height) if height else calibration
    if arguments.edge_height_mm:
        raise HemlightError("--edge-height-mm needs --calibration, which knows the camera's height")
    return None if arguments.mm_per_px is None else UniformScale(arguments.mm_per_px)


def check_way_up(scale: Scale | None, photos: Iterable[Path]) -> None:
    """A camera that looks straight down cannot tell which way is up, and guesses each time."""
    if isinstance(scale, Calibration) and scale.orientation:
        for photo in photos:
            if {scale.orientation, orientation_of(photo)} in _HALF_TURNS:
                raise HemlightError(
                    f"{photo} is the other way up from the calibration, by its EXIF tag: turn "
                    "off the camera's automatic rotation, and take it again"
                )

"""`hemlight calibrate`: the lens and the table, from photos of a board."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from hemlight.calibration.board import RULE_ERROR_MM, Board
from hemlight.calibration.camera import write_calibration
from hemlight.calibration.fit import MAX_VIEWS, Fit, calibrate
from hemlight.calibration.views import find_board
from hemlight.cli.board_options import add_pattern_options, pair_of, pattern_from
from hemlight.cli.output import Status, print_json
from hemlight.cli.scale_options import check_way_up
from hemlight.errors import HemlightError
from hemlight.photos import orientation_of, read_photo

_LENGTHS_MM = {
    "--size-error-mm": (RULE_ERROR_MM, "how well the pattern's width and height are known"),
    "--thickness-mm": (0.0, "the board's thickness"),
    "--edge-height-mm": (2.0, "the height of a garment's edge above the table"),
    "--edge-height-error-mm": (3.0, "how far a garment's edge may be from that height"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", type=Path, nargs="+", metavar="PHOTO", help="the board, tilted")
    parser.add_argument(
        "--table",
        type=Path,
        action="append",
        required=True,
        metavar="PHOTO",
        help="the board lying on the table; best repeated, for the middle and each corner",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON to write")
    add_pattern_options(parser)
    size = parser.add_mutually_exclusive_group(required=True)
    size.add_argument("--square-mm", type=float, metavar="MM", help="the true side of one square")
    size.add_argument(
        "--printed-mm",
        type=pair_of(float),
        metavar="WIDTHxHEIGHT",
        help="the whole pattern as you measured it, which corrects the printer's scale",
    )
    for option, (default, meaning) in _LENGTHS_MM.items():
        described = f"{meaning} (default: {default:g})"
        parser.add_argument(option, type=float, default=default, metavar="MM", help=described)
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")


def run(arguments: argparse.Namespace) -> Status:
    board = _board_from(arguments)
    paths = dict.fromkeys([*arguments.table, *arguments.photos])
    if len(paths) > MAX_VIEWS:
        raise HemlightError(f"{len(paths)} photos are more than the limit of {MAX_VIEWS}")
    if arguments.out.resolve() in {path.resolve() for path in paths}:
        raise HemlightError(f"--out {arguments.out} would overwrite one of the photos")
    views = {path: find_board(read_photo(path), board, str(path)) for path in paths}
    fit = calibrate(board, list(views.values()), [views[path] for path in arguments.table])
    calibration = fit.calibration.with_edge_height(
        arguments.edge_height_mm, arguments.edge_height_error_mm
    )
    calibration = replace(calibration, orientation=orientation_of(arguments.table[0]))
    check_way_up(calibration, paths)
    write_calibration(arguments.out, calibration)
    summary = _summary(fit) | {"relative_error": calibration.relative_error}
    if arguments.json:
        print_json({"calibration": str(arguments.out), **summary, "notes": fit.notes})
        return Status.OK
    print(f"Wrote {arguments.out}")
    print(_REPORT.format(**summary, bound_mm=500 * calibration.relative_error))
    for note in fit.notes:
        print(f"note: {note}", file=sys.stderr)
    return Status.OK


_REPORT = """\
  views               {views}
  reprojection error  {reprojection_px:.2f} px
  focal length        {focal_px:.1f} px
  camera              {camera_height_mm:.0f} mm above the table, tilted {tilt_degrees:.1f} degrees
  error on 500 mm     within {bound_mm:.1f} mm (95%), from the calibration and the edge's height"""


def _board_from(arguments: argparse.Namespace) -> Board:
    (columns, rows), dictionary = pattern_from(arguments)
    size_mm = arguments.printed_mm or (columns * arguments.square_mm, rows * arguments.square_mm)
    return Board(
        (columns, rows), size_mm, dictionary, arguments.thickness_mm, arguments.size_error_mm
    )


def _summary(fit: Fit) -> dict[str, float]:
    return {
        "views": fit.views,
        "reprojection_px": fit.reprojection_px,
        "focal_px": float(fit.calibration.camera_matrix.diagonal()[:2].mean()),
        "camera_height_mm": fit.calibration.camera_height_mm,
        "tilt_degrees": fit.calibration.tilt_degrees,
    }

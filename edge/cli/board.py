"""`hemlight board`: a calibration board to print."""

import argparse
from pathlib import Path

from hemlight.calibration.board import Board
from hemlight.calibration.printout import PAPERS_MM, board_pdf, largest_square_mm, markers_pdf
from hemlight.cli.board_options import add_pattern_options, pattern_from
from hemlight.cli.output import Status
from hemlight.errors import HemlightError
from hemlight.files import write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the PDF to write")
    parser.add_argument(
        "--paper", type=str.lower, choices=PAPERS_MM, default="a4", help="default: %(default)s"
    )
    parser.add_argument(
        "--square-mm", type=int, metavar="MM", help="default: the largest that fits the paper"
    )
    parser.add_argument(
        "--markers", action="store_true", help="make the table's four markers instead"
    )
    add_pattern_options(parser)


def run(arguments: argparse.Namespace) -> Status:
    if arguments.out.suffix.lower() != ".pdf":
        raise HemlightError(f"the board is a PDF, so {arguments.out} should end in .pdf")
    if arguments.markers:
        write_file(arguments.out, markers_pdf(arguments.paper))
        print(f"Wrote {arguments.out}. Print it on matt paper; its exact scale does not matter.")
        return Status.OK
    (columns, rows), dictionary = pattern_from(arguments)
    square_mm = arguments.square_mm
    if square_mm is None:
        square_mm = largest_square_mm((columns, rows), arguments.paper)
    board = Board((columns, rows), (columns * square_mm, rows * square_mm), dictionary)
    pattern = (
        f"--charuco {columns}x{rows} --dictionary {dictionary}"
        if dictionary
        else f"--chessboard {columns - 1}x{rows - 1}"
    )
    options = f"{pattern} --printed-mm {columns * square_mm}x{rows * square_mm}"
    caption = f"Print at 100%. Measure both rules, and put what you read in:  {options}"
    write_file(arguments.out, board_pdf(board, arguments.paper, caption))
    print(f"Wrote {arguments.out}: a {board}, with squares of {square_mm} mm.")
    print("Print it at 100%, stick it to something flat and stiff, and measure both rules.")
    print("Then, with what you read in place of the last two numbers:")
    print(f"  hemlight calibrate PHOTO... --table PHOTO --out FILE {options}")
    return Status.OK

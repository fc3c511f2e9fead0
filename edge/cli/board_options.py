"""The options that name a calibration board's pattern."""

import argparse
import re
from collections.abc import Callable
from typing import TypeVar

from hemlight.calibration.board import DICTIONARY, SQUARES

Number = TypeVar("Number", int, float)


def add_pattern_options(parser: argparse.ArgumentParser) -> None:
    pattern = parser.add_mutually_exclusive_group()
    pattern.add_argument(
        "--chessboard", type=pair_of(int), metavar="9x6", help="a chessboard, by its inner corners"
    )
    pattern.add_argument(
        "--charuco",
        type=pair_of(int),
        default=SQUARES,
        metavar="{}x{}".format(*SQUARES),
        help="a ChArUco board, by its squares (the default)",
    )
    parser.add_argument(
        "--dictionary",
        default=DICTIONARY,
        metavar="NAME",
        help="the ChArUco board's markers (default: %(default)s)",
    )


def pattern_from(arguments: argparse.Namespace) -> tuple[tuple[int, int], str | None]:
    """The board's squares, and its markers' dictionary if it has one."""
    if arguments.chessboard:
        columns, rows = arguments.chessboard
        return (columns + 1, rows + 1), None
    return arguments.charuco, arguments.dictionary.upper().removeprefix("DICT_")


def pair_of(kind: Callable[[str], Number]) -> Callable[[str], tuple[Number, Number]]:
    """An option's type, for two numbers written as `9x6`."""

    def pair(text: str) -> tuple[Number, Number]:
        try:
            first, second = map(kind, re.split("[xX\N{MULTIPLICATION SIGN}]", text))
            if first > 0 and second > 0:
                return first, second
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text} is not two positive numbers joined by an x")

    return pair

"""The options that say where a box keeps its configuration and its data."""

import argparse
from pathlib import Path

from hemlight.station.settings import CONFIGURATION, DATA


def add_data_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", type=Path, default=DATA, metavar="DIR", help="default: %(default)s"
    )


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config", type=Path, default=CONFIGURATION, metavar="FILE", help="default: %(default)s"
    )

"""Options that the commands on a data set share."""

import argparse

from hemlight.calibration.camera import read_calibration
from hemlight.calibration.scale import Scale
from hemlight.cli.measure import chosen_scale
from hemlight.training.garment.dataset import CALIBRATION_FILE


def data_set_scale(arguments: argparse.Namespace) -> Scale | None:
    """The scale that was given, or else the data set's own calibration."""
    own = arguments.dataset / CALIBRATION_FILE
    return chosen_scale(arguments) or (read_calibration(own) if own.exists() else None)

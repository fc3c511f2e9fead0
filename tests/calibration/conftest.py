import numpy as np
import pytest

from hemlight.calibration.camera import Calibration


@pytest.fixture(scope="session")
def camera():
    """Twelve megapixels, 1.2 m above the table, tilted, and with a strong, decentred lens."""
    return Calibration(
        (4608, 2592),
        [[3400, 0, 2330], [0, 3400, 1270], [0, 0, 1]],
        [-0.2, 0.07, 0.0008, -0.0005, 0.01],
        np.radians([3, -4, 2]),
        [0, 0, 1200],
    )


@pytest.fixture(scope="session")
def length_errors():
    """The relative errors of a calibration on spans between places all over the picture."""

    def errors(fitted, truth):
        points = np.mgrid[0.05:0.95:5j, 0.05:0.95:4j].reshape(2, -1).T * truth.image_size
        starts, ends = np.triu_indices(len(points), 1)
        found, true = (
            np.linalg.norm(mm[starts] - mm[ends], axis=1)
            for mm in (fitted.to_mm(points), truth.to_mm(points))
        )
        return found / true - 1

    return errors

import cv2
import numpy as np
import pytest

from hemlight.calibration.printout import markers_page
from hemlight.errors import HemlightError
from hemlight.station.markers import Markers

MM_PER_PX = 0.35


def seen(shift_mm=0.0):
    """The printed page, moved by a true fraction of a pixel."""
    page = np.roll(np.asarray(markers_page("a4").convert("L")), round(20 * shift_mm), axis=1)
    zoom = 1 / 20 / MM_PER_PX
    small = cv2.resize(page, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)


@pytest.mark.parametrize(("shift_mm", "is_bumped"), [(0.3, False), (1.2, True)])
def test_the_printed_markers_show_a_shift_to_a_tenth_of_a_millimetre(shift_mm, is_bumped):
    sighting = Markers(seen(), MM_PER_PX).sight(seen(shift_mm))
    assert sighting.shifts_mm == pytest.approx([shift_mm] * 4, abs=0.1)
    assert (sighting.bumped, sighting.is_sure) == (is_bumped, not is_bumped)


def test_one_may_be_covered_at_work_but_not_at_set_up():
    covered = seen()
    covered[:280, :420] = 90
    assert Markers(seen(), MM_PER_PX).sight(covered).is_sure
    with pytest.raises(HemlightError, match="3 of the 4 markers"):
        Markers(covered, MM_PER_PX)

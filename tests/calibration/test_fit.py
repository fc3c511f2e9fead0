"""The fit, on corners that are projected rather than found, with a tenth of a pixel of noise."""

from dataclasses import replace

import numpy as np
import pytest

from hemlight.calibration.board import Board
from hemlight.calibration.fit import calibrate
from hemlight.calibration.views import View
from hemlight.errors import HemlightError
from hemlight.simulator.board import held_up, lying_on_table

BOARD = Board((10, 7), (250, 175), size_error_mm=0)
ALL_OVER = [(x, y) for x in (0.16, 0.5, 0.84) for y in (0.27, 0.5, 0.73)]
CORNERS = [(0.12, 0.2), (0.88, 0.2), (0.88, 0.8), (0.12, 0.8)]
MIDDLE = (0.5, 0.5)
CLOSE = 0.25 / 500  # a quarter of a millimetre on a chest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def see(rng):
    def view(pose, board=BOARD, noise_px=0.1, name="view"):
        corners = rng.normal(pose.to_px(board.corners_mm), noise_px)
        return View(name, pose.image_size, np.arange(len(corners)), corners)

    return view


@pytest.fixture
def session(camera, rng, see):
    def views(board=BOARD, held=ALL_OVER, lying=(MIDDLE, *CORNERS), tilt_degrees=30):
        return (
            [see(held_up(camera, place, rng, tilt_degrees), board) for place in held],
            [see(lying_on_table(camera, board, place, 10), board) for place in lying],
        )

    return views


def test_lengths_are_right_across_the_table(camera, session, length_errors):
    fit = calibrate(BOARD, *session())
    assert np.abs(length_errors(fit.calibration, camera)).max() < CLOSE
    assert fit.calibration.camera_height_mm == pytest.approx(camera.camera_height_mm, abs=3)
    assert fit.calibration.tilt_degrees == pytest.approx(5, abs=0.1)
    assert (fit.views, fit.notes) == (14, ())


def test_the_table_has_the_pictures_handedness_and_direction(session):
    origin, right, below = calibrate(BOARD, *session()).calibration.to_mm(
        np.array([[2300, 1300], [2400, 1300], [2300, 1400]])
    )
    assert right - origin == pytest.approx([35.3, 0], abs=0.5)
    assert below - origin == pytest.approx([0, 35.3], abs=0.5)


def test_views_only_in_the_middle_give_a_wide_bound_that_holds(camera, session, length_errors):
    fit = calibrate(BOARD, *session(held=[MIDDLE] * 6, lying=[MIDDLE]))
    errors = np.abs(length_errors(fit.calibration, camera))
    assert np.quantile(errors, 0.95) < fit.calibration.own_error
    assert "each corner of the picture" in fit.notes[0]


def test_the_boards_thickness_is_allowed_for(camera, session, length_errors):
    thick = replace(BOARD, thickness_mm=6)
    views = session(thick)
    for board, error in ((thick, 0), (BOARD, -6 / 1200)):
        fitted = calibrate(board, *views).calibration
        assert length_errors(fitted, camera) == pytest.approx(error, abs=CLOSE)


def test_the_printers_error_is_corrected_or_else_widens_the_bound(camera, session, length_errors):
    printed = replace(BOARD, size_mm=(250, 173.6))
    views = session(printed)
    assert length_errors(calibrate(printed, *views).calibration, camera) == pytest.approx(
        0, abs=CLOSE
    )
    unmeasured = calibrate(BOARD, *views)
    assert unmeasured.calibration.own_error == pytest.approx(0.004, abs=2e-4)
    assert "measure its width and its height" in unmeasured.notes[0]


def test_doubt_about_the_boards_size_is_in_the_bound(session):
    fit = calibrate(replace(BOARD, size_error_mm=1), *session())
    assert fit.calibration.own_error == pytest.approx(0.0035, abs=1e-4)


def test_one_misplaced_corner_does_no_harm(camera, session, length_errors):
    held, lying = session()
    lying[1].corners_px[0] += 5
    assert length_errors(calibrate(BOARD, held, lying).calibration, camera) == pytest.approx(
        0, abs=CLOSE
    )


def test_a_view_counts_once_however_often_it_is_given(session):
    held, lying = session(held=ALL_OVER[:2], lying=[MIDDLE])
    with pytest.raises(HemlightError, match=r"too few views.* in 3 different"):
        calibrate(BOARD, held * 3 + lying, lying)


def test_square_on_views_are_refused(session):
    with pytest.raises(HemlightError, match="square-on"):
        calibrate(BOARD, *session(tilt_degrees=0))


def test_views_that_all_lean_one_way_are_refused(camera, see):
    oblique = replace(camera, rotation=np.radians([25, 0, 0]))
    views = [see(lying_on_table(oblique, BOARD, (x, 0.5), 0)) for x in (0.4, 0.45, 0.5, 0.55, 0.6)]
    with pytest.raises(HemlightError, match="too alike"):
        calibrate(BOARD, views, views[:1])


def test_mixed_sizes_are_refused(session):
    held, lying = session()
    held[3] = replace(held[3], name="small.jpg", image_size=(2304, 1296))
    with pytest.raises(HemlightError, match=r"small\.jpg is 2304x1296"):
        calibrate(BOARD, held, lying)


def test_a_view_that_does_not_fit_is_named(camera, session, see, rng):
    held, lying = session()
    shaken = see(held_up(camera, MIDDLE, rng, 30), noise_px=3, name="shaken.jpg")
    with pytest.raises(HemlightError, match=r"error is too high.*shaken\.jpg"):
        calibrate(BOARD, [*held, shaken], lying)


@pytest.mark.parametrize("lift_mm", [8, 100])
def test_a_table_view_off_the_table_is_refused(camera, session, see, lift_mm):
    held, lying = session()
    lifted = lying_on_table(camera, replace(BOARD, thickness_mm=lift_mm), (0.5, 0.3), 0)
    with pytest.raises(HemlightError, match=r"not on one plane, lifted\.jpg"):
        calibrate(BOARD, held, [*lying, see(lifted, name="lifted.jpg")])

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hemlight.calibration.board import Board
from hemlight.calibration.views import find_board
from hemlight.simulator.board import held_up, lying_on_table, photograph

CHESSBOARD = Board((10, 7), (250, 175))
CHARUCO = replace(CHESSBOARD, dictionary="4X4_250")


def misses_px(view, pose, board):
    true = pose.to_px(board.corners_mm)
    # A plain chessboard may be numbered from either end.
    orders = [true] if board.dictionary else [true, true[::-1]]
    return min(np.abs(view.corners_px - order[view.corner_ids]).max() for order in orders)


@pytest.mark.parametrize("board", [CHESSBOARD, CHARUCO], ids=str)
@pytest.mark.parametrize("shrink", [1, 0.6])
def test_a_small_board_is_found_in_twelve_megapixels(camera, board, shrink):
    board = replace(board, size_mm=(250 * shrink, 175 * shrink))
    rng = np.random.default_rng(0)
    for pose in (
        lying_on_table(camera, board, (0.12, 0.8), 100),
        held_up(camera, (0.5, 0.5), rng, 40),
    ):
        view = find_board(photograph(board, pose, rng), board, "view")
        assert len(view.corner_ids) == 54
        assert misses_px(view, pose, board) < 0.15


def test_a_charuco_board_may_run_off_the_picture(camera):
    pose = lying_on_table(camera, CHARUCO, (0.02, 0.5), 20)
    view = find_board(photograph(CHARUCO, pose, np.random.default_rng(0)), CHARUCO, "view")
    assert 15 < len(view.corner_ids) < 45
    assert misses_px(view, pose, CHARUCO) < 0.15


@pytest.mark.parametrize("board", [CHESSBOARD, CHARUCO], ids=str)
@pytest.mark.parametrize("shape", [(1, 1), (40, 3000), (480, 640, 3)])
def test_a_picture_of_nothing_shows_no_board(board, shape):
    assert not find_board(np.full(shape, 128, np.uint8), board, "blank").shows_board


def test_a_charuco_board_with_its_counts_swapped_is_not_found():
    photo = np.pad(CHARUCO.picture(60), 30, constant_values=255)
    assert find_board(photo, CHARUCO, "view").shows_board
    assert not find_board(photo, Board((7, 10), (175, 250), "4X4_250"), "view").shows_board


def test_the_pattern_is_opencvs():
    theirs = cv2.aruco.CharucoBoard((10, 7), 25, 15, CHARUCO.markers).generateImage((1200, 840))
    assert np.mean(CHARUCO.picture(120) != theirs) < 0.02

import json
import re

import cv2
import numpy as np
import PIL.Image
import pytest

from hemlight.calibration.board import Board
from hemlight.calibration.camera import Calibration, read_calibration
from hemlight.calibration.printout import board_page
from hemlight.calibration.views import find_board
from hemlight.cli import main
from hemlight.simulator.board import held_up, lying_on_table, photograph

CHESSBOARD = ("--chessboard", "9x6", "--square-mm", "25")


@pytest.fixture
def calibrate(tmp_path, capsys):
    def run(photos, table, *options):
        words = ["calibrate", *photos, "--table", table, "--out", tmp_path / "out.json", *options]
        status = main([*map(str, words), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("first_photo", [0, 1], ids=["table among the photos", "table apart"])
def test_the_real_chessboard_views(shared_data, calibrate, first_photo):
    photos = sorted((shared_data / "calibration" / "chessboard").glob("*.jpg"))
    status, summary = calibrate(photos[first_photo:], photos[0], *CHESSBOARD)
    assert (status, summary["views"]) == (0, 13)
    assert summary["focal_px"] == pytest.approx(535.92, rel=0.01)
    assert summary["reprojection_px"] < 0.3


def test_the_real_charuco_views_work_and_are_called_weak(shared_data, calibrate):
    photos = sorted((shared_data / "calibration" / "charuco").glob("*.jpg"))
    board = ("--charuco", "5x7", "--dictionary", "DICT_6X6_250", "--square-mm", "40")
    status, summary = calibrate(photos, photos[0], *board)
    assert (status, summary["views"]) == (0, 4)
    assert summary["reprojection_px"] < 0.3
    assert any("focal length is uncertain" in note for note in summary["notes"])


def test_photos_of_a_bowed_misprinted_thick_board_give_true_lengths(
    calibrate, tmp_path, length_errors
):
    matrix = [[1400, 0, 970], [0, 1400, 530], [0, 0, 1]]
    truth = Calibration((1920, 1080), matrix, [-0.15, 0.05, 0, 0, 0], [0.05, 0.04, 0], [0, 0, 800])
    board = Board((10, 7), (243, 171.5), "4X4_250", thickness_mm=5)
    rng = np.random.default_rng(0)
    poses = [lying_on_table(truth, board, (0.5, 0.5), 10)]
    poses += [held_up(truth, (x, y), rng, 30) for x in (0.15, 0.5, 0.85) for y in (0.25, 0.75)]
    photos = [tmp_path / f"{index}.png" for index in range(len(poses))]
    for path, pose in zip(photos, poses, strict=True):
        cv2.imwrite(str(path), photograph(board, pose, rng, bow_mm=0.8))
    options = ("--printed-mm", "243x171.5", "--thickness-mm", "5", "--edge-height-mm", "10")
    assert calibrate(photos[1:], photos[0], *options)[0] == 0
    fitted = read_calibration(tmp_path / "out.json")
    assert length_errors(fitted, truth.with_edge_height(10, 0)) == pytest.approx(0, abs=1e-3)


def test_photos_that_the_camera_has_turned_the_other_way_up_are_refused(
    calibrate, tmp_path, capsys
):
    def saved(path, picture, orientation):
        (exif := PIL.Image.Exif())[0x0112] = orientation
        PIL.Image.fromarray(picture).save(path, exif=exif, quality=95)
        return path

    matrix = [[900, 0, 640], [0, 900, 360], [0, 0, 1]]
    truth = Calibration((1280, 720), matrix, [0] * 5, [0.05, 0.04, 0], [0, 0, 600])
    board, rng = Board((10, 7), (250, 175), "4X4_250"), np.random.default_rng(0)
    poses = [lying_on_table(truth, board, (0.5, 0.5), 10)]
    poses += [held_up(truth, (x, y), rng, 30) for x in (0.3, 0.7) for y in (0.35, 0.65)]
    views = [photograph(board, pose, rng) for pose in poses]
    table, *tilted = (saved(tmp_path / f"{at}.jpg", view, 1) for at, view in enumerate(views))
    turned = saved(tmp_path / "turned.jpg", views[0], 3)
    assert "the other way up" in calibrate(tilted, turned, "--square-mm", "25")[1]["error"]
    assert calibrate(tilted, table, "--square-mm", "25")[0] == 0

    scale = f"--calibration={tmp_path / 'out.json'}"
    assert main(["measure", str(table), str(turned), scale, "--json"]) == 2
    lines = map(json.loads, capsys.readouterr().out.splitlines())
    assert ["the other way up" in line.get("error", "") for line in lines] == [False, True]
    (tmp_path / "type.toml").write_text('name = "skirt"')
    (tmp_path / "tape.csv").write_text("photo,hem (cm)\nturned,50\n")
    for command, out in (("train", "a.hemlight"), ("evaluate", "a.html")):
        assert main([command, str(tmp_path), scale, f"--out={tmp_path / out}"]) == 2
        assert "turned.jpg is the other way up" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (CHESSBOARD, "no chessboard of 9x6 inner corners was found in the table view"),
        (("--square-mm", "nan"), "size must be above 0"),
        (("--printed-mm", "175x250"), "give the length of 10 squares first"),
        (("--square-mm", "25", "--thickness-mm", "-1"), "thickness"),
        (("--square-mm", "25", "--dictionary", "9X9"), "9X9 is not one of"),
        (("--square-mm", "25", "--chessboard", "2x2"), "4 to 40 squares"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(calibrate, tmp_path, options, cause):
    blank = tmp_path / "blank.png"
    cv2.imwrite(str(blank), np.full((120, 160), 128, np.uint8))
    status, line = calibrate([blank], blank, *options)
    assert status == 2
    assert cause in line["error"]
    assert not (tmp_path / "out.json").exists()


def test_the_pdf_is_the_size_of_its_paper(tmp_path, capsys):
    assert main(["board", "--out", str(tmp_path / "board.pdf"), "--paper", "Letter"]) == 0
    box = re.search(rb"/MediaBox \[([^]]*)]", (tmp_path / "board.pdf").read_bytes())[1]
    assert list(map(float, box.split())) == pytest.approx([0, 0, 11 * 72, 8.5 * 72], abs=0.01)
    assert "--printed-mm 250x175" in capsys.readouterr().out


@pytest.mark.parametrize("dictionary", [None, "4X4_250"])
def test_the_page_has_squares_and_rules_of_the_stated_size(dictionary):
    board = Board((10, 7), (250, 175), dictionary)
    page = np.asarray(board_page(board, "a4", "caption").convert("L"))
    mm_per_px = 297 / page.shape[1]
    corners = find_board(page, board, "page").corners_px
    assert np.ptp(corners, axis=0) * mm_per_px == pytest.approx([200, 125], abs=0.02)
    ink = page == 0
    lowest, leftmost = ink[ink.any(axis=1)][-1], ink[:, ink.any(axis=0)][:, 0]
    lengths = [np.ptp(np.flatnonzero(marks)) * mm_per_px for marks in (lowest, leftmost)]
    assert lengths == pytest.approx([250.15, 175.15], abs=0.01)  # over marks 0.2 mm wide


def test_a_board_too_large_for_its_paper_is_refused(tmp_path, capsys):
    assert main(["board", "--out", str(tmp_path / "board.pdf"), "--square-mm", "30"]) == 2
    assert "can be 5 to 25 mm" in capsys.readouterr().err

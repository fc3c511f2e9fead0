import json
from dataclasses import replace

import cv2
import numpy as np
import pytest

from hemlight.calibration.camera import SensorMode, read_calibration, write_calibration
from hemlight.errors import HemlightError

POINTS_MM = np.mgrid[-700:700:15j, -400:400:9j].reshape(2, -1).T
FULL_SENSOR = SensorMode((4608, 2592), (0, 0, 4608, 2592))


@pytest.mark.parametrize("height_mm", [0, 20])
def test_both_mappings_agree_with_opencv_at_the_edges_height(camera, height_mm):
    raised = np.column_stack([POINTS_MM, np.full(len(POINTS_MM), -height_mm)])
    pixels = cv2.projectPoints(
        raised, camera.rotation, camera.translation, camera.camera_matrix, camera.distortion
    )[0].reshape(-1, 2)
    scale = camera.with_edge_height(height_mm, 0)
    assert scale.to_px(POINTS_MM) == pytest.approx(pixels, abs=1e-6)
    assert scale.to_mm(pixels) == pytest.approx(POINTS_MM, abs=1e-3)


def test_points_of_any_type_and_number_are_mapped_and_left_alone(camera):
    pixels = np.array([[100, 200], [3000, 900]])
    floats = pixels.astype(float)
    assert camera.to_mm(pixels.astype(np.float32)[::-1]) == pytest.approx(
        camera.to_mm(floats)[::-1]
    )
    assert (floats == pixels).all()
    assert camera.to_px(camera.to_mm(np.array([pixels] * 3)))[2] == pytest.approx(pixels, abs=1e-3)
    assert camera.to_mm(pixels[:0]).shape == camera.to_px(pixels[:0]).shape == (0, 2)


def test_a_point_far_outside_the_picture_is_not_folded_into_it(camera):
    barrel = replace(camera, distortion=[-0.15, 0, 0, 0, 0])
    assert barrel.to_px(np.array([[2500.0, 0]]))[0, 0] > camera.image_size[0]


def test_the_bound_is_what_a_wrong_edge_height_would_cause(camera, length_errors):
    assumed = camera.with_edge_height(5, 4)
    errors = length_errors(assumed, camera.with_edge_height(9, 0))
    assert errors == pytest.approx(assumed.relative_error, rel=0.01)
    assert replace(assumed, own_error=0.002).relative_error == pytest.approx(0.0039, abs=1e-4)


@pytest.mark.parametrize("size", [(2304, 1296), (2592, 4608), (4608, 2590)])
def test_another_frame_size_is_refused(camera, size):
    camera.check_frame(4608, 2592)
    with pytest.raises(
        HemlightError, match="4608x2592 pixels, and this one is {}x{}".format(*size)
    ):
        camera.check_frame(*size)


def test_another_crop_is_refused(camera):
    pinned = replace(camera, sensor=FULL_SENSOR)
    pinned.check_sensor(FULL_SENSOR)
    with pytest.raises(HemlightError, match="same mode and crop"):
        pinned.check_sensor(replace(FULL_SENSOR, crop=(768, 432, 3072, 1728)))


@pytest.fixture
def stored(camera, tmp_path):
    path = tmp_path / "table.json"
    write_calibration(
        path, replace(camera, own_error=1e-3, sensor=FULL_SENSOR).with_edge_height(3, 2)
    )
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_back_however_an_editor_saved_it(camera, stored, encoding):
    stored.write_text(stored.read_text(), encoding, newline="\r\n")
    read = read_calibration(stored)
    assert (read.to_px(POINTS_MM) == camera.with_edge_height(3, 2).to_px(POINTS_MM)).all()
    assert (read.edge_height_error_mm, read.own_error, read.sensor) == (2, 1e-3, FULL_SENSOR)


def test_whole_numbers_may_have_gained_a_point(stored):
    stored.write_text(json.dumps(json.loads(stored.read_text(), parse_int=float)))
    assert read_calibration(stored).image_size == (4608, 2592)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2, "novelty": 1}, "has format 2"),
        ({"edge_hieght_mm": 5}, "edge_hieght_mm"),
        ({"edge_height_mm": -1}, "edge_height_mm must be 0 or more"),
        ({"edge_height_mm": 1500}, "must be higher"),
        ({"own_error": float("nan")}, "own_error"),
        ({"rotation": [0, 0]}, "rotation"),
        ({"translation": [0, 0, float("inf")]}, "finite"),
        ({"camera_matrix": [[0, 0, 0]] * 3}, "camera_matrix"),
        ({"distortion": [-2, 0, 0, 0, 0]}, "folds"),
    ],
)
def test_a_bad_file_is_refused_by_cause(stored, change, cause):
    stored.write_text(json.dumps(json.loads(stored.read_text()) | change))
    with pytest.raises(HemlightError, match=f"table.json is not a usable calibration.*{cause}"):
        read_calibration(stored)


def test_a_cut_short_file_is_refused(stored):
    stored.write_bytes(stored.read_bytes()[:100])
    with pytest.raises(HemlightError, match="not a usable calibration"):
        read_calibration(stored)

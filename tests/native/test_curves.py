import numpy as np
import pytest

from hemlight.native.curves import curvature, extrema, resample

ANGLES = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
SQUARE = np.array([[0.0, 0], [100, 0], [100, 100], [0, 100]])


def ellipse(a, b):
    return np.column_stack([a * np.cos(ANGLES), b * np.sin(ANGLES)])


@pytest.mark.parametrize(("a", "b"), [(50, 50), (200, 80), (0.3, 0.9)])
def test_curvature_of_an_ellipse(a, b):
    exact = a * b / np.hypot(a * np.sin(ANGLES), b * np.cos(ANGLES)) ** 3
    assert curvature(ellipse(a, b), 3) == pytest.approx(exact, rel=1e-3)


def test_curvature_changes_sign_with_direction():
    assert curvature(ellipse(50, 50)[::-1].copy(), 3) == pytest.approx(-1 / 50, rel=1e-3)


def test_strongest_extrema_of_a_square_are_its_corners():
    points, _ = resample(SQUARE, 400)
    assert points[extrema(curvature(points, 3), 4)] == pytest.approx(SQUARE)


def test_extrema_are_ranked_by_size_and_returned_in_order():
    assert extrema(np.array([5.0, 0.5, 1, 0, -7, -1]), 2).tolist() == [0, 4]


def test_resampling_is_even_and_says_where_each_point_lies():
    points, places = resample(SQUARE * (3, 1), 8)
    assert np.linalg.norm(np.diff(points, axis=0), axis=1) == pytest.approx(100)
    assert places == pytest.approx([0, 1 / 3, 2 / 3, 1, 2, 7 / 3, 8 / 3, 3])

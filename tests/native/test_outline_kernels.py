import cv2
import numpy as np
import pytest

from hemlight.native.bare import find_bare
from hemlight.native.blemishes import mend_bites, without_strays
from hemlight.native.convolution import convolve
from hemlight.native.corners import place_landmarks
from hemlight.native.curves import curvature, extrema, resample
from hemlight.native.edges import find_edges
from hemlight.native.notches import deepen_notches
from hemlight.native.surroundings import look_around
from hemlight.native.viterbi import decode_chain, decode_loop

SQUARE = np.array([[0.0, 0], [400, 0], [400, 400], [0, 400]])
CORNERS = np.arange(4) * 100


@pytest.fixture
def square():
    return resample(SQUARE, 400)[0]


@pytest.mark.parametrize("dilation", [1, 5, 53])
def test_convolution_wraps_round_the_loop(dilation):
    rng = np.random.default_rng(0)
    loops, weights, bias = (
        rng.standard_normal(s, np.float32) for s in [(2, 16, 5), (3, 5, 64), 64]
    )
    taps = (np.roll(loops, (1 - tap) * dilation, axis=1) @ weights[tap] for tap in range(3))
    assert convolve(loops, weights, bias, dilation) == pytest.approx(sum(taps) + bias, abs=1e-4)


def test_views_do_not_change_when_the_outline_turns():
    outline = resample(np.array([[-0.6, -0.5], [0.7, -0.4], [0.1, 0.05], [0.3, 0.8]]), 64)[0]
    turned = outline @ cv2.getRotationMatrix2D((0, 0), 71, 1)[:, :2]
    views, turned_views = (look_around(one.astype(np.float32))[0] for one in (outline, turned))
    assert turned_views == pytest.approx(views, abs=1e-3)


@pytest.mark.parametrize("channels", [1, 3])
def test_edges_are_found_to_a_tenth_of_a_pixel(channels):
    y, x = np.ogrid[:200, :200]
    disc = 40 + 160 / (1 + np.exp(2.5 * (np.hypot(x - 99.3, y - 101.6) - 60.4)))
    frame = np.repeat(disc.round().astype(np.uint8)[..., None], channels, axis=2)
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    rough = 100 + 58 * np.column_stack([np.cos(angles), np.sin(angles)])
    points, steps = find_edges(frame, np.uint8(disc > 120) * 255, rough, 1, 8, 8)
    assert np.linalg.norm(points - (99.3, 101.6), axis=1) == pytest.approx(60.4, abs=0.1)
    assert steps.min() > 140


def test_a_stray_point_goes_and_corners_stay(square):
    square[50, 1] -= 6
    assert without_strays(square).tolist() == np.delete(square, 50, axis=0).tolist()


def test_a_bite_is_mended_unless_a_landmark_is_in_it(square):
    bitten = square.copy()
    bitten[48:53, 1] += 10
    assert mend_bites(bitten, CORNERS, 50, 2) == pytest.approx(square)
    assert mend_bites(bitten, np.append(CORNERS, 50), 50, 2)[50, 1] == 10


def test_a_rounded_corner_is_found_where_its_edges_meet(square):
    rounded = (np.roll(square, 1, axis=0) + 2 * square + np.roll(square, -1, axis=0)) / 4
    near = CORNERS + 1
    landmarks, errors, cuts = place_landmarks(
        rounded, near, rounded[near], np.full(4, 4.0), 400, 4, 0
    )
    assert landmarks == pytest.approx(SQUARE, abs=0.02)
    assert cuts.tolist() == CORNERS.tolist()
    assert errors.max() < 0.5


def test_a_landmark_on_a_straight_edge_keeps_its_vote_and_gains_doubt(square):
    near = np.array([0, 50, 100, 200, 300])
    landmarks, errors, _ = place_landmarks(
        square, near, square[near] + 0.5, np.full(5, 6.0), 400, 4, 0
    )
    assert landmarks[1] == pytest.approx((200.5, 0), abs=0.3)
    assert errors[1] == pytest.approx(np.hypot(6, 0.025 * 400), abs=0.3)


def test_a_narrow_gap_is_followed_past_where_the_outline_lost_it():
    y, x = np.ogrid[:500, :400]
    gap = np.clip(0.06 * (y - 100) - np.abs(x - 200) + 0.5, 0, 1) * (y > 100)
    frame = (40 + 180 * gap).astype(np.uint8)[..., None]
    corners = [
        [20.0, 20],
        [380, 20],
        [380, 480],
        [223, 480],
        [203, 160],
        [197, 160],
        [177, 480],
        [20, 480],
    ]
    outline = deepen_notches(frame, resample(np.array(corners), 570)[0], 4)
    tip = min(outline[np.abs(outline[:, 0] - 200) < 3].tolist(), key=lambda at: abs(at[1] - 100))
    assert tip == pytest.approx((200, 100), abs=4)


def test_bare_table_takes_in_a_soft_shadow_and_leaves_out_a_print_in_its_colour():
    grey = np.tile(np.linspace(180, 110, 40), (30, 1)).astype(np.uint8)
    cloth = np.pad(np.ones((14, 20), bool), ((8, 8), (10, 10)))
    grey[cloth], grey[12:18, 16:24] = 20, 150
    slopes = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    mat, bare = find_bare(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), slopes)
    assert mat == pytest.approx(145, abs=2)
    assert not bare[cloth].any()
    assert bare[:7].all()


KERNELS = {
    "resample": lambda points: resample(points, 7),
    "curvature": lambda points: curvature(points, 2),
    "extrema": lambda points: extrema(points[:, 0].copy(), 5),
    "look_around": lambda points: look_around(np.clip(points, -1e30, 1e30).astype(np.float32)),
    "without_strays": without_strays,
    "mend_bites": lambda points: mend_bites(points, np.array([-3, 900]), 50, 2),
    "place_landmarks": lambda points: place_landmarks(
        points, np.array([-3, 2, 900]), np.resize(points, (3, 2)), np.resize(points, 3), 100, 1, 1
    ),
    "find_edges": lambda points: find_edges(
        np.ones((9, 18, 3), np.uint8)[::-1, ::2], np.ones((3, 3), np.uint8), points, 1, 5, 5
    ),
    "deepen_notches": lambda points: deepen_notches(np.ones((2, 2, 1), np.uint8), points, 3),
    "decode_chain": lambda points: decode_chain(points, np.zeros((2, 2))),
    "decode_loop": lambda points: decode_loop(points, points),
}


@pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
def test_odd_input_is_answered_or_refused_and_is_left_as_it_was(kernel):
    rng, answered = np.random.default_rng(0), 0
    for count in (0, 1, 2, 5, 9, 16, 29, 300):
        for odd in (0, np.nan, np.inf, -1e300, 1e-300):
            points = np.where(rng.random((count, 2)) < 0.3, odd, rng.normal(0, 50, (count, 2)))
            before = points.tobytes()
            try:
                kernel(points)
            except ValueError:
                assert count < 16
            else:
                answered += 1
            assert points.tobytes() == before
    assert answered >= 15

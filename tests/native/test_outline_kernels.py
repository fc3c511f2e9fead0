import cv2
import numpy as np
import pytest

from hemlight.native.bare import find_bare, table_colours
from hemlight.native.blemishes import bridge_prints, mend_bites, without_strays
from hemlight.native.convolution import convolve
from hemlight.native.corners import place_landmarks
from hemlight.native.curves import resample
from hemlight.native.edges import find_edges
from hemlight.native.notches import deepen_notches
from hemlight.native.surroundings import look_around
from hemlight.native.thumbnails import shrink

SQUARE = np.array([[0.0, 0], [400, 0], [400, 400], [0, 400]])
CORNERS = np.arange(4) * 100


@pytest.fixture
def square():
    return resample(SQUARE, 400)[0]


@pytest.mark.parametrize("rectify", [False, True])
@pytest.mark.parametrize(("dilation", "inputs", "outputs"), [(1, 5, 64), (5, 64, 7), (53, 168, 99)])
def test_convolution_wraps_round_the_loop(dilation, inputs, outputs, rectify):
    rng = np.random.default_rng(0)
    shapes = [(2, 15, inputs), (3, inputs, outputs), outputs]
    loops, weights, bias = (rng.standard_normal(shape, np.float32) for shape in shapes)
    seen = np.maximum(loops, 0) if rectify else loops
    taps = (np.roll(seen, (1 - tap) * dilation, axis=1) @ weights[tap] for tap in range(3))
    found = convolve(loops, weights, bias, dilation, rectify)
    assert found == pytest.approx(sum(taps) + bias, abs=1e-4)


def test_views_do_not_change_when_the_outline_turns():
    outline = resample(np.array([[-0.6, -0.5], [0.7, -0.4], [0.1, 0.05], [0.3, 0.8]]), 64)[0]
    turned = outline @ cv2.getRotationMatrix2D((0, 0), 71, 1)[:, :2]
    views, turned_views = (look_around(one)[0] for one in (outline, turned))
    assert turned_views == pytest.approx(views, abs=1e-3)


@pytest.mark.parametrize("channels", [1, 3])
def test_edges_are_found_to_a_tenth_of_a_pixel(channels):
    y, x = np.ogrid[:200, :200]
    disc = 40 + 160 / (1 + np.exp(2.5 * (np.hypot(x - 99.3, y - 101.6) - 60.4)))
    frame = np.repeat(disc.round().astype(np.uint8)[..., None], channels, axis=2)
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    rough = 100 + 58 * np.column_stack([np.cos(angles), np.sin(angles)])
    points, steps, _ = find_edges(frame, np.uint8(disc > 120) * 255, 1, rough, 1, 8, 8)
    assert np.linalg.norm(points - (99.3, 101.6), axis=1) == pytest.approx(60.4, abs=0.1)
    assert steps.min() > 140


def test_a_stray_point_goes_and_corners_stay(square):
    square[50, 1] -= 6
    steps = np.where(np.arange(400) == 150, 8, 9).astype(np.uint8)
    assert without_strays(square, steps, 9).tolist() == np.delete(square, [50, 150], 0).tolist()


def test_a_bite_is_mended_unless_a_landmark_is_in_it(square):
    bitten = square.copy()
    bitten[48:53, 1] += 10
    assert mend_bites(bitten, CORNERS, 50, 2, 1) == pytest.approx(square)
    assert mend_bites(bitten, np.append(CORNERS, 50), 50, 2, 1)[50, 1] == 10


def test_a_gentle_hollow_is_no_bite(square):
    square[40:51, 1] += 8 * np.sin(np.linspace(0, np.pi, 11))
    assert mend_bites(square, CORNERS, 50, 2, 1) == pytest.approx(square)
    assert mend_bites(square, CORNERS, 50, 2, 0)[45, 1] == pytest.approx(0)


def test_a_deep_neckline_is_no_bite():
    turns = np.linspace(np.pi, 0, 200)
    scoop = np.column_stack([200 + 60 * np.cos(turns), 90 * np.sin(turns)])
    outline = resample(np.vstack([SQUARE[:1], scoop, SQUARE[1:]]), 450)[0]
    necks = np.linalg.norm(outline[:, None] - scoop[[0, -1]], axis=2).argmin(axis=0)
    assert mend_bites(outline, necks, 90, 2, 0) == pytest.approx(outline)


def test_a_rounded_corner_is_found_where_its_edges_meet(square):
    rounded = (np.roll(square, 1, axis=0) + 2 * square + np.roll(square, -1, axis=0)) / 4
    near = CORNERS + 1
    landmarks, errors, cuts = place_landmarks(
        rounded, near, rounded[near], np.full(4, 4.0), 400, 4, 0, 0
    )
    assert landmarks == pytest.approx(SQUARE, abs=0.02)
    assert cuts.tolist() == CORNERS.tolist()
    assert errors.max() < 0.5


def test_walls_that_draw_apart_do_not_fling_a_notchs_tip_out_of_it():
    notch = [[190, 0], [186, 200], [214, 200], [210, 0]]
    outline = resample(np.array([SQUARE[0], *notch, *SQUARE[1:]]), 500)[0]
    votes = np.array([SQUARE[0], [200, 200], *SQUARE[1:]])
    near = np.linalg.norm(outline[:, None] - votes, axis=2).argmin(axis=0)
    landmarks = place_landmarks(outline, near, votes, np.full(5, 20.0), 400, 4, 0, 40)[0]
    assert landmarks[1] == pytest.approx((200, 200), abs=20)


def test_a_landmark_on_a_straight_edge_keeps_its_vote_and_gains_doubt(square):
    near = np.array([0, 50, 100, 200, 300])
    landmarks, errors, _ = place_landmarks(
        square, near, square[near] + 0.5, np.full(5, 6.0), 400, 4, 0, 0
    )
    assert landmarks[1] == pytest.approx((200.5, 0), abs=0.3)
    assert errors[1] == pytest.approx(np.linalg.norm([6, 0.025 * 400, 0.05 * 400]), abs=0.3)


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
    cells = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA)
    mat, bare = find_bare(cells)
    assert mat == pytest.approx(145, abs=2)
    assert not bare[cloth].any()
    assert bare[:7].all()
    field = table_colours(cells, bare)[..., 1]
    assert field == pytest.approx(np.tile(np.linspace(179, 111, 20), (15, 1)), abs=12)


@pytest.mark.parametrize("channels", [1, 3])
def test_a_thumbnail_takes_the_middle_of_each_square_and_repeats_the_border(channels):
    frame = np.random.default_rng(0).integers(0, 256, (50, 90, channels), np.uint8)
    picture, cells = shrink(frame, 4)
    middles = np.broadcast_to(frame[1:48:4, 1:88:4] / 2 + frame[1:48:4, 2:88:4] / 2, (12, 22, 3))
    assert picture.shape == (16, 24, 4)
    assert picture[:12, :22, :3] == pytest.approx(middles, abs=0.5)
    assert (picture[13:] == picture[13]).all()
    assert cells == pytest.approx(picture.reshape(4, 4, 6, 4, 4).mean(axis=(1, 3)), abs=0.5)


def test_the_dents_of_a_pattern_are_bridged_and_a_notch_is_not():
    notched = np.insert(SQUARE, 3, [[300, 400], [200, 250], [100, 400]], axis=0)
    outline = resample(notched, 440)[0]
    dented = outline.copy()
    dented[[20, 21, 22, 40, 41], 1] += 12
    bridged = bridge_prints(dented, 40, 20)
    area = cv2.contourArea(bridged.astype(np.float32))
    assert area == pytest.approx(cv2.contourArea(outline.astype(np.float32)), abs=20)
    assert np.linalg.norm(bridged - (200, 250), axis=1).min() < 4


def test_a_corner_beside_a_curved_edge_is_not_drawn_along_it():
    x = np.linspace(0, 400, 200)
    outline = resample(np.vstack([np.column_stack([x, x * (400 - x) / 900]), SQUARE[2:]]), 400)[0]
    near = np.linalg.norm(outline[:, None] - SQUARE, axis=2).argmin(axis=0)
    landmarks, _, _ = place_landmarks(outline, near, outline[near], np.full(4, 4.0), 400, 4, 0, 0)
    assert landmarks == pytest.approx(SQUARE, abs=0.1)


def test_a_corner_that_a_stripe_has_cut_off_is_put_back():
    outline = resample(np.vstack([[[0, 20], [20, 0]], SQUARE[1:]]), 400)[0]
    near = np.linalg.norm(outline[:, None] - SQUARE, axis=2).argmin(axis=0)
    found = place_landmarks(outline, near, outline[near], np.full(4, 4.0), 400, 4, 0, 20)[0]
    assert found[0] == pytest.approx((0, 0), abs=2)


def test_the_tip_of_a_narrow_notch_is_where_its_walls_meet_beyond_the_blur():
    tip = [[230, 400], [203, 130], [200, 108], [197, 130], [170, 400]]
    outline = resample(np.insert(SQUARE, 3, tip, axis=0), 540)[0]
    corners = np.insert(SQUARE, 3, [tip[0], tip[2], tip[4]], axis=0)
    near = np.linalg.norm(outline[:, None] - corners, axis=2).argmin(axis=0)
    found = place_landmarks(outline, near, outline[near], np.full(7, 4.0), 400, 4, 0, 0)[0]
    assert found[4] == pytest.approx((200, 100), abs=1)

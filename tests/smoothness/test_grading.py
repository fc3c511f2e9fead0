import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

import hemlight
from hemlight.calibration.flat_field import measure_flat_field
from hemlight.errors import HemlightError
from hemlight.simulator.cloth import DYES, KINDS
from hemlight.smoothness import Grading, Optics, Sweep, grade_sweep, load_model
from hemlight.smoothness.grades import nearest_grade
from hemlight.smoothness.optics import directions
from hemlight.smoothness.stereo import relit, stereo_slopes

GREY = np.full((200, 200), 128, np.uint8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("truth", [1.5, 4.5])
def test_each_kind_of_wrinkle_gets_its_grade(lab, kind, truth):
    grading = hemlight.grade(lab.pictures(lab.cloth(truth, kind)), mm_per_px=lab.mm_per_px)
    assert grading.score == pytest.approx(truth, abs=0.45)
    assert grading.low <= truth <= grading.high
    assert grading.grade == nearest_grade(grading.score)


@pytest.mark.parametrize("angles", [(0, 90), (45, 135), (0, 120, 240), (0, 45, 90), (0, 1, 90)])
def test_other_lights_give_the_same_score(lab, angles):
    cloth = lab.cloth(3)
    assert lab.grade(lab.pictures(cloth, angles)).score == pytest.approx(lab.score(cloth), abs=0.25)


@pytest.mark.parametrize("dye", list(DYES)[1:])
def test_a_dye_is_not_a_wrinkle(lab, dye):
    assert lab.score(lab.cloth(3, dye=dye)) == pytest.approx(lab.score(lab.cloth(3)), abs=0.35)
    assert lab.score(lab.cloth(None, dye=dye)) >= 4.75


@pytest.mark.parametrize("pitch_mm", [2, 3.5, 6])
def test_ribs_are_not_wrinkles_and_do_not_hide_them(lab, pitch_mm):
    phase = np.arange(lab.shape[1], dtype=np.float32) * lab.mm_per_px * 2 * np.pi / pitch_mm
    for truth in (3, 5):
        cloth = lab.cloth(truth)
        ribbed = replace(cloth, heights_mm=cloth.heights_mm + 0.025 * pitch_mm * np.sin(phase))
        assert lab.score(ribbed) == pytest.approx(truth, abs=0.5)


def test_real_weaves_are_not_wrinkles(lab, shared_data):
    paths = sorted((shared_data / "cloth" / "weaves").glob("*.png"))[::3]
    weaves = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
    assert min(lab.score(lab.cloth(None, weave=weave)) for weave in weaves) >= 4.75


def test_turning_halving_and_losing_colour_keep_the_score(lab):
    cloth = lab.cloth(2.5, "folds")
    pictures, score = lab.pictures(cloth), lab.score(cloth)
    turned = replace(cloth, heights_mm=np.rot90(cloth.heights_mm).copy())
    halved = {a: cv2.resize(p, None, None, 0.5, 0.5, cv2.INTER_AREA) for a, p in pictures.items()}
    grey = {a: cv2.cvtColor(p, cv2.COLOR_BGR2GRAY) for a, p in pictures.items()}
    assert lab.score(turned) == pytest.approx(score, abs=0.15)
    assert hemlight.grade(halved, 2 * lab.mm_per_px).score == pytest.approx(score, abs=0.15)
    assert lab.grade(grey).score == pytest.approx(score, abs=0.15)


def test_very_fine_pixels_give_the_same_score(lab):
    pictures = lab.pictures(lab.cloth(3), (0, 90))
    noise = np.random.default_rng(0).integers(0, 8, (2, 900, 900, 3), np.uint8)
    fine = {
        a: cv2.resize(pictures[a], (900, 900)) + n for a, n in zip(pictures, noise, strict=True)
    }
    score = hemlight.grade(fine, lab.mm_per_px / 3).score
    assert score == pytest.approx(lab.grade(pictures).score, abs=0.15)


@pytest.mark.parametrize(
    ("studio", "options"),
    [({"elevation": 35}, {"light_elevation": 35}), ({"srgb": False}, {"tone": "linear"})],
)
def test_stated_optics_are_allowed_for(lab, studio, options):
    pictures = lab.pictures(lab.cloth(3), **studio)
    assert lab.grade(pictures, **options).score == pytest.approx(3, abs=0.25)
    assert lab.grade(pictures).score != pytest.approx(3, abs=0.5)


def test_room_light_is_subtracted(lab):
    cloth = lab.cloth(3)
    pictures, dark = lab.pictures(cloth, room_light=0.7), lab.picture(cloth, None, room_light=0.7)
    assert lab.grade(pictures).score > 3.5
    assert lab.grade(pictures, lights_off=dark).score == pytest.approx(3, abs=0.25)


def test_an_anchored_model_allows_for_a_little_room_light(lab, anchored):
    cloth = lab.cloth(3)
    diluted = lab.grade(lab.pictures(cloth, room_light=0.4), model=anchored)
    assert diluted.score == pytest.approx(lab.score(cloth, model=anchored), abs=0.3)


def test_a_flat_field_removes_the_bands_that_a_strip_throws(lab):
    bands = 1 + 0.1 * np.sin(np.arange(lab.shape[0]) / 9)[:, None, None]

    def banded(pictures):
        return pictures | {0: (pictures[0] * bands).astype(np.uint8)}

    board = lab.cloth(None)
    flat_field = measure_flat_field(banded(lab.pictures(board, (0, 90))))
    pictures = banded(lab.pictures(lab.cloth(4.5), (0, 90)))
    assert lab.grade(pictures, flat_field=flat_field).score == pytest.approx(4.5, abs=0.3)
    assert (lab.grade(pictures).score or 0) < 4


def test_stereo_sees_through_colour_shadow_and_a_highlight():
    random = np.random.default_rng(0)
    slopes = random.uniform(-0.35, 0.35, (2, 30, 30)).astype(np.float32)
    colour = random.uniform(0.1, 1, (30, 30)).astype(np.float32)
    angles = tuple(range(0, 360, 45))
    pictures = np.array([colour * relit(slopes, angle, 0.36) for angle in angles])
    pictures[2, :10] = 0
    pictures[5, 10:20] += 5 * colour[10:20]
    errors = np.abs(stereo_slopes(pictures, angles, 0.36)[0] - slopes)
    design = np.column_stack([np.ones(8), -directions(angles) / 0.36])
    unweighted = np.tensordot(np.linalg.pinv(design), pictures, axes=1)
    unweighted_errors = np.abs(unweighted[1:] / unweighted[0] - slopes)
    for rows in (np.s_[:10], np.s_[10:20], np.s_[20:]):
        assert errors[:, rows].mean() < unweighted_errors[:, rows].mean() / 3


def test_the_map_shows_where_the_wrinkles_are(lab):
    cloth = lab.cloth(2, "patches")
    fade = np.clip((np.arange(300, dtype=np.float32) - 140) / 30, 0, 1)
    wrinkles = lab.grade(lab.pictures(replace(cloth, heights_mm=cloth.heights_mm * fade))).wrinkles
    scores, drawn = wrinkles.local_scores(), wrinkles.draw()
    assert scores[:, :60].mean() > 4.3 > 2.8 > scores[:, 120:].mean()
    assert drawn.shape == (*lab.shape, 3)
    assert drawn[:, :100, 0].mean() > drawn[:, 200:, 0].mean() + 80


def test_pictures_may_be_added_one_at_a_time(lab):
    pictures = lab.pictures(lab.cloth(3))
    sweep = Sweep(lab.mm_per_px, Optics())
    for angle in (-90, 0, 180, 450):
        sweep.add(angle, pictures[angle % 360])
    assert grade_sweep(sweep, load_model()).score == pytest.approx(lab.grade(pictures).score, 0.01)


def test_only_an_anchored_model_can_meet_a_limit(lab, anchored):
    pictures = lab.pictures(lab.cloth(5))
    assert lab.grade(pictures).provisional
    assert lab.grade(pictures).meets(2) is None
    assert lab.grade(pictures, model=anchored).meets(4) is True


@pytest.mark.parametrize(("limit", "verdict"), [(3, True), (3.5, None), (4, None), (4.5, False)])
def test_a_limit_is_judged_by_the_whole_interval(limit, verdict):
    assert Grading(grade=3.5, score=3.5, low=3, high=4, provisional=False).meets(limit) is verdict


@pytest.mark.parametrize(("score", "grade"), [(0.2, 1), (3.25, 3), (3.26, 3.5), (7, 5)])
def test_rounding_stays_on_the_scale_and_a_tie_goes_down(score, grade):
    assert nearest_grade(score) == grade


@pytest.mark.parametrize(
    ("pictures", "options", "message"),
    [
        ({}, {}, "no pictures"),
        ({0: GREY, 90: GREY[:150]}, {}, "200x150 pixels, but the first picture is 200x200"),
        ({0: GREY.astype(float)}, {}, "8-bit"),
        ({0: GREY[:0]}, {}, "8-bit"),
        ({0: np.dstack([GREY] * 4)}, {}, "grey or BGR"),
        ({0: GREY, 360: GREY}, {}, "two pictures are lit from 0"),
        ({float("nan"): GREY}, {}, "number of degrees"),
        (dict.fromkeys(range(49), GREY), {}, "at most 48"),
        ({0: GREY}, {"mm_per_px": 0}, "above 0"),
        ({0: GREY}, {"mm_per_px": float("nan")}, "above 0"),
        ({0: GREY}, {"mm_per_px": 5}, "at most 3"),
        ({0: GREY}, {"mm_per_px": 0.01}, "2 by 2 mm"),
        ({0: GREY}, {"light_elevation": 90}, "from 2 to 75"),
        ({0: GREY}, {"tone": "log"}, "tone must be"),
        ({0: GREY}, {"mask": GREY[:100]}, "the mask is 200x100"),
        ({0: GREY}, {"mask": 0 * GREY}, "check the scale and the mask"),
        ({0: GREY}, {"mask": np.pad(0 * GREY[:80, :80], 60, constant_values=1)}, "cloth white"),
        ({0: GREY}, {"model": "absent.zip"}, "cannot read absent.zip"),
    ],
)
def test_unusable_arguments_are_named(pictures, options, message):
    with pytest.raises(HemlightError, match=message):
        hemlight.grade(pictures, **{"mm_per_px": 0.5} | options)


def test_the_box_grades_without_the_training_libraries(lab, tmp_path):
    folder = lab.save(tmp_path, lab.pictures(lab.cloth(3)))
    program = (
        "import sys; sys.modules.update(sklearn=None, scipy=None, onnx=None);"
        "from hemlight.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", program, "grade", folder, "--mm-per-px=0.6"]
    assert "SA-3 " in subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_pictures_may_be_views_of_larger_arrays(lab):
    pictures = lab.pictures(lab.cloth(3))
    views = {a: np.dstack([each, each[..., 0]])[..., :3] for a, each in pictures.items()}
    assert lab.grade(views) == lab.grade(pictures)

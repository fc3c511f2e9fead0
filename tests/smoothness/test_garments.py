"""What is not cloth, or is sewn, does not count. A crease always does."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hemlight.simulator.cloth import on_mat, sewn

WHOLE = np.ones((300, 300), np.uint8)


def with_ridge(cloth, distance_mm, height_mm, width_mm=1.5):
    ridge = height_mm * np.exp(-np.minimum(np.square(distance_mm / width_mm) / 2, 30))
    return replace(cloth, heights_mm=cloth.heights_mm + ridge.astype(np.float32))


@pytest.fixture(scope="module")
def places_mm(lab):
    return (np.indices(lab.shape)[::-1] - 150) * lab.mm_per_px


@pytest.mark.parametrize("dye", ["white", "navy", "print"])
@pytest.mark.parametrize("angles", [(0, 90, 180, 270), (0, 120, 240)])
def test_the_mat_does_not_count_with_a_mask_or_without(lab, dye, angles):
    cloth, mask = lab.cloth(2.5, "patches", dye), np.pad(WHOLE[:170, :170], 65)
    score = lab.grade(lab.pictures(cloth, angles), mask=mask).score
    pictures = lab.pictures(on_mat(cloth, 39), angles)
    assert lab.grade(pictures, mask=mask).score == pytest.approx(score, abs=0.1)
    assert lab.grade(pictures).score == pytest.approx(score, abs=0.2)


def test_plain_cloth_around_a_motif_is_not_a_mat(lab):
    cloth = lab.cloth(2.5, "patches")
    cloth.albedo[70:230, 70:230] *= 0.3
    assert lab.grade(lab.pictures(cloth)).wrinkles.relief.graded.shape == (180, 180)
    assert lab.grade(lab.pictures(cloth, (0,))).wrinkles.relief.graded.shape == (180, 180)


@pytest.mark.parametrize("truth", [3.5, 5])
def test_a_seam_a_pocket_and_buttons_do_not_decide_the_grade(lab, truth):
    cloth = lab.cloth(truth, "rumples")
    score = lab.score(cloth, mask=WHOLE)
    assert lab.score(sewn(cloth), mask=WHOLE) == pytest.approx(score, abs=0.4)
    assert lab.score(sewn(cloth), mask=WHOLE, has_seams=False) < score - 1


def test_a_garments_seam_may_curve(lab, places_mm):
    armhole = np.hypot(*(places_mm + 90)) - 70
    assert lab.score(with_ridge(lab.cloth(5), armhole, 0.9), mask=WHOLE) > 4.5


@pytest.mark.parametrize("mask", [None, WHOLE], ids=["specimen", "garment"])
@pytest.mark.parametrize("length_mm", [30, 50, 70])
def test_a_lone_crease_that_fades_is_not_a_seam(lab, places_mm, mask, length_mm):
    x, y = places_mm
    creased = with_ridge(lab.cloth(5), x, 1.2 * np.exp(-((y / length_mm) ** 2)))
    assert lab.score(creased, mask=mask) == lab.score(creased, mask=mask, has_seams=False) < 4


def test_a_deep_fold_is_not_a_seam(lab, places_mm):
    assert lab.score(with_ridge(lab.cloth(5), places_mm[0], 6, width_mm=6), mask=WHOLE) < 2.5


FOLDS = {
    "down the middle": lambda x, y: x,
    "aslant": lambda x, y: 0.8 * x + 0.6 * y - 20,
    "bowed": lambda x, y: x - y**2 / 400,
    "crossed": lambda x, y: np.minimum(abs(x), abs(y)),
    "from hem to hem": lambda x, y: np.minimum(abs(x) + 99 * (abs(y) > 68), abs(abs(y) - 68)),
}


@pytest.mark.parametrize("mask", [None, WHOLE], ids=["specimen", "garment"])
@pytest.mark.parametrize("fold", FOLDS)
def test_a_packing_fold_that_looks_like_a_seam_cannot_pass(lab, places_mm, anchored, mask, fold):
    pictures = lab.pictures(with_ridge(lab.cloth(5), FOLDS[fold](*places_mm), 1))
    grading = lab.grade(pictures, model=anchored, mask=mask)
    assert grading.low <= lab.grade(pictures, model=anchored, mask=mask, has_seams=False).grade <= 3
    assert not grading.meets(3.5)


def test_a_seam_that_could_be_a_fold_does_not_fail_a_garment(lab, places_mm, anchored):
    pictures = lab.pictures(with_ridge(lab.cloth(5), places_mm[0], 1))
    assert lab.grade(pictures, model=anchored, mask=WHOLE).meets(4) is None


def test_a_hem_a_pocket_and_buttons_let_a_garment_pass(lab, anchored):
    assert lab.grade(lab.pictures(sewn(lab.cloth(5))), model=anchored, mask=WHOLE).meets(4)


def test_a_mask_of_any_shape_serves(lab):
    mask = cv2.circle(0 * WHOLE, (100, 190), 95, 255, cv2.FILLED)
    assert lab.score(lab.cloth(3, "crumple"), mask=mask) == pytest.approx(3, abs=0.4)

"""Pictures that cannot be trusted get a reason and no grade."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hemlight.photos import read_photo
from hemlight.smoothness import grade

FOUR, TWO = (0, 90, 180, 270), (0, 90)
SETUPS = pytest.mark.parametrize(
    ("dye", "angles"), [("white", TWO), ("white", FOUR), ("print", FOUR)], ids=str
)


def reason(grading):
    assert (grading.grade, grading.score, grading.low, grading.high) == (None,) * 4
    assert grading.meets(1) is None
    return " ".join(grading.reasons)


@SETUPS
@pytest.mark.parametrize(
    ("studio", "words"),
    [
        ({"exposure": 3}, "blown out"),
        ({"exposure": 0.001}, "too dark"),
        ({"defocus_mm": 2}, "out of focus"),
        ({"defocus_mm": 4}, "out of focus"),
        ({"room_light": 20, "exposure": 0.02}, "room light"),
    ],
    ids=str,
)
def test_a_fault_of_the_rig(lab, dye, angles, studio, words):
    assert words in reason(lab.grade(lab.pictures(lab.cloth(3, dye=dye), angles, **studio)))


@SETUPS
def test_blurred_files(lab, dye, angles):
    pictures = lab.pictures(lab.cloth(3, dye=dye), angles)
    blurred = {angle: cv2.GaussianBlur(picture, (0, 0), 3) for angle, picture in pictures.items()}
    assert "out of focus" in reason(lab.grade(blurred))
    assert "90 degrees is blurred" in reason(lab.grade(pictures | {90: blurred[90]}))


@SETUPS
def test_cloth_that_moved(lab, dye, angles):
    pictures = lab.pictures(lab.cloth(3, dye=dye), angles)
    moved = pictures | {90: np.roll(pictures[90], 10, axis=1)}
    assert "moved by about 6 mm" in reason(lab.grade(moved))


@SETUPS
@pytest.mark.parametrize("distance_mm", [500, np.inf])
def test_a_light_that_never_moved(lab, dye, angles, distance_mm):
    cloth = lab.cloth(2, dye=dye)
    stuck = {angle: lab.picture(cloth, 0, seed=angle, distance_mm=distance_mm) for angle in angles}
    assert "did not move" in reason(lab.grade(stuck))
    assert "did not move" in reason(lab.grade(dict.fromkeys(angles, stuck[0])))


@pytest.mark.parametrize("dye", ["white", "print"])
def test_a_light_that_stuck_once(lab, dye):
    cloth = lab.cloth(3, dye=dye)
    pictures = lab.pictures(cloth) | {180: lab.picture(cloth, 90)}
    assert "did not move between 90 and 180" in reason(lab.grade(pictures))


@SETUPS
@pytest.mark.parametrize("room_light", [0, 0.4])
def test_a_light_that_did_not_come_on(lab, dye, angles, room_light):
    cloth = lab.cloth(3, dye=dye)
    pictures = lab.pictures(cloth, angles) | {90: lab.picture(cloth, None, room_light=room_light)}
    assert "90 degrees" in reason(lab.grade(pictures))


def test_a_dead_light_is_known_without_fall_off(lab):
    cloth = lab.cloth(2.5, "patches")
    pictures = lab.pictures(cloth, distance_mm=np.inf)
    assert lab.grade(pictures).grade == 2.5
    dead = pictures | {90: lab.picture(cloth, None, room_light=0.5)}
    assert "90 degrees" in reason(lab.grade(dead))


@SETUPS
def test_room_light_alone(lab, dye, angles):
    cloth = lab.cloth(1, dye=dye)
    pictures = {angle: lab.picture(cloth, None, seed=angle, room_light=1) for angle in angles}
    assert "lit alike" in reason(lab.grade(pictures))


def test_moderate_room_light_is_known_from_a_lights_off_picture_or_the_set_up(lab, anchored):
    cloth = lab.cloth(3)
    pictures = lab.pictures(cloth, room_light=2, exposure=0.15)
    dark = lab.picture(cloth, None, room_light=2, exposure=0.15)
    assert "room light" in reason(lab.grade(pictures, lights_off=dark))
    assert "room light" in reason(lab.grade(pictures, model=anchored))


def test_angles_counted_the_wrong_way(lab):
    pictures = {-angle: picture for angle, picture in lab.pictures(lab.cloth(2, "patches")).items()}
    assert "anticlockwise" in reason(lab.grade(pictures))


@pytest.mark.parametrize("angles", [(0,), (0, 180), (0, 10)])
def test_too_few_directions_give_a_map_and_no_grade(lab, angles):
    grading = lab.grade(lab.pictures(lab.cloth(3), angles))
    assert "two directions" in reason(grading)
    assert grading.wrinkles.draw().shape == (*lab.shape, 3)


@pytest.mark.parametrize("dye", ["stripes", "checks", "print"])
@pytest.mark.parametrize("channels", [np.s_[:], 1], ids=["colour", "grey"])
def test_two_lights_cannot_grade_a_print(lab, dye, channels):
    pictures = lab.pictures(lab.cloth(4, dye=dye), TWO)
    pictures = {angle: picture[..., channels] for angle, picture in pictures.items()}
    assert "three or more" in reason(lab.grade(pictures))


def test_two_lights_cannot_grade_very_dark_cloth(lab):
    cloth = lab.cloth(3)
    dark = replace(cloth, albedo=cloth.albedo * 0.03, shine=0)
    assert "three or more" in reason(lab.grade(lab.pictures(dark, TWO)))
    assert lab.score(dark, tone="srgb") == pytest.approx(3, abs=0.4)


def test_one_real_photo_given_for_every_light_gets_no_grade(shared_data):
    paths = sorted((shared_data / "cloth" / "factory").glob("*.jpg"))[::2]
    gradings = [grade(dict.fromkeys(FOUR, read_photo(path)), 0.5) for path in paths]
    assert {grading.grade for grading in gradings} == {None}

from dataclasses import replace

import cv2
import numpy as np
import pytest
import shapely

import hemlight
from hemlight.garment import faults
from hemlight.garment.background import EmptyTable
from hemlight.garment.model import starter_model
from hemlight.garment.reading import read_garment
from hemlight.garment.things import find_outlines
from hemlight.garment.types import starter_types
from hemlight.simulator.garments import mishaps, oddments
from hemlight.simulator.garments.laying import lay_garment
from hemlight.simulator.garments.scene import photograph


def measure(table, picture, name="tshirt", **options):
    return hemlight.measure(picture, name, table.mm_per_px, **options)


def assert_true_to(garment, result, within_mm=5):
    assert result.reasons == []
    assert result.measures.keys() == garment.truth_mm.keys()
    for name, one in result.measures.items():
        truth = garment.truth_mm[name]
        assert one.low_mm - 1 <= truth <= one.high_mm + 1, name
        if not garment.type.measures[name].hidden:
            ends = 2 if name in ("shoulder", "neck") else 1  # which both lie on slight bends
            assert one.value_mm == pytest.approx(truth, abs=ends * within_mm), name


def assert_rechecked(result, reason):
    assert (result.verdict, result.measures) == ("recheck", {})
    assert reason in " ".join(result.reasons)


@pytest.mark.parametrize("name", starter_types())
def test_each_type_is_recognised_and_measured(table, name):
    garment = table.garment(name, degrees=20)
    result = measure(table, table.photo(garment), name=None)
    assert (result.type, result.verdict) == (name, None)
    assert_true_to(garment, result)


@pytest.mark.parametrize("degrees", [0, 90, 137, 180, 300])
def test_landmarks_keep_their_names_at_any_angle(table, degrees):
    garment = table.garment(degrees=degrees)
    found = measure(table, table.photo(garment)).landmarks
    for name, true_mm in zip(garment.type.landmarks, garment.on_outline, strict=True):
        most_px = 0.7 if name.startswith(("hem", "cuff_outer")) else 3
        assert found[name] == pytest.approx(true_mm / table.mm_per_px, abs=most_px), name


def test_without_a_scale_there_are_landmarks_and_no_lengths(table):
    result = hemlight.measure(table.photo())
    assert (len(result.landmarks), result.measures, result.verdict) == (12, {}, None)


def test_a_paired_measure_is_the_mean_of_its_sides(table):
    measures = measure(table, table.photo()).measures
    left, right = (measures["sleeve"].sides[side].value_mm for side in ("left", "right"))
    assert measures["sleeve"].value_mm == pytest.approx((left + right) / 2, abs=0.011)
    assert measures["chest"].sides is None


@pytest.mark.parametrize(
    ("cloth", "mat"),
    [
        ((240, 240, 240), (25, 25, 25)),
        ((12, 12, 12), (255, 255, 255)),
        ((60, 130, 60), (60, 60, 170)),
    ],
    ids=["white on black", "backlit", "as bright as the mat"],
)
def test_any_plain_mat_serves(table, cloth, mat):
    assert_true_to(table.garment(), measure(table, table.photo(cloth=cloth, mat=mat)))


@pytest.mark.parametrize(
    "change",
    [
        lambda photo: cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY),
        lambda photo: photo[:, ::-1],
        lambda photo: np.asfortranarray(photo),
        lambda photo: np.frombuffer(photo.tobytes(), np.uint8).reshape(photo.shape),
        lambda photo: (photo * np.linspace(0.55, 1, 1200)[:, None]).astype(np.uint8),
    ],
    ids=["grey", "mirrored view", "column-major", "read-only", "uneven light"],
)
def test_another_picture_of_it_measures_the_same(table, change):
    assert_true_to(table.garment(), measure(table, change(table.photo())))


def test_things_that_do_not_touch_it_are_ignored(table):
    photo = table.put(table.photo(), shapely.box(20, 60, 300, 900), (30, 30, 30))
    photo = table.put(photo, shapely.Point(1850, 1400).buffer(260), table.cloth)
    assert_true_to(table.garment(), measure(table, photo))


def test_a_mark_on_the_empty_table_may_lie_under_its_edge(table):
    garment = table.garment()
    empty = table.put(table.empty(), shapely.Point(garment.landmarks[0]).buffer(70), (40, 160, 40))
    photo = table.put(empty, garment.cloth)
    result = measure(table, photo, empty_table=empty)
    assert_true_to(garment, result)
    assert measure(table, photo, empty_table=EmptyTable(empty)) == result
    assert measure(table, photo) != result


def test_stripes_in_the_colour_of_the_mat_do_not_cut_the_outline(table):
    y, x = np.ogrid[:950, :1200]
    stripes = np.where(((y + x // 3) % 30 < 8)[..., None], table.mat, table.cloth)
    garment = table.garment()
    result = measure(table, table.photo(cloth=stripes))
    assert_true_to(garment, result, within_mm=30)
    for name in ("chest", "length"):
        assert result.measures[name].value_mm == pytest.approx(garment.truth_mm[name], abs=10)


def test_stripes_that_a_band_holds_together_are_bridged_too(table):
    garment = table.garment("skirt")
    y, x = np.ogrid[:950, :1200]
    below_band = y * table.mm_per_px > garment.cloth.bounds[1] + 70
    stripes = np.where((((x + y // 2) % 24 < 8) & below_band)[..., None], table.mat, table.cloth)
    assert_true_to(garment, measure(table, table.photo(garment, stripes), "skirt"), within_mm=12)


def test_spots_in_the_colour_of_the_mat_do_not_close_the_gap_between_the_legs(table):
    y, x = np.ogrid[:950, :1200]
    spots = np.where(((y % 31 < 11) & (x % 31 < 11))[..., None], table.mat, table.cloth)
    garment = table.garment("pants", degrees=20)
    assert_true_to(garment, measure(table, table.photo(garment, spots), "pants"), within_mm=12)


@pytest.mark.parametrize("tilt", [-0.015, 0.01, 0.03])
def test_a_hem_tucked_nearly_level_is_not_taken_for_a_shorter_skirt(table, tilt):
    garment = table.garment("skirt")
    level = garment.landmarks[0, 1] - 60
    above = shapely.Polygon(
        [(0, 0), (1920, 0), (1920, level + 960 * tilt), (0, level - 960 * tilt)]
    )
    result = measure(table, table.put(table.empty(), garment.cloth & above), "skirt")
    assert result.reasons or result.measures["length"].high_mm > garment.truth_mm["length"]


def test_a_shadow_beside_it_is_not_cloth(table):
    garment = table.garment("pants")
    shadow = table.put(
        table.empty(), shapely.affinity.translate(garment.cloth, 25, 15), (105, 100, 95)
    )
    photo = table.put(cv2.GaussianBlur(shadow, (0, 0), 6), garment.cloth)
    result = measure(table, photo, "pants")
    for name in ("length", "bottom", "waist"):
        assert result.measures[name].value_mm == pytest.approx(garment.truth_mm[name], abs=3)


def test_a_deep_shadow_of_another_hue_is_not_cloth(table):
    garment, white = table.garment("skirt"), (240, 245, 245)
    cast = shapely.affinity.translate(garment.cloth, 0, 45)
    shadow = cv2.GaussianBlur(table.put(table.empty(white), cast, (40, 150, 190)), (0, 0), 8)
    assert_true_to(garment, measure(table, table.put(shadow, garment.cloth, (70, 35, 25)), "skirt"))


@pytest.mark.parametrize(
    ("cloth", "cuff", "mat", "width_mm"),
    [
        ((75, 90, 60), (185, 185, 175), (238, 232, 228), 45),  # the colour of a shadow
        ((110, 175, 165), (0, 0, 0), (55, 50, 52), 25),  # blends with the cloth into the mat's
        ((20, 20, 20), (245, 245, 245), (128, 128, 128), 20),
    ],
)
def test_cuffs_of_another_colour_are_part_of_the_sleeves(table, cloth, cuff, mat, width_mm):
    garment = table.garment(degrees=20)
    paint = table.empty(cloth)
    for first in (2, 8):
        opening = shapely.affinity.scale(
            shapely.LineString(garment.landmarks[first:][:2]), 1.2, 1.2
        )
        paint = table.put(paint, opening.buffer(width_mm, cap_style="flat"), cuff)
    photo = cv2.GaussianBlur(table.put(table.empty(mat), garment.cloth, paint), (0, 0), 1.2)
    assert_true_to(garment, measure(table, photo))


def test_the_crisp_shadow_of_a_hard_light_is_no_trim(table):
    garment = table.garment("skirt")
    cast = shapely.affinity.translate(garment.cloth, 16, 14)
    shadow = cv2.GaussianBlur(table.put(table.empty(), cast, (150, 154, 150)), (0, 0), 1)
    assert_true_to(garment, measure(table, table.put(shadow, garment.cloth), "skirt"))


def assert_covered(garment, result):
    """It may be rechecked or vague, but not sure and wrong."""
    for name, one in result.measures.items():
        assert one.low_mm - 1 <= garment.truth_mm[name] <= one.high_mm + 1, name
    assert result.measures or result.reasons


def with_side_bands(table, garment, cloth, band, mat, width_mm):
    ring = shapely.get_coordinates(garment.cloth.exterior)
    (_, hem), (_, waist) = garment.landmarks[:2]
    paint = table.empty(cloth)
    for side in (ring[:, 0] < 830, ring[:, 0] > 1090):
        edge = ring[side & (ring[:, 1] > waist + 5) & (ring[:, 1] < hem - 5)]
        line = shapely.affinity.scale(shapely.LineString(edge[edge[:, 1].argsort()]), 1.01, 1.03)
        paint = table.put(paint, line.buffer(width_mm, cap_style="flat"), band)
    return cv2.GaussianBlur(table.put(table.empty(mat), garment.cloth, paint), (0, 0), 0.8)


def test_piping_down_the_sides_is_part_of_the_garment(table):
    garment = table.garment("skirt")
    photo = with_side_bands(table, garment, (200, 200, 60), (40, 40, 130), (110, 110, 110), 5)
    hip = measure(table, photo, "skirt").measures["hip"]
    assert hip.value_mm == pytest.approx(garment.truth_mm["hip"], abs=3)


def test_side_stripes_that_may_be_shadows_are_allowed_for(table):
    garment = table.garment("skirt")
    photo = with_side_bands(table, garment, table.cloth, (150, 154, 150), table.mat, 7)
    assert_covered(garment, measure(table, photo, "skirt"))


def test_a_hard_shadow_that_is_nearly_as_dark_as_the_cloth_is_allowed_for(table):
    garment = table.garment("shorts")
    shadow = table.put(
        table.empty(), shapely.affinity.translate(garment.cloth, 13, 0), (90, 92, 90)
    )
    photo = cv2.GaussianBlur(table.put(shadow, garment.cloth, (50, 45, 60)), (0, 0), 0.8)
    assert_covered(garment, measure(table, photo, "shorts"))


def test_a_soft_shadow_of_the_cloths_own_grey_is_allowed_for(table):
    garment, grey = table.garment("skirt"), (115, 118, 115)
    shadow = table.put(table.empty(), shapely.affinity.translate(garment.cloth, 0, 20), grey)
    photo = table.put(cv2.GaussianBlur(shadow, (0, 0), 5), garment.cloth, grey)
    assert_covered(garment, measure(table, photo, "skirt"))


def test_a_blurred_picture_has_wider_intervals(table):
    def width_of_hem(picture):
        hem = measure(table, picture).measures["hem"]
        return hem.high_mm - hem.low_mm

    blurred = cv2.GaussianBlur(table.photo(), (0, 0), 5)
    assert width_of_hem(blurred) > width_of_hem(table.photo()) + 15


def test_a_hem_that_fades_into_the_mat_is_not_a_shorter_garment(table):
    garment = table.garment("skirt")
    top, bottom = np.array(garment.cloth.bounds[1::2]) / table.mm_per_px
    share = np.interp(np.arange(950), [(top + bottom) / 2, bottom], [0, 0.88])[:, None, None]
    paint = np.add(table.cloth, share * np.subtract(table.mat, table.cloth))
    assert_covered(garment, measure(table, table.put(table.empty(), garment.cloth, paint), "skirt"))


def test_legs_that_a_broad_band_in_the_colour_of_the_mat_cuts_off_still_count(table):
    garment = table.garment("pants")
    photo = table.photo(garment)
    photo[640:700] = table.mat
    result = measure(table, photo, "pants")
    assert result.measures["length"].value_mm == pytest.approx(garment.truth_mm["length"], abs=8)


def test_the_mat_may_be_smaller_than_the_view(table):
    mat = shapely.affinity.rotate(table.garment().cloth.envelope.buffer(90).envelope, 2)
    photo = table.put(table.put(table.empty((60, 100, 140)), mat, table.mat), table.garment().cloth)
    assert_true_to(table.garment(), measure(table, photo))


def test_a_long_narrow_gap_is_followed_to_its_end_though_it_bends(table):
    legs = [(790, 200), (1130, 200), (1200, 480), (1200, 1350), (720, 1350), (720, 480)]
    gap = [(968, 500), (956, 850), (942, 1360), (978, 1360), (964, 850), (971, 500)]
    photo = table.put(table.empty(), shapely.Polygon(legs))
    result = measure(table, table.put(photo, shapely.Polygon(gap), table.mat), "pants")
    crotch = np.multiply(result.landmarks["crotch"], table.mm_per_px)
    assert crotch == pytest.approx((970, 500), abs=25)


def test_legs_that_lie_together_are_not_clear(table):
    reading = read_garment(table.photo(table.garment("pants")), starter_model(), "pants")
    landmarks = reading.layout.landmarks.copy()
    landmarks[5] = landmarks[0] + (4, 0)
    chances = faults.fault_chances(reading.shape, starter_model().shared.faults)
    together = replace(reading.layout, landmarks=landmarks)
    assert faults.laying_faults(reading.layout, reading.shape, chances, 1) == []
    assert faults.laying_faults(together, reading.shape, chances, 1) == [
        "left leg is not laid clear"
    ]


def test_a_gap_that_is_pinched_shut_is_still_followed(table):
    body, sleeve = shapely.box(500, 300, 1000, 1200), shapely.box(1000, 300, 1200, 1300)
    photo = table.put(table.empty(), body | sleeve)
    for gap in (shapely.box(990, 520, 1020, 1000), shapely.box(990, 1040, 1020, 1310)):
        photo = table.put(photo, gap, table.mat)
    points = find_outlines(photo)[0].points * table.mm_per_px
    assert np.linalg.norm(points - (1000, 520), axis=1).min() < 30


def test_a_long_straight_skirt_is_not_read_as_trousers(table):
    photo = table.photo(table.garment("skirt", seed=1, degrees=20))
    assert measure(table, photo, name=None).type == "skirt"
    assert measure(table, photo, "pants").verdict == "recheck"


def test_a_band_in_the_colour_of_the_mat_does_not_cut_the_outline(table):
    photo = table.photo()
    photo[560:575] = table.mat
    assert_true_to(table.garment(), measure(table, photo))


def test_a_calibrated_camera_undoes_lens_tilt_and_height():
    rng = np.random.default_rng(3)
    garment = lay_garment("shorts", rng)
    scene = photograph(garment, rng, plain=True)
    assert_true_to(garment, hemlight.measure(scene.frame, calibration=scene.calibration))
    with pytest.raises(hemlight.HemlightError, match="1920"):
        hemlight.measure(scene.frame[:, 100:], calibration=scene.calibration)


def test_a_folded_sleeve_is_named(table):
    garment = table.garment("longsleeve")
    _, _, cuff, _, shoulder, *_ = garment.landmarks
    folded = next(
        one
        for one in (mishaps.fold(garment, np.random.default_rng(s), (150, 200)) for s in range(99))
        if np.any(one.landmarks[2] != cuff)
        and np.all(one.landmarks[[0, 4]] == [garment.landmarks[0], shoulder])
    )
    result = measure(table, table.photo(folded), "longsleeve")
    assert_rechecked(result, "is folded")
    assert result.reasons[0].startswith(("left sleeve is", "left cuff is"))
    assert len(result.landmarks) == 12


def test_a_cropped_garment_is_rechecked(table):
    bottom = int(table.garment().cloth.bounds[3] / table.mm_per_px)
    assert_rechecked(measure(table, table.photo()[: bottom - 25]), faults.OFF_TABLE)


def test_a_touched_garment_is_rechecked(table):
    hand = mishaps.touch(table.garment(), np.random.default_rng(1)).hand
    assert_rechecked(
        measure(table, table.put(table.photo(), hand, (120, 150, 210))), faults.TOUCHED
    )


@pytest.mark.parametrize("levels", [0, 6, 12])
def test_a_garment_too_like_the_mat_is_rechecked(table, levels):
    photo = table.photo(cloth=np.subtract(table.mat, levels))
    assert_rechecked(measure(table, photo), "too like the mat")


@pytest.mark.parametrize("make", [oddments.shoes, oddments.heap, oddments.sleeveless])
def test_a_thing_of_no_known_type_is_rechecked(table, make):
    things = [
        shapely.affinity.translate(make(np.random.default_rng(seed)), 900, 300) for seed in range(5)
    ]
    results = [measure(table, table.put(table.empty(), thing), name=None) for thing in things]
    assert {result.verdict for result in results} == {"recheck"}
    # A heap may pass for a garment that is folded.
    assert sum((one.type, one.reasons) == (None, [faults.UNKNOWN_TYPE]) for one in results) >= 4


def test_a_garment_of_another_type_than_told_is_rechecked(table):
    assert_rechecked(measure(table, table.photo(), "pants"), "looks like type tshirt")


def test_two_garments_are_not_chosen_between(table):
    assert_rechecked(measure(table, np.hstack([table.photo()] * 2)), faults.SEVERAL)


@pytest.mark.parametrize("shape", [(64, 64), (64, 1200, 3), (700, 500, 3)])
@pytest.mark.parametrize("blur", [0.01, 3, 12])
def test_noise_is_never_measured(shape, blur):
    noise = cv2.GaussianBlur(np.random.default_rng(0).random(shape), (0, 0), blur)
    picture = cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
    assert_rechecked(hemlight.measure(picture, mm_per_px=1), "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"image": None}, "8-bit array"),
        ({"image": np.zeros((99, 99, 3))}, "8-bit array"),
        ({"image": np.zeros((99, 99, 4), np.uint8)}, "grey or BGR"),
        ({"image": np.zeros((9, 99), np.uint8)}, "at least 64 pixels"),
        ({"type": "sock"}, "no type 'sock'"),
        ({"mm_per_px": 0}, "above 0"),
        ({"mm_per_px": float("nan")}, "above 0"),
        ({"empty_table": np.zeros((80, 80), np.uint8)}, "not the size of the photo"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(hemlight.HemlightError, match=message):
        hemlight.measure(**{"image": np.zeros((99, 99), np.uint8)} | arguments)


@pytest.mark.parametrize("name", starter_types())
def test_real_photos_are_measured(shared_data, name):
    """A guard against breakage, and no score: the starter has seen these photos."""
    photos = sorted((shared_data / "photos" / "laid-flat" / name).iterdir())[:7]
    results = [hemlight.measure(cv2.imread(str(photo)), name, 2) for photo in photos]
    assert sum(bool(result.measures) for result in results) >= 4


def test_real_hats_shoes_and_heaps_are_not_measured(shared_data):
    photos = sorted((shared_data / "photos" / "unmeasurable").iterdir())
    assert {hemlight.measure(cv2.imread(str(photo))).verdict for photo in photos} == {"recheck"}

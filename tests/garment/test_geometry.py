import msgspec
import numpy as np
import pytest

from hemlight.garment.geometry import Tape
from hemlight.garment.landmarks import Layout
from hemlight.garment.types import GarmentType

TRAPEZIUM = """
name = "apron"
landmarks = ["hem_left", "top_left", "top_right", "hem_right"]
parts = ["side_left", "top", "side_right", "hem"]
[measures]
"""
CORNERS = np.array([[-400.0, 400], [-100, 0], [100, 0], [400, 400]])


def garment_type(measure):
    return msgspec.toml.decode(f"{TRAPEZIUM}it = {measure}", type=GarmentType)


def taped(measure):
    corners = CORNERS @ np.array([[0.6, 0.8], [-0.8, 0.6]]) + 77
    parts = [np.linspace(corners[k], corners[(k + 1) % 4], 60) for k in range(4)]
    layout = Layout(garment_type(measure), corners, np.ones(4), parts, 450, np.zeros(4, int), 1)
    return {side: Tape(layout).take(run).length_mm for (_, side), run in layout.type.runs.items()}


@pytest.mark.parametrize(
    ("measure", "lengths"),
    [
        ('{between = ["hem_left", "hem_right"]}', {None: 800}),
        ('{between = ["top", "hem"]}', {None: 400}),
        ('{along = ["hem_left", "top_left"]}', {"left": 500, "right": 500}),
        ('{along = ["hem_left", "hem_right"]}', {None: 1200}),
        ('{at = ["top_right"], down_to = ["hem"]}', {"left": 400, "right": 400}),
        ('{across = ["side_left", "side_right"], at = ["top"], down_mm = 100}', {None: 350}),
        ('{across = ["side_left", "side_right"], at = ["top", "hem"], share = 0.5}', {None: 500}),
    ],
)
def test_each_kind_of_measure_on_a_turned_trapezium(measure, lengths):
    assert taped(measure) == pytest.approx(lengths)


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        ('{between = ["hem_left", "cuff"]}', "no landmark or part named cuff"),
        ('{between = ["hem_left"]}', "must run"),
        ('{across = ["side_left", "side_right"]}', "must run"),
        ('{across = ["side_left"], at = ["top", "hem"]}', "must run"),
        ('{along = ["hem_left", "hem_left"]}', "must run"),
        ('{along = ["hem", "top_left"]}', "hem, which is a pair"),
        ('{betwen = ["top", "hem"]}', "betwen"),
    ],
)
def test_a_slip_in_a_definition_is_named(measure, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        garment_type(measure)


def test_parts_are_named_after_their_ends_and_mirror_each_other():
    named = GarmentType("bib", ("point", "wing_left", "neck_left", "neck_right", "wing_right"))
    assert named.parts == (
        "point_to_wing_left",
        "wing_to_neck_left",
        "neck",
        "wing_to_neck_right",
        "point_to_wing_right",
    )
    assert named.twins == [0, 4, 3, 2, 1]
    assert GarmentType("sock", ("toe", "heel_left", "cuff")).twins == []

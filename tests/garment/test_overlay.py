import itertools
from dataclasses import replace

import cv2
import numpy as np
import pytest

import hemlight
from hemlight.garment.overlay import draw_overlay


def labels_on(picture):
    """The boxes of the white patches that are too large to be landmarks or lines."""
    white = cv2.inRange(picture, (255,) * 3, (255,) * 3)
    contours, _ = cv2.findContours(white, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(white, contours, -1, 255, cv2.FILLED)
    white = cv2.morphologyEx(white, cv2.MORPH_OPEN, np.ones((picture.shape[1] // 55,) * 2))
    return cv2.connectedComponentsWithStats(white)[2][1:]


@pytest.mark.parametrize("margins", [(0, 0), (1200, 1200), (0, 2400)])
def test_labels_cover_neither_each_other_nor_a_landmark(table, margins):
    photo = np.pad(table.photo(), [margins, margins, (0, 0)], "edge")
    found = hemlight.measure(photo, "tshirt", mm_per_px=table.mm_per_px)
    labels = labels_on(draw_overlay(photo, found))
    assert len(labels) == 1 + sum(map(len, found.lines.values())) == 13  # with the caption
    for (left, top, width, height, area), (x, y) in itertools.product(
        labels, found.landmarks.values()
    ):
        assert area > 0.95 * width * height
        assert not (left < x < left + width and top < y < top + height)


@pytest.mark.parametrize(("name", "spelt"), [("chiều", "chieu"), ("胸围", "XiongWei")])
def test_a_name_in_any_script_is_spelt_in_letters_that_can_be_drawn(table, name, spelt):
    found = hemlight.measure(photo := table.photo(), "tshirt", mm_per_px=table.mm_per_px)

    def drawn(text):
        lines, measures = {text: found.lines["chest"]}, {text: found.measures["chest"]}
        return draw_overlay(photo, replace(found, type=text, lines=lines, measures=measures))

    assert np.array_equal(drawn(name), drawn(spelt))
    assert not np.array_equal(drawn(name), drawn("?" * len(name)))

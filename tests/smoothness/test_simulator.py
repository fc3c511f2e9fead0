import numpy as np
import pytest

from hemlight.simulator.cloth import KINDS, Cloth, wrinkle_heights


@pytest.mark.parametrize("kind", KINDS)
def test_a_simulated_grade_is_a_slope(kind):
    heights = wrinkle_heights(3, kind, (150, 200), 0.8, np.random.default_rng(0))
    assert np.sqrt(np.square(np.gradient(heights, 0.8)).sum(axis=0).mean()) == pytest.approx(0.06)


def test_light_from_90_degrees_comes_from_the_top_and_casts_a_shadow(lab):
    heights = np.zeros((200, 200), np.float32)
    heights[95:100] = 3.64  # under a light 20 degrees up, its shadow is 10 mm long
    cloth = Cloth(heights, np.full((200, 200, 3), 0.8, np.float32), mm_per_px=1)
    rows = lab.picture(cloth, 90, srgb=False).mean(axis=(1, 2))
    assert rows[10] > 1.5 * rows[190]
    assert rows[101:107].max() < 0.1 * rows[112:].min()
    assert rows[85:93].min() > rows[112:].max()

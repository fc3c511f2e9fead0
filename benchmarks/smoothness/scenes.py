"""Simulated specimens for the smoothness benchmarks. No seed here is one of the starter's."""

import cv2
import numpy as np

from hemlight.simulator.cloth import KINDS, Studio, make_cloth, wrinkle_heights
from hemlight.smoothness import Optics, Sweep, anchor, make_example
from hemlight.smoothness.grades import GRADES, REPLICAS

MM_PER_PX = 0.5
SHAPE = (760, 760)  # 380 mm
STUDIO = Studio()
OPTICS = Optics(STUDIO.elevation)


class Scenes:
    """Draws wrinkles, and lays them over the real weaves."""

    def __init__(self, data, *seed):
        self.random = np.random.default_rng(seed)
        paths = sorted((data / "cloth" / "weaves").glob("*.png"))
        self.weaves = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]

    def pick(self, choices):
        return list(choices)[self.random.integers(len(choices))]

    def heights(self, grade, kind=None, shape=SHAPE):
        return wrinkle_heights(grade, kind or self.pick(KINDS), shape, MM_PER_PX, self.random)

    def cloth(self, heights, dye="white"):
        return make_cloth(heights, MM_PER_PX, self.random, dye, self.pick(self.weaves))

    def any_cloth(self, dye="white", grades=GRADES):
        return self.cloth(self.heights(self.pick(grades)), dye)

    def pictures(self, cloth, studio=STUDIO):
        return studio.sweep(cloth, self.random)

    def anchored_model(self, kind="laundered"):
        """A model from one laying each of six white replicas, with one kind of wrinkle."""
        replicas = []
        for grade in REPLICAS:
            pictures = self.pictures(self.cloth(self.heights(grade, kind)))
            replicas.append(make_example(f"SA-{grade:g}", grade, sweep_of(pictures), True))
        return anchor(replicas, OPTICS)


def sweep_of(pictures):
    return Sweep(MM_PER_PX, OPTICS).filled(pictures)


def moved(ranks, share, random):
    """Move a share of the ranks by one step, inwards at the ends of the scale."""
    steps = random.choice([-1, 1], len(ranks))
    steps[ranks == ranks.min()], steps[ranks == ranks.max()] = 1, -1
    return ranks + steps * (random.permutation(len(ranks)) < round(share * len(ranks)))


def accuracies(grades, truth):
    """Shares within 0, 0.5 and 1 grade, as text. No grade counts as a miss."""
    errors = np.abs(np.array(grades, float) - truth)
    return "".join(f"{np.mean(errors <= limit):9.1%}" for limit in (0, 0.5, 1))

from dataclasses import replace

import numpy as np
import pytest

from hemlight.photos import write_photo
from hemlight.simulator.cloth import Studio, make_cloth, wrinkle_heights
from hemlight.smoothness import Optics, Sweep, anchor, grade, make_example
from hemlight.smoothness.grades import REPLICAS


class Lab:
    """Small simulated specimens. The same arguments always give the same pictures."""

    mm_per_px = 0.6
    shape = (300, 300)
    studio = Studio(distance_mm=500)

    def cloth(self, grade, kind="laundered", dye="white", seed=0, weave=None):
        """Cloth of any grade, or perfectly flat for None."""
        random = np.random.default_rng(seed)
        heights = wrinkle_heights(grade or 5, kind, self.shape, self.mm_per_px, random)
        return make_cloth(heights * bool(grade), self.mm_per_px, random, dye, weave)

    def picture(self, cloth, angle, seed=1, **changes):
        return replace(self.studio, **changes).photograph(cloth, angle, np.random.default_rng(seed))

    def pictures(self, cloth, angles=(0, 90, 180, 270), **changes):
        return replace(self.studio, **changes).sweep(cloth, np.random.default_rng(0), angles)

    def grade(self, pictures, **options):
        return grade(pictures, self.mm_per_px, **options)

    def score(self, cloth, **options):
        return self.grade(self.pictures(cloth), **options).score

    def example(self, name, label, cloth, is_replica=False):
        sweep = Sweep(self.mm_per_px, Optics()).filled(self.pictures(cloth))
        return make_example(name, label, sweep, is_replica)

    def save(self, folder, pictures, pattern="light_{:03}.png"):
        for angle, picture in pictures.items():
            write_photo(folder / pattern.format(angle), picture)
        return folder


@pytest.fixture(scope="session")
def lab():
    return Lab()


@pytest.fixture(scope="session")
def replicas(lab):
    return [lab.example(f"SA-{g:g}", g, lab.cloth(g, seed=7), is_replica=True) for g in REPLICAS]


@pytest.fixture(scope="session")
def anchored(replicas):
    return anchor(replicas, Optics())

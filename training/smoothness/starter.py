"""Rebuilds the starter model from simulated cloth.

python -m hemlight.training.smoothness.starter
"""

import msgspec
import numpy as np

from hemlight.errors import HemlightError
from hemlight.model.bundle import write_starter
from hemlight.simulator.cloth import DYES, KINDS, Studio, make_cloth, wrinkle_heights
from hemlight.smoothness import Optics, SmoothnessModel, Sweep, make_example
from hemlight.smoothness.grades import GRADES
from hemlight.smoothness.model import SECTION, Example
from hemlight.smoothness.survey import Habits
from hemlight.training.smoothness.refine import refine

SPECIMENS = 540
MARGIN = 1.0  # the simulator's scale is a guess at the replicas'
SIDE_MM = 260
LIGHTS = ((0, 90), (0, 120, 240), (0, 90, 180, 270), (0, 90, 180, 270))


def simulated_example(index: int) -> Example:
    """One specimen on a rig of its own, so that the starter leans on no one rig."""
    random = np.random.default_rng([0, index])
    grade = GRADES[index % len(GRADES)]
    angles = LIGHTS[random.integers(len(LIGHTS))]
    mm_per_px = random.uniform(0.35, 0.9)
    side = round(SIDE_MM / mm_per_px)
    kind = str(random.choice(list(KINDS)))
    heights = wrinkle_heights(grade, kind, (side, side), mm_per_px, random)
    dye = "white" if len(angles) == 2 else str(random.choice(list(DYES)))
    studio = Studio(elevation=random.uniform(15, 30), distance_mm=random.uniform(600, 1500))
    pictures = studio.sweep(make_cloth(heights, mm_per_px, random, dye), random, angles)
    sweep = Sweep(mm_per_px, Optics(studio.elevation, "srgb")).filled(pictures)
    return make_example(str(index), grade, sweep)


def main() -> None:
    examples = []
    for index in range(SPECIMENS):
        try:
            examples.append(simulated_example(index))
        except HemlightError as refusal:
            print(f"Left out specimen {index}: {refusal}")
    model, _ = refine(examples, Optics())
    settings = msgspec.structs.replace(
        model.settings, provisional=True, margin=MARGIN, habits=Habits()
    )
    write_starter(SECTION, SmoothnessModel(settings, model.grader).members())


if __name__ == "__main__":
    main()

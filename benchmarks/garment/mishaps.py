"""Simulated garments that are folded, tucked under or touched, read by the starter model."""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from hemlight.garment.reading import measure
from hemlight.simulator.garments import mishaps
from hemlight.simulator.garments.laying import RANGES, lay_garment
from hemlight.simulator.garments.scene import photograph
from hemlight.training.garment.real import real_weaves

COUNT = 200
MISHAPS = {
    "folded": mishaps.fold,
    "tucked under": lambda garment, rng: mishaps.fold(garment, rng, under=True),
    "touched": mishaps.touch,
}


def run(data: Path) -> None:
    rng, weaves = np.random.default_rng(2044), real_weaves(data)
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for index in range(COUNT):
        name, mishap = rng.choice(list(RANGES)), list(MISHAPS)[index % len(MISHAPS)]
        garment = MISHAPS[mishap](lay_garment(name, rng), rng)
        scene = photograph(garment, rng, weaves=weaves)
        result = measure(
            scene.frame, name, calibration=scene.calibration, empty_table=scene.empty_table
        )
        covered = all(
            one.low_mm <= garment.truth_mm[key] <= one.high_mm
            for key, one in result.measures.items()
        )
        outcome = "recheck" if result.reasons else "within intervals" if covered else "wrong"
        outcomes[mishap][outcome] += 1
    for mishap, counts in outcomes.items():
        print(f"  {mishap}:", ", ".join(f"{count} {what}" for what, count in counts.most_common()))
    wrong = sum(counts["wrong"] for counts in outcomes.values())
    print(f"  any measure outside its interval, with no recheck: {wrong} of {COUNT}")

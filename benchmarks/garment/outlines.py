"""Real, crumpled outlines, validated by scene: landmarks within 5% of the root of the area."""

from pathlib import Path

import numpy as np

from benchmarks.garment.folds import model_blind_to
from hemlight.garment.landmarks import describe, locate
from hemlight.training.garment.real import real_outlines


def run(data: Path) -> None:
    for name in ("tshirt", "shorts"):
        errors = []
        for example in real_outlines(data, name):
            model = model_blind_to(data, example.group)
            layout = locate(describe(example.outline, model.shared.encoder), model.types[name])
            misses = np.linalg.norm(layout.landmarks - example.landmarks, axis=1)
            errors.append(misses / layout.root_area)
        found = np.array(errors) < 0.05
        print(f"  {name}: {found.mean():.1%} on {len(found)} outlines")
        for point, indices in layout.type.points.items():
            if not point.endswith(("_left", "_right")):
                print(f"    {point:<12}{found[:, indices].mean():.1%}")

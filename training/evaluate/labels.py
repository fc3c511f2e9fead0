"""Landmarks against the labels: how far out each is, and which parts are taken for which."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hemlight.arrays import Floats, Ints
from hemlight.garment.reading import PIXELS
from hemlight.garment.records import Measurement
from hemlight.garment.segments import EVEN_SEGMENTS
from hemlight.training.evaluate.garment_trials import GarmentTrials
from hemlight.training.garment.examples import POINTS, anchors_of, evenly

_SEGMENTS = np.arange(0, POINTS, POINTS // EVEN_SEGMENTS)


@dataclass(frozen=True)
class Agreement:
    misses: dict[Path, Floats]
    """For each landmark: millimetres, or with no scale, per cent of the root of the area."""
    confusion: Ints
    """Segments of the outline, by their labelled part and then by the part that was found."""

    @property
    def segments_right(self) -> float:
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def mean_miss(self) -> float:
        return float(np.mean([*self.misses.values()]))

    def quantiles(self, share: float) -> list[float]:
        return list(np.quantile([*self.misses.values()], share, axis=0).tolist())


def agreement(results: Mapping[Path, Measurement], trials: GarmentTrials) -> Agreement | None:
    """Rechecks count too, by their best guesses. None if no photo has both kinds of landmark."""
    names, scale = trials.data.type.landmarks, trials.scale or PIXELS
    misses, confusion = {}, np.zeros((len(names), len(names)), int)
    for photo, result in results.items():
        reading, labelled = trials.readings.get(photo), trials.data.landmarks.get(photo)
        if reading is None or labelled is None or not result.landmarks.keys() >= set(names):
            continue
        both = scale.to_mm(labelled), scale.to_mm(np.array([result.landmarks[n] for n in names]))
        unit = 1 if trials.scale else reading.layout.root_area / 100
        misses[photo] = np.linalg.norm(both[0] - both[1], axis=1) / unit
        outline = evenly(reading.shape.points)
        parts = [
            ((_SEGMENTS[:, None] - anchors_of(outline, one)) % POINTS).argmin(1) for one in both
        ]
        np.add.at(confusion, tuple(parts), 1)
    return Agreement(misses, confusion) if misses else None

"""Foreseeing how much amber each measure of a style will cause."""

import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from hemlight.garment.reading import measure
from hemlight.garment.records import Measure
from hemlight.simulator.garments.laying import RANGES, lay_garment
from hemlight.simulator.garments.scene import photograph
from hemlight.spec.style import Style
from hemlight.spec.trial import amber_share, half_width_mm
from hemlight.station.entries import Inspection
from hemlight.station.models import Models

_FEWEST_READINGS = 5


@dataclass(frozen=True)
class Forecast:
    doubt_mm: float
    amber: float
    """The share of a well-run lot, for the size with the tightest limits."""
    basis: str


def forecast(style: Style, models: Models, recent: Iterable[Inspection]) -> dict[str, Forecast]:
    """For each measure of the chart, from the best evidence that there is of its interval."""
    if style.is_only_graded:
        return {}
    models.garment_for(style)  # which refuses definitions that the type cannot have
    model = models.name_for(style)
    seen = [one.findings.measures for one in recent if one.terms.model == model]
    if release := style.release_with(model):
        doubts = {name: bias.doubt_mm for name, bias in release.biases.items()}
        basis = "this style's trial"
    elif len(seen := list(filter(None, seen))) >= _FEWEST_READINGS:
        doubts, basis = _usual_doubts(seen), "garments of this type on this box"
    else:
        doubts, basis = _usual_doubts(_simulated(style, models)), "simulated garments"
    shares: dict[str, float] = {}
    for name, limits in (pair for size in style.chart.sizes.values() for pair in size.items()):
        if name in doubts:
            shares[name] = max(shares.get(name, 0), amber_share(limits, doubts[name]))
    return {
        name: Forecast(round(doubts[name], 1), round(share, 3), basis)
        for name, share in shares.items()
    }


def _usual_doubts(readings: Iterable[Mapping[str, Measure]]) -> dict[str, float]:
    widths: dict[str, list[float]] = {}
    for name, reading in (pair for measures in readings for pair in measures.items()):
        widths.setdefault(name, []).extend(
            map(half_width_mm, (reading.sides or {"": reading}).values())
        )
    return {name: statistics.median(halves) for name, halves in widths.items()}


def _simulated(style: Style, models: Models) -> list[dict[str, Measure]]:
    key = models.name_for(style)
    if key not in models.simulated_readings and style.type in RANGES:
        rng, model = np.random.default_rng(0), models.garment_for(style)
        garments = (lay_garment(style.type, rng) for _ in range(_FEWEST_READINGS))
        scenes = (photograph(garment, rng, (1280, 720)) for garment in garments)
        models.simulated_readings[key] = [
            measure(scene.frame, style.type, calibration=scene.calibration, model=model).measures
            for scene in scenes
        ]
    return models.simulated_readings.get(key, [])

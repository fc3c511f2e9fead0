"""Simulated garments put through the whole reader, to set the starter model's intervals."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from numpy.random import Generator

from hemlight.arrays import Image
from hemlight.garment.dimensions import Dimensions
from hemlight.garment.measures import standard_error
from hemlight.garment.model import GarmentModel, Regression, TypeModel
from hemlight.garment.reading import Reading, read_garment
from hemlight.garment.tucks import skew
from hemlight.simulator.garments.laying import lay_garment
from hemlight.simulator.garments.scene import photograph
from hemlight.training.garment.tape import fit_measure, reach_of

Trial = tuple[Reading, dict[str, float]]
"""A reading with no reason to recheck it, and the garment's true measures."""

VISIBLE_ALLOWANCE, HIDDEN_ALLOWANCE = 0.003, 0.06
_USUAL_SHARE, _LATITUDE = 0.98, 1.2


def trials(
    model: GarmentModel, type_name: str, count: int, rng: Generator, weaves: Sequence[Image] = ()
) -> Iterator[Trial]:
    for _ in range(count):
        garment = lay_garment(type_name, rng, sloppiness=max(1, rng.uniform(0.5, 1.2)))
        scene = photograph(garment, rng, (1280, 720), weaves)
        reading = read_garment(scene.frame, model, type_name, scene.calibration, scene.empty_table)
        if reading and not reading.reasons:
            yield reading, garment.truth_mm


def with_intervals(model: TypeModel, done: Sequence[Trial]) -> TypeModel:
    """A visible measure stays pure geometry, since a correction would be the simulator's own."""
    garments = [Dimensions(reading.layout) for reading, _ in done]
    regressions = {}
    for name, definition in model.type.measures.items():
        truth_mm = np.array([truth[name] for _, truth in done])
        if definition.hidden:
            fitted = fit_measure(name, garments, truth_mm)
            regressions[name] = msgspec.structs.replace(fitted, allowance=HIDDEN_ALLOWANCE)
            continue
        taped = [garment.geometric(name) for garment in garments]
        misses = np.abs(np.array([one.length_mm for one in taped]) - truth_mm)
        misses = np.maximum(misses - [reading.slack for reading, _ in done], 0)
        reach = reach_of(misses / np.array([standard_error(one) for one in taped]))
        regressions[name] = Regression(reach, allowance=VISIBLE_ALLOWANCE)
    # A pattern in the mat's colour skews an outline more than ordinary laying does.
    skews = [skew(reading.layout) for reading, _ in done if not reading.shape.blunt]
    usual = np.quantile(skews, _USUAL_SHARE, axis=0)
    return msgspec.structs.replace(model, regressions=regressions, usual_skew=usual * _LATITUDE)

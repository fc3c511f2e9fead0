"""The sizing paper's method, cross-validated on the outlines that an earlier score has found."""

import numpy as np

from hemlight.arrays import Points
from hemlight.calibration.scale import Scale
from hemlight.errors import HemlightError
from hemlight.garment.dimensions import Dimensions
from hemlight.garment.geometry import Tape
from hemlight.garment.landmarks import describe, locate
from hemlight.garment.measures import estimate
from hemlight.garment.model import TypeModel, starter_model
from hemlight.garment.reading import PIXELS, Reading
from hemlight.garment.records import Measurement
from hemlight.garment.types import GarmentType
from hemlight.training.evaluate.garment_trials import GarmentTrials, Results
from hemlight.training.garment.examples import Example
from hemlight.training.garment.labeller import fit_published
from hemlight.training.garment.tape import fit_to_tape


class _Upright:
    """The method knows parts by where they are in the picture, so is helped to the way up."""

    def __init__(self, reading: Reading, scale: Scale) -> None:
        down, self._scale = Tape(reading.layout).down, scale
        self._turn = np.array([[down.imag, down.real], [-down.real, down.imag]])
        self.shape = describe(reading.shape.points @ self._turn, starter_model().shared.encoder)

    def example(self, garment_type: GarmentType, landmarks_px: Points) -> Example:
        landmarks = self._scale.to_mm(landmarks_px) @ self._turn
        return Example.labelled(self.shape.points, garment_type, landmarks)

    def measured(self, own: TypeModel) -> Measurement:
        layout = locate(self.shape, own)
        places = self._scale.to_px(layout.landmarks @ self._turn.T).tolist()
        landmarks = {name: (x, y) for name, (x, y) in zip(own.type.landmarks, places, strict=True)}
        measures = estimate(Dimensions(layout), own, 0, self._scale.relative_error)
        return Measurement(own.type.name, None, [], landmarks, measures)


def cross_validate_published(trials: GarmentTrials) -> tuple[Results, TypeModel]:
    """The results, and the last fold's model."""
    garment_type, scale = trials.data.type, trials.scale or PIXELS
    garments = {photo: _Upright(one, scale) for photo, one in trials.readings.items()}
    extrema = max(30, 10 * len(garment_type.parts) // 3)  # 40 for jackets and 30 for pants
    results: Results = {}
    for held, rest in trials.splits():
        labelled, taped = (
            [one for one in each if one in garments] for each in (rest.landmarks, rest.tapes)
        )
        if not labelled:
            raise HemlightError("--published needs landmarks on more photos")
        examples = [garments[one].example(garment_type, rest.landmarks[one]) for one in labelled]
        own = fit_published(garment_type, examples, extrema, np.random.default_rng(trials.seed))
        layouts = [locate(garments[one].shape, own) for one in taped]
        own = fit_to_tape(own, layouts, [rest.tapes[one] for one in taped])
        results |= {one: garments[one].measured(own) for one in held if one in garments}
    return results, own

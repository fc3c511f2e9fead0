"""Where the landmarks probably are, by the best means that the labels so far allow."""

import functools
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hemlight.arrays import Points
from hemlight.garment.landmarks import as_seen_by, describe, locate
from hemlight.garment.model import GarmentModel, TypeModel
from hemlight.garment.segments import root_area
from hemlight.garment.types import GarmentType
from hemlight.training.garment.examples import Example
from hemlight.training.garment.network import Picture
from hemlight.training.garment.specialist import learn_type, other_things
from hemlight.training.label.alignment import carry_over

FEWEST_TO_LEARN = 5
MOST_ALIGNED = 20
_GROWTH = 1.25
"""It learns again once there are this many times the labels."""
_NEAR_ENOUGH = 0.02
"""As a share of the square root of the area."""

Examples = Callable[[int | None], Sequence[Example]]
"""The newest so many labelled outlines, or all. Each may need its photo read."""


@dataclass(frozen=True)
class Proposal:
    landmarks: Points
    source: str


class Proposer:
    def __init__(self, model: GarmentModel) -> None:
        self._model = model
        self._learned: tuple[TypeModel, int] | None = None
        self._last_try: tuple[tuple[str, ...], int] = ((), 0)
        self._learner = threading.Thread()

    @property
    def is_learning(self) -> bool:
        return self._learner.is_alive()

    def propose(
        self, garment_type: GarmentType, outline: Points, labelled: int, examples: Examples
    ) -> Proposal | None:
        if self._learned and self._learned[0].type.landmarks == garment_type.landmarks:
            own, count = self._learned
            if labelled >= FEWEST_TO_LEARN:
                return Proposal(self._located(own, outline), f"learned from {count} photos")
        if known := self._known(garment_type):
            return Proposal(self._located(known, outline), "the model's own")
        if guides := examples(MOST_ALIGNED):
            photos = f"{len(guides)} photo{'s' * (len(guides) > 1)}"
            return Proposal(carry_over(guides, outline), f"carried over from {photos}")
        return None

    def keep_learning(self, garment_type: GarmentType, labelled: int, examples: Examples) -> None:
        """Train on another thread, if there is enough that is new."""
        landmarks, tried = self._last_try
        is_stale = landmarks != garment_type.landmarks or not tried <= labelled < tried * _GROWTH
        if is_stale and labelled >= FEWEST_TO_LEARN and not self.is_learning:
            self._last_try = garment_type.landmarks, labelled
            self._learner = threading.Thread(target=self._learn, args=[examples], daemon=True)
            self._learner.start()

    def _learn(self, examples: Examples) -> None:
        if len(lesson := examples(None)) >= FEWEST_TO_LEARN and not self._is_known_well(lesson):
            own = learn_type(lesson, self._others, self._model.shared.encoder, seed=0)
            self._learned = own, len(lesson)

    def _known(self, garment_type: GarmentType) -> TypeModel | None:
        own = self._model.types.get(garment_type.name)
        return own if own and own.type.landmarks == garment_type.landmarks else None

    def _is_known_well(self, lesson: Sequence[Example]) -> bool:
        """A few labels cannot improve on a model that already finds them."""
        if not (lesson[0].type and (known := self._known(lesson[0].type))):
            return False
        misses = [
            np.linalg.norm(self._located(known, one.outline) - np.asarray(one.landmarks), axis=1)
            / root_area(one.outline)
            for one in lesson
        ]
        return bool(np.median(misses, axis=0).max() < _NEAR_ENOUGH)

    @functools.cached_property
    def _others(self) -> list[Picture]:
        return other_things(self._model.shared.encoder, seed=0)

    def _located(self, own: TypeModel, outline: Points) -> Points:
        shape = describe(outline, self._model.shared.encoder)
        return locate(as_seen_by(shape, own), own).landmarks


def ring(count: int, size: tuple[int, int]) -> Proposal:
    """Somewhere to drag the landmarks from, clockwise from the lower left."""
    angles = 0.75 * np.pi + np.linspace(0, 2 * np.pi, count, endpoint=False)
    places = (0.5 + 0.3 * np.column_stack([np.cos(angles), np.sin(angles)])) * size
    return Proposal(places, "")

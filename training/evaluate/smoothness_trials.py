"""Grading a data set's specimens with models that have not seen them."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from scipy.spatial.distance import cdist

from hemlight.calibration.flat_field import FlatField
from hemlight.errors import HemlightError
from hemlight.smoothness import Grading, Optics, SmoothnessModel, anchor, grade_sweep, make_example
from hemlight.smoothness.features import Method
from hemlight.smoothness.model import Example
from hemlight.smoothness.optics import Tone
from hemlight.specimens import find_specimens, read_sweep
from hemlight.training.smoothness.folds import specimen_folds
from hemlight.training.smoothness.refine import FEWEST_SPECIMENS, refine

Results = dict[Path, Grading]
_SAME_FEATURES = 1e-3


class SmoothnessTrials:
    """Results are by the folder of each laying. Replicas teach, and are never scored."""

    def __init__(
        self,
        folder: Path,
        mm_per_px: float,
        light: tuple[float | None, Tone | None],
        flat_field: FlatField | None,
        say: Callable[[str], None],
    ) -> None:
        self.folder, self._mm_per_px, self._light = folder, mm_per_px, light
        self._flat_field, self._say = flat_field, say
        graded = [one for one in find_specimens(folder) if one.grade]
        self._layings = {laying: one for one in graded for laying in one.layings}
        self.specimens = {
            laying: one for laying, one in self._layings.items() if not one.is_replica
        }
        self.grades = {laying: one.grade or 0 for laying, one in self.specimens.items()}
        if not self.specimens:
            raise HemlightError(f"{folder} holds no graded specimen, such as SA-3.5/shirt-1")

    def grading(self, model: SmoothnessModel, laying: Path) -> Grading:
        optics = model.settings.optics.changed(*self._light)
        return grade_sweep(read_sweep(laying, self._mm_per_px, optics, self._flat_field), model)

    def score(self, model: SmoothnessModel, layings: Iterable[Path] | None = None) -> Results:
        # Without their maps, which would fill the memory.
        chosen = self.specimens if layings is None else layings
        return {laying: replace(self.grading(model, laying), wrinkles=None) for laying in chosen}

    def has_taught(self, model: SmoothnessModel) -> bool:
        """Whether it holds the very features of one of these specimens, under any name."""
        known = [one.features["relief"] for one in model.examples if not one.is_replica]
        if not known:
            return False
        examples = self._examples(model.settings.optics.changed(*self._light)).values()
        own = [one.features["relief"] for one in examples if not one.is_replica]
        return bool(own) and cdist(known, own, "chebyshev").min() < _SAME_FEATURES

    def shares_names(self, model: SmoothnessModel) -> bool:
        names = {one.folder.name for one in self.specimens.values()}
        return any(one.name in names for one in model.examples if not one.is_replica)

    def held_out(
        self, optics: Optics, most_folds: int, seed: int, method: Method = "relief"
    ) -> tuple[Results, SmoothnessModel, int]:
        """The results, the last model, and how many folds: none, if only replicas could teach."""
        examples = self._examples(optics := optics.changed(*self._light))
        layings = list(self.specimens)
        names = [self.specimens[laying].folder.name for laying in layings]
        folds = specimen_folds([*self.grades.values()], names, most_folds, seed)
        helds = [[layings[index] for index in held] for _, held in folds]
        lessons = [[one for at, one in examples.items() if at not in held] for held in helds]
        fewest = min(len({one.name for one in each if not one.is_replica}) for each in lessons)
        if fewest < FEWEST_SPECIMENS:
            replicas = [one for one in examples.values() if one.is_replica]
            if not replicas or method == "paper":
                raise HemlightError(
                    f"learning needs {FEWEST_SPECIMENS} specimens, and with a fold held out there "
                    f"are {fewest}: grade more, raise --folds, or score a --model on them"
                )
            model = anchor(replicas, optics)
            return self.score(model), model, 0
        results: Results = {}
        for number, (held, lesson) in enumerate(zip(helds, lessons, strict=True), 1):
            self._say(f"Training without fold {number} of {len(helds)}")
            model, _ = refine(lesson, optics, method)
            results |= self.score(model, held)
        return {laying: results[laying] for laying in layings}, model, len(helds)

    @functools.cached_property
    def _examples(self) -> Callable[[Optics], dict[Path, Example]]:
        return functools.cache(self._read_examples)

    def _read_examples(self, optics: Optics) -> dict[Path, Example]:
        self._say(f"Reading {len(self._layings)} sets of pictures")
        examples = {}
        for laying, one in self._layings.items():
            sweep = read_sweep(laying, self._mm_per_px, optics, self._flat_field)
            try:
                examples[laying] = make_example(
                    one.folder.name, one.grade or 0, sweep, one.is_replica
                )
            except HemlightError as error:
                if one.is_replica:
                    raise HemlightError(f"{laying}: {error}") from error
                # A specimen that cannot teach is still scored, and counts as not graded.
        return examples

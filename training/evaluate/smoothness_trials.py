"""Grading a data set's specimens with models that have not seen them."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from scipy.spatial.distance import cdist

from hemlight.calibration.flat_field import FlatField
from hemlight.cli.parallel import attempts
from hemlight.errors import HemlightError
from hemlight.smoothness import Grading, Optics, SmoothnessModel, Sweep, anchor, make_example
from hemlight.smoothness.features import Method
from hemlight.smoothness.grading import grade_survey
from hemlight.smoothness.model import Example
from hemlight.smoothness.optics import Tone
from hemlight.smoothness.survey import survey
from hemlight.specimens import find_laying, find_specimens, read_sweep
from hemlight.training.evaluate.folds import held_out_folds
from hemlight.training.smoothness.refine import FEWEST_SPECIMENS, refine

Judges = Mapping[Path, SmoothnessModel]
"""The model that is to grade each laying."""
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
        self._digests = {laying: find_laying(laying).digest() for laying in self.specimens}
        self._examples = functools.cache(self._read_examples)

    def gradings(self, laying: Path, models: Sequence[SmoothnessModel]) -> list[Grading]:
        """Models share the reading of its pictures, and their survey, as far as they can."""
        sweeps, surveys = functools.cache(self._sweep), functools.cache(survey)
        gradings = []
        for model in models:
            sweep = sweeps(laying, model.settings.optics.changed(*self._light))
            gradings.append(grade_survey(surveys(sweep, model.settings.habits), sweep, model))
        return gradings

    def score(self, contenders: Sequence[Judges]) -> list[dict[Path, Grading]]:
        def graded(laying: Path) -> list[Grading]:
            gradings = self.gradings(laying, [judges[laying] for judges in contenders])
            return [replace(one, wrinkles=None) for one in gradings]  # maps would fill the memory

        self._say(f"Grading {len(self.specimens)} sets of pictures")
        rows = []
        for laying, row in zip(self.specimens, attempts(graded, self.specimens), strict=True):
            if isinstance(row, HemlightError):
                raise HemlightError(f"{laying}: {row}")
            rows.append(row)
        return [dict(zip(self.specimens, own, strict=True)) for own in zip(*rows, strict=True)]

    def has_taught(self, model: SmoothnessModel) -> bool:
        """Whether it learned from the pictures of one of these specimens, under any name."""
        known = [one for one in model.examples if not one.is_replica]
        if not {one.digest for one in known}.isdisjoint(self._digests.values()):
            return True
        if not (undigested := [one.features["relief"] for one in known if not one.digest]):
            return False
        examples = self._examples(model.settings.optics.changed(*self._light)).values()
        own = [one.features["relief"] for one in examples if not one.is_replica]
        return bool(own) and cdist(undigested, own, "chebyshev").min() < _SAME_FEATURES

    def shares_names(self, model: SmoothnessModel) -> bool:
        names = {one.folder.name for one in self.specimens.values()}
        return any(one.name in names for one in model.examples if not one.is_replica)

    def held_out(
        self, optics: Optics, most_folds: int, seed: int, method: Method
    ) -> tuple[Judges, int]:
        """With how many folds there are: none, if only replicas could teach."""
        examples = self._examples(optics := optics.changed(*self._light))
        signs = {at: (one.folder.name, self._digests[at]) for at, one in self.specimens.items()}
        folds = held_out_folds(signs, [*self.grades.values()], most_folds, seed)
        lessons = [[one for at, one in examples.items() if at not in held] for held in folds]
        fewest = min(len({one.name for one in each if not one.is_replica}) for each in lessons)
        if fewest < FEWEST_SPECIMENS:
            replicas = [one for one in examples.values() if one.is_replica]
            if not replicas or method == "paper":
                raise HemlightError(
                    f"learning needs {FEWEST_SPECIMENS} specimens, and with a fold held out there "
                    f"are {fewest}: grade more, raise --folds, or score a --model on them"
                )
            return dict.fromkeys(self.specimens, anchor(replicas, optics)), 0
        judges: dict[Path, SmoothnessModel] = {}
        for number, (held, lesson) in enumerate(zip(folds, lessons, strict=True), 1):
            self._say(f"Training without fold {number} of {len(folds)}")
            judges |= dict.fromkeys(held, refine(lesson, optics, method)[0])
        return judges, len(folds)

    def _sweep(self, laying: Path, optics: Optics) -> Sweep:
        return read_sweep(laying, self._mm_per_px, optics, self._flat_field)

    def _read_examples(self, optics: Optics) -> dict[Path, Example]:
        """A specimen that cannot teach is left out here, and is still scored."""

        def measured(laying: Path) -> Example:
            one, sweep = self._layings[laying], self._sweep(laying, optics)
            return make_example(one.folder.name, one.grade or 0, sweep, one.is_replica)

        self._say(f"Reading {len(self._layings)} sets of pictures")
        examples = {}
        for laying, found in zip(self._layings, attempts(measured, self._layings), strict=True):
            if isinstance(found, Example):
                examples[laying] = found
            elif self._layings[laying].is_replica:
                raise HemlightError(f"{laying}: {found}")
        return examples

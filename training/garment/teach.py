"""From a data set to a model of its type, with intervals set on garments that were held out."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import joblib
import msgspec
import numpy as np

from hemlight.calibration.scale import Scale
from hemlight.errors import HemlightError, naming
from hemlight.garment import faults
from hemlight.garment.background import EmptyTable
from hemlight.garment.dimensions import Dimensions
from hemlight.garment.landmarks import Layout, as_seen_by, describe, locate
from hemlight.garment.model import GarmentModel, Regression, TypeModel
from hemlight.garment.outline import Outline
from hemlight.garment.reading import PIXELS, read_garment
from hemlight.garment.things import find_outlines
from hemlight.garment.tucks import skew
from hemlight.photos import read_photo
from hemlight.training.garment.dataset import DataSet, digest
from hemlight.training.garment.examples import Example
from hemlight.training.garment.specialist import learn_type, other_things
from hemlight.training.garment.suspects import (
    Suspect,
    fault_of,
    misplaced,
    mistaped,
    outline_under,
    unlike_the_rest,
)
from hemlight.training.garment.tape import FEWEST_TAPED, fit_to_tape

FEWEST_LABELLED = 3
UNTAPED = Regression(reach=4, allowance=0.01)
"""For a visible measure that has been drawn, and never held against a tape."""
_FOLDS = 3
_LEAST_USUAL_SKEW, _FEWEST_FOR_SKEW = 0.01, 10
_NEAR_ENOUGH = 0.03
"""A known type keeps its labeller if, for unit area, that finds the labels this closely."""


@dataclass
class Lesson:
    """What came of teaching a type."""

    model: GarmentModel
    layouts: dict[Path, Layout] = field(default_factory=dict)
    """Each garment in millimetres, as read by a labeller that had not seen it."""
    tapes: dict[Path, dict[str, float]] = field(default_factory=dict)
    suspects: list[Suspect] = field(default_factory=list)


def teach(
    data: DataSet,
    base: GarmentModel,
    scale: Scale | None,
    seed: int = 0,
    say: Callable[[str], None] = lambda _: None,
) -> Lesson:
    """Add the data set's type to `base`, or improve it there. No other type changes."""
    if data.tapes and scale is None:
        raise HemlightError("tape values need a scale: give --mm-per-px or --calibration")
    return _Teacher(data, base, scale or PIXELS, seed, say).teach()


class _Teacher:
    def __init__(
        self, data: DataSet, base: GarmentModel, scale: Scale, seed: int, say: Callable[[str], None]
    ) -> None:
        self._data, self._base, self._scale, self._seed, self._say = data, base, scale, seed, say
        self._empty_table = EmptyTable(read_photo(data.empty_table)) if data.empty_table else None
        self._lesson = Lesson(base)

    def teach(self) -> Lesson:
        data, lesson = self._data, self._lesson
        self._say(f"Reading {len(data.landmarks.keys() | data.tapes.keys())} photos")
        examples, outlines = self._labelled()
        own = self._kept_labeller(examples, outlines) or self._new_labeller(examples, outlines)
        self._read_unlabelled(own)
        own = self._as_skewed_as_the_sites(own)
        self._say(f"Fitting the measures to {len(data.tapes)} taped garments")
        lesson.tapes = self._believable_tapes()
        own = fit_to_tape(
            own, [lesson.layouts[one] for one in lesson.tapes], [*lesson.tapes.values()]
        )
        taught_by = tuple(sorted({*own.taught_by, *map(digest, lesson.layouts)}))
        lesson.model = self._with(msgspec.structs.replace(own, taught_by=taught_by))
        return lesson

    def _with(self, own: TypeModel) -> GarmentModel:
        return GarmentModel(self._base.shared, self._base.types | {own.type.name: own})

    def _doubt(self, photo: Path, problem: str) -> None:
        self._lesson.suspects.append(
            Suspect(photo.relative_to(self._data.folder).as_posix(), problem)
        )

    def _labelled(self) -> tuple[dict[Path, Example], dict[Path, Outline]]:
        """The examples whose landmarks can be believed, and their outlines in full."""
        examples, outlines, data = {}, {}, self._data
        with ThreadPoolExecutor(min(joblib.cpu_count(), 4)) as pool:
            for photo, found in zip(
                data.landmarks, pool.map(self._outline, data.landmarks), strict=True
            ):
                if (fault := fault_of(found)) or found is None:
                    self._doubt(photo, str(fault))
                    continue
                outlines[photo] = found
                example = Example.labelled(
                    self._scale.to_mm(found.points),
                    data.type,
                    self._scale.to_mm(data.landmarks[photo]),
                )
                if problem := misplaced(example):
                    self._doubt(photo, problem)
                else:
                    examples[photo] = example
        photos = list(examples)
        for index, problem in unlike_the_rest(data.type, [data.landmarks[one] for one in photos]):
            self._doubt(photos[index], problem)
            del examples[photos[index]]
        return examples, outlines

    def _outline(self, photo: Path) -> Outline | None:
        image = read_photo(photo)
        with naming(photo):
            self._scale.check_frame(*image.shape[1::-1])
            outlines = find_outlines(image, self._empty_table)
        return outline_under(self._data.landmarks[photo], outlines)

    def _kept_labeller(
        self, examples: dict[Path, Example], outlines: dict[Path, Outline]
    ) -> TypeModel | None:
        garment_type, known = self._data.type, self._base.types.get(self._data.type.name)
        if known is None or known.type.landmarks != garment_type.landmarks:
            return None
        if known.specialist and len(examples) >= FEWEST_LABELLED:
            return None  # it may have seen these very garments, which would flatter the intervals
        # A correction holds only while the measures that it was fitted on stay where they were.
        regressions = known.regressions if known.type == garment_type else {}
        own = self._drawn(
            msgspec.structs.replace(known, type=garment_type, regressions=regressions)
        )
        layouts = {photo: self._laid_out(outlines[photo], own) for photo in examples}
        misses = [
            np.linalg.norm(layout.landmarks - np.asarray(examples[photo].landmarks), axis=1)
            / layout.root_area
            for photo, layout in layouts.items()
        ]
        if len(misses) >= FEWEST_LABELLED and np.median(misses, axis=0).max() > _NEAR_ENOUGH:
            return None
        self._lesson.layouts |= layouts
        return own

    def _new_labeller(
        self, examples: dict[Path, Example], outlines: dict[Path, Outline]
    ) -> TypeModel:
        if len(examples) < FEWEST_LABELLED:
            doubts = "".join(f"\n  {one.photo}: {one.problem}" for one in self._lesson.suspects)
            raise HemlightError(
                f"a new type needs landmarks on {FEWEST_LABELLED} photos or more, "
                f"and {self._data.folder} has {len(examples)} that can be used{doubts}"
            )
        self._say(f"Learning the landmarks from {len(examples)} photos")
        folds: list[Sequence[Path]] = [list(examples)[fold::_FOLDS] for fold in range(_FOLDS)]
        lessons = (
            [one for photo, one in examples.items() if photo not in held] for held in [[], *folds]
        )
        shared = self._base.shared.encoder
        others = other_things(shared, self._seed)
        own, *blind = joblib.Parallel(min(joblib.cpu_count(), _FOLDS + 1))(
            joblib.delayed(learn_type)(lesson, others, shared, self._seed) for lesson in lessons
        )
        for held, labeller in zip(folds, blind, strict=True):
            self._lesson.layouts |= {one: self._laid_out(outlines[one], labeller) for one in held}
        skews = np.array([skew(layout) for layout in self._lesson.layouts.values()])
        usual = np.quantile(skews, 0.9, axis=0) * (1.5 + 3 / len(skews)) + _LEAST_USUAL_SKEW
        return self._drawn(msgspec.structs.replace(own, type=self._data.type, usual_skew=usual))

    def _as_skewed_as_the_sites(self, own: TypeModel) -> TypeModel:
        """Real garments may lie less evenly than simulated ones, and be none the worse for it."""
        skews = [skew(layout) for layout in self._lesson.layouts.values()]
        if own.usual_skew is None or len(skews) < _FEWEST_FOR_SKEW:
            return own
        usual = np.maximum(own.usual_skew, 2 * np.quantile(skews, 0.75, axis=0))
        return msgspec.structs.replace(own, usual_skew=usual)

    def _drawn(self, own: TypeModel) -> TypeModel:
        drawn = {name: UNTAPED for name, one in own.type.measures.items() if not one.hidden}
        return msgspec.structs.replace(
            own,
            regressions=own.regressions
            | {name: one for name, one in drawn.items() if name not in own.regressions},
        )

    def _laid_out(self, outline: Outline, own: TypeModel) -> Layout:
        shape = describe(
            self._scale.to_mm(outline.points), self._base.shared.encoder, outline.blunt
        )
        return locate(as_seen_by(shape, own), own)

    def _read_unlabelled(self, own: TypeModel) -> None:
        """Read the photos that are taped, and have no landmarks to learn from."""
        model = self._with(own)
        for photo in self._data.tapes:
            if photo in self._lesson.layouts:
                continue
            image = read_photo(photo)
            with naming(photo):
                reading = read_garment(image, model, own.type.name, self._scale, self._empty_table)
            if reading and not reading.reasons:
                self._lesson.layouts[photo] = reading.layout
            elif photo not in self._data.landmarks:
                self._doubt(photo, reading.reasons[0] if reading else faults.NOTHING_FOUND)

    def _believable_tapes(self) -> dict[Path, dict[str, float]]:
        layouts = self._lesson.layouts
        tapes = {photo: dict(tape) for photo, tape in self._data.tapes.items() if photo in layouts}
        dimensions = {photo: Dimensions(layouts[photo]) for photo in tapes}
        for name in dict.fromkeys(name for tape in self._data.tapes.values() for name in tape):
            photos = [photo for photo, tape in tapes.items() if name in tape]
            if len(photos) < FEWEST_TAPED:
                self._say(
                    f"{name} is taped on {len(photos)} usable photos, and needs {FEWEST_TAPED}"
                )
                continue
            values_mm = np.array([tapes[photo][name] for photo in photos])
            for index, problem in mistaped(name, [dimensions[one] for one in photos], values_mm):
                self._doubt(photos[index], problem)
                del tapes[photos[index]][name]
        return tapes

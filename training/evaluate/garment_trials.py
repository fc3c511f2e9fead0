"""Reading a data set's garments with models that have not seen them."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from hemlight.calibration.scale import Scale
from hemlight.errors import HemlightError, naming
from hemlight.garment.background import EmptyTable
from hemlight.garment.model import GarmentModel, TypeModel
from hemlight.garment.reading import PIXELS, Reading, measurement, read_garment
from hemlight.garment.records import Measurement
from hemlight.photos import read_photo
from hemlight.training.evaluate.folds import held_out_folds
from hemlight.training.garment.dataset import DataSet, digest
from hemlight.training.garment.teach import teach

Results = dict[Path, Measurement]
_FEWEST_TO_TELL_APART = 3
"""So many equal tape values are taken for one garment, laid again."""


class GarmentTrials:
    def __init__(
        self, data: DataSet, scale: Scale | None, folds: int, seed: int, say: Callable[[str], None]
    ) -> None:
        if data.tapes and scale is None:
            raise HemlightError("tape values need a scale: give --mm-per-px or --calibration")
        self.data, self.scale, self._most_folds = data, scale, folds
        self.seed, self._say = seed, say
        self.photos = [one for one in data.photos if one in data.landmarks or one in data.tapes]
        if not self.photos:
            raise HemlightError(f"{data.folder} has no photo with landmarks or tape values")
        self._digests = {photo: digest(photo) for photo in self.photos}
        self._empty_table = EmptyTable(read_photo(data.empty_table)) if data.empty_table else None
        self.readings: dict[Path, Reading] = {}
        """Of each photo with a garment in it, by the first model that read it."""

    def score(self, model: GarmentModel, photos: list[Path] | None = None) -> Results:
        results, name = {}, self.data.type.name
        for photo in self.photos if photos is None else photos:
            image, table = read_photo(photo), self._empty_table
            with naming(photo):
                reading = read_garment(image, model, name, self.scale or PIXELS, table)
            results[photo] = measurement(reading, model, self.scale, name)
            if reading:
                self.readings.setdefault(photo, reading)
        return results

    def has_taught(self, own: TypeModel) -> bool:
        """Whether a model learned from any of these photos."""
        return not set(own.taught_by).isdisjoint(self._digests.values())

    @cached_property
    def folds(self) -> list[list[Path]]:
        """Each fold's photos."""
        signs = {photo: list(self._signs(photo)) for photo in self.photos}
        is_labelled = [photo in self.data.landmarks for photo in self.photos]
        return held_out_folds(signs, is_labelled, self._most_folds, self.seed)

    def cross_validate(self, base: GarmentModel) -> tuple[Results, TypeModel]:
        """The results, and the last fold's model. Each fold's is taught on top of `base`."""
        results: Results = {}
        self.readings.clear()
        for number, (held, rest) in enumerate(splits := list(self.splits()), 1):
            self._say(f"Training without fold {number} of {len(splits)}")
            try:
                model = teach(rest, base, self.scale, self.seed).model
            except HemlightError as error:
                raise HemlightError(f"with fold {number} held out, {error}") from error
            results |= self.score(model, held)
        return {photo: results[photo] for photo in self.photos}, model.types[self.data.type.name]

    def splits(self) -> Iterator[tuple[list[Path], DataSet]]:
        """Each fold's photos, and the data set without them."""
        data = self.data
        if len(self.folds) < 2:
            raise HemlightError("cross-validation needs photos of two garments or more")
        for held in self.folds:
            landmarks = {one: points for one, points in data.landmarks.items() if one not in held}
            tapes = {one: tape for one, tape in data.tapes.items() if one not in held}
            yield held, replace(data, landmarks=landmarks, tapes=tapes)

    def _signs(self, photo: Path) -> Iterator[Hashable]:
        """What it shares with its copies, and with other photos of its garment."""
        yield self._digests[photo]
        if len(tape := self.data.tapes.get(photo, {})) >= _FEWEST_TO_TELL_APART:
            yield frozenset(tape.items())

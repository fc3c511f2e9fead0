"""The garment model: an encoder that all types share, and the weights of each type."""

import functools
from pathlib import Path

import msgspec

from hemlight.arrays import Floats
from hemlight.errors import HemlightError
from hemlight.files import check_format
from hemlight.garment.crf import Crf
from hemlight.garment.encoder import Encoder, Linear
from hemlight.garment.types import GarmentType
from hemlight.garment.weights import from_json, to_json
from hemlight.model.bundle import read_section

FORMAT = 1
SECTION = "garment"
BALLOT = 4
"""The numbers in each vote for a landmark."""
_SHARED = "shared.json"


class Regression(msgspec.Struct, frozen=True, omit_defaults=True):
    """A Lasso for one measure, and the size of its interval."""

    reach: float
    """The interval's half-width, in multiples of the reading's own standard error."""
    intercept_mm: float = 0.0
    weights: dict[str, float] = {}
    """By the names of `Dimensions`; all others are zero."""
    geometric: bool = True
    """Whether the Lasso corrects the measure's own geometry, or predicts all of it."""
    sizes_mm: tuple[float, float] = (1.0, 1e6)
    """The range of the square root of the area, among the garments that it was fitted to."""
    allowance: float = 0.0
    """A further share of the value, for what has never been held against a real tape."""


class TypeModel(msgspec.Struct, frozen=True, omit_defaults=True):
    """With `extrema` set this is the published method, which has no use for `votes`."""

    type: GarmentType
    crf: Crf
    votes: Linear | None = None
    """For each landmark: its offset along and across the edge, the log of that offset's error,
    and how far beyond the place where it shows the seam itself may be buried."""
    extrema: int = 0
    regressions: dict[str, Regression] = {}
    usual_skew: Floats | None = None
    """For each pair of landmarks, how unlike its mirror image it may be on a well-laid garment."""
    taught_by: tuple[str, ...] = ()
    """A digest of each photo that it learned from, so that it is never scored on them."""
    specialist: "Shared | None" = None
    """A taught type's own small network, which reads the shared one's features. It lets a type
    be added without changing what any other type measures."""

    def __post_init__(self) -> None:
        rows, parts = len(self.crf.unary), len(self.type.parts)
        shapes = [self.crf.unary.shape, self.crf.pairwise.shape]
        wanted: list[tuple[int, ...]] = [(rows, parts), (rows if self.crf.closed else parts, parts)]
        if self.votes is not None:
            shapes += [self.votes.weights.shape, self.votes.bias.shape]
            wanted += [(rows - 1, BALLOT * parts), (BALLOT * parts,)]
        if shapes != wanted:
            raise ValueError(f"the weights of {self.type.name} do not fit its parts")

    @property
    def published(self) -> bool:
        return self.extrema > 0


class Shared(msgspec.Struct, frozen=True):
    """An encoder and the heads that belong to no one type. A specialist has the same parts."""

    encoder: Encoder
    faults: Linear
    recogniser: Linear
    """Scores each of `type_names`, and last, anything else."""
    type_names: list[str]
    format: int = FORMAT


class GarmentModel(msgspec.Struct, frozen=True):
    shared: Shared
    types: dict[str, TypeModel]

    def members(self) -> dict[str, bytes]:
        """The model as a section of a bundle."""
        files = {f"type-{name}.json": to_json(model) for name, model in self.types.items()}
        return {_SHARED: to_json(self.shared), **files}

    def type_named(self, typed: str) -> str:
        """The name of a type, from the way that someone typed it: T-Shirt is `tshirt`."""
        if typed in self.types:
            return typed
        for name in self.types:
            if _letters(name) == _letters(typed):
                return name
        raise HemlightError(f"the model has no type {typed!r}; it has {', '.join(self.types)}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def read_model(bundle: Path | None = None) -> GarmentModel:
    """Read the garment model of a bundle, or the starter model."""
    members = read_section(bundle, SECTION)
    named = f"the garment model in {bundle}" if bundle else "the starter garment model"
    try:
        check_format(msgspec.json.decode(members[_SHARED]), FORMAT)
        shared = from_json(members[_SHARED], Shared)
        files = [f"type-{name}.json" for name in shared.type_names]
        files += [file for file in members if file.startswith("type-") and file not in files]
        types = {own.type.name: own for own in (from_json(members[f], TypeModel) for f in files)}
    except KeyError as error:
        raise HemlightError(f"{named} lacks {error}") from error
    except (HemlightError, ValueError) as error:
        raise HemlightError(f"{named} cannot be used: {error}") from error
    return GarmentModel(shared, types)


starter_model = functools.cache(read_model)

"""The models in a report, each with how it was scored, and whether one is surely better."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, Literal, TypeVar

import numpy as np
from scipy import stats

Result = TypeVar("Result")
NEW, IN_SERVICE, PUBLISHED = "New", "In service", "Published method"


@dataclass(frozen=True)
class Contender(Generic[Result]):
    title: str
    basis: str
    """How it was scored, as a sentence."""
    results: dict[Path, Result]
    cautions: list[str] = field(default_factory=list)
    """Why its figures may be better than it is."""

    def in_words(self) -> list[str]:
        return [f"{self.title}: {self.basis}", *(f"  Caution: {one}" for one in self.cautions)]


@dataclass(frozen=True)
class Difference:
    """The new model's mean error less that of the one in service, with its 95% bound."""

    samples: int
    new: float
    in_service: float
    bound: float
    finding: Literal["better", "worse", "not clearly different"]

    def in_words(self) -> str:
        return f"Beside the model in service, the new one is {self.finding}."


def difference(new: Mapping[Path, float], in_service: Mapping[Path, float]) -> Difference | None:
    """On the samples that both could read, so that neither gains by refusing the hard ones."""
    pairs = np.array([(error, in_service[key]) for key, error in new.items() if key in in_service])
    if len(pairs) < 3:
        return None
    gaps = pairs[:, 0] - pairs[:, 1]
    bound = float(stats.t.ppf(0.975, len(gaps) - 1) * gaps.std(ddof=1) / np.sqrt(len(gaps)))
    ours, theirs = pairs.mean(axis=0).tolist()
    if abs(ours - theirs) <= bound:
        return Difference(len(pairs), ours, theirs, bound, "not clearly different")
    return Difference(len(pairs), ours, theirs, bound, "better" if ours < theirs else "worse")


def name_of(bundle: Path | None) -> str:
    return bundle.name if bundle else "the starter model"


def as_it_stands(bundle: Path | None, is_trained_on_these: bool) -> tuple[str, list[str]]:
    """The basis and the cautions for a model that is scored with no training."""
    basis = f"{name_of(bundle)}, scored as it stands."
    if is_trained_on_these:
        return basis, [
            f"{name_of(bundle)} was trained on this data set, so its figures flatter it."
        ]
    return basis, []


def set_aside(bundle: Path | None, samples: str) -> str:
    """Why the bundle that was asked for is not the one that is scored."""
    why = f"was trained on these {samples}, so it is not scored on them."
    return f"{bundle.name} {why} " if bundle else ""


def cross_validated(folds: int, samples: str) -> str:
    return (
        f"Cross-validated in {folds} folds: each of the {samples} is read by a model that was "
        "trained on the other folds alone."
    )

"""A smoothness model: the scale that gives a grade for a severity, and what was learned on top."""

import functools
import itertools
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import numpy as np

from hemlight.arrays import Floats
from hemlight.errors import HemlightError
from hemlight.files import check_format
from hemlight.model.bundle import read_section, read_sections, write_bundle
from hemlight.smoothness.features import Method
from hemlight.smoothness.grades import GRADES, rank_of
from hemlight.smoothness.optics import Optics
from hemlight.smoothness.survey import Habits

if TYPE_CHECKING:
    import onnxruntime

FORMAT = 1
SECTION = "smoothness"
OVERSHOOT = 0.3


class GradeScale(msgspec.Struct, frozen=True):
    """Grades at rising severities. Between and beyond them it runs in straight lines."""

    severities: list[float]
    grades: list[float]

    def __post_init__(self) -> None:
        rising = all(low < high for low, high in itertools.pairwise(self.severities))
        if not (rising and len(self.severities) == len(self.grades) >= 2):
            raise ValueError("a scale needs two or more rising severities, each with a grade")

    def score(self, severity: float) -> float:
        index = np.clip(np.searchsorted(self.severities, severity), 1, len(self.grades) - 1)
        low, high = self.severities[index - 1 : index + 1]
        first, second = self.grades[index - 1 : index + 1]
        return first + (second - first) * (severity - low) / (high - low)

    def grader_inputs(self, features: Floats | list[float]) -> Floats:
        """Relief features with the severity replaced by its rank, which a grader then corrects."""
        # Cloth far smoother than SA-5 is labelled 5, and must not look like a large correction.
        score = np.clip(self.score(features[0]), GRADES[0] - OVERSHOOT, GRADES[-1] + OVERSHOOT)
        return np.array([rank_of(score), *features[1:]])


class Example(msgspec.Struct, frozen=True):
    """One laying of a replica or a graded specimen, kept so that more can be added later."""

    name: str
    grade: float
    is_replica: bool
    features: dict[Method, list[float]]
    habits: Habits
    digest: str = ""
    """Of its pictures' files, if it came from any."""

    @property
    def severity(self) -> float:
        return self.features["relief"][0]


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The contents of `model.json`; docs/smoothness-formats.md describes each field."""

    format: int = FORMAT
    method: Method = "relief"
    provisional: bool = False
    optics: Optics
    habits: Habits
    scale: GradeScale
    margin: Annotated[float, msgspec.Meta(gt=0)]
    familiar: list[tuple[float, float]] = []


@dataclass(frozen=True)
class SmoothnessModel:
    """Settings, an ONNX grader if specimens have been learned, and the examples behind them."""

    settings: Settings
    grader: bytes | None = None
    examples: tuple[Example, ...] = ()

    def score(self, features: Floats) -> float:
        """Run the ONNX grader on one specimen's features."""
        (expected,) = self._session.get_inputs()
        if not len(features) == len(self.settings.familiar) == expected.shape[1]:
            raise HemlightError("the smoothness model's settings and its grader do not match")
        if self.settings.method == "relief":
            features = self.settings.scale.grader_inputs(features)
        (scores,) = self._session.run(["score"], {"features": features[None].astype(np.float32)})
        return float(scores.item())

    def is_familiar(self, features: Floats) -> bool:
        """Whether the grader was trained on specimens like this one."""
        ranges = zip(features, self.settings.familiar, strict=True)
        return all(low <= value <= high for value, (low, high) in ranges)

    def members(self) -> dict[str, bytes]:
        """The files of a bundle's smoothness section."""
        members = {"model.json": msgspec.json.format(msgspec.json.encode(self.settings)) + b"\n"}
        if self.grader:
            members["grader.onnx"] = self.grader
        if self.examples:
            members["examples.json"] = msgspec.json.encode(self.examples)
        return members

    def save(self, bundle: Path) -> None:
        """Write a bundle. If there is one at that path, its other sections are kept."""
        kept = read_sections(bundle) if zipfile.is_zipfile(bundle) else {}
        write_bundle(bundle, kept | {SECTION: self.members()})

    @functools.cached_property
    def _session(self) -> "onnxruntime.InferenceSession":
        import onnxruntime  # slow to import, and a model of replicas alone does without it

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a pool would spin, and one row is no work
        try:
            session = onnxruntime.InferenceSession(self.grader, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors have no base class of their own
            raise HemlightError(f"the smoothness model's grader is damaged: {error}") from error
        return session


def load_model(bundle: Path | None = None) -> SmoothnessModel:
    """Read a bundle's smoothness model, or the starter."""
    members = read_section(bundle, SECTION)
    try:
        check_format(msgspec.json.decode(text := members.get("model.json", b"")), FORMAT)
        settings = msgspec.json.decode(text, type=Settings)
        examples = msgspec.json.decode(members.get("examples.json", "[]"), type=tuple[Example, ...])
    except (ValueError, RecursionError, HemlightError) as error:
        raise HemlightError(f"the smoothness model in {bundle} is not valid: {error}") from error
    if bool(settings.familiar) != ("grader.onnx" in members):
        raise HemlightError(f"{SECTION}/model.json and grader.onnx in {bundle} do not match")
    return SmoothnessModel(settings, members.get("grader.onnx"), examples)


@functools.cache
def starter_model() -> SmoothnessModel:
    return load_model()

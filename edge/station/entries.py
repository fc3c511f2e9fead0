"""What the records hold. docs/formats-box.md describes each field."""

import datetime
from typing import Literal

from msgspec import Struct

from hemlight.rig.signals import Signal
from hemlight.spec.chart import Limits
from hemlight.spec.lengths import Unit
from hemlight.spec.ruling import Findings, Ruling, with_tapes
from hemlight.spec.style import Release
from hemlight.spec.verdict import Check, Outcome, checks_of

Purpose = Literal["production", "trial", "repeat"]


class Terms(Struct, frozen=True):
    """What a garment was held against, and with what."""

    style: str
    size: str
    type: str
    unit: Unit
    limits: dict[str, Limits]
    advisory: tuple[str, ...]
    waived: tuple[str, ...]
    lowest_grade: float | None
    release: Release | None
    model: str
    smoothness_model: str
    calibration: str
    software: str
    simulated: bool
    update: str = ""
    """The name of the last update that the box had taken, if any."""


class Overrule(Struct, frozen=True):
    at: str
    supervisor: str
    verdict: Outcome
    reason: str


class Inspection(Struct, frozen=True, kw_only=True):
    number: int = 0
    first: int | None = None
    """The first attempt at the same garment, if this is not it."""
    at: str
    date_trusted: bool
    lot: str
    operator: str
    purpose: Purpose
    lamp: Signal
    terms: Terms
    findings: Findings
    ruling: Ruling
    flagged: bool = False
    """Whether the next check of the template failed."""
    overrules: tuple[Overrule, ...] = ()

    @property
    def garment(self) -> int:
        return self.first or self.number

    @property
    def verdict(self) -> Outcome:
        """As it stands, after any overrule."""
        return self.overrules[-1].verdict if self.overrules else self.ruling.verdict

    @property
    def read_checks(self) -> list[Check]:
        """As the camera read them."""
        return checks_of(self.findings.measures, self.terms.limits)

    @property
    def checks(self) -> list[Check]:
        """With the tape's values where there are any."""
        return checks_of(with_tapes(self.findings, self.read_checks), self.terms.limits)


class ShiftCheck(Struct, frozen=True):
    at: str
    boot: str
    uptime_s: float
    operator: str
    calibration: str
    errors_mm: list[float]
    passed: bool
    after: int = 0
    """The number of the last inspection before it."""


def timestamp() -> str:
    return datetime.datetime.now().astimezone().isoformat(timespec="seconds")

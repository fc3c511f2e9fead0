"""Which measure a row's name means. A name with one unknown word means none."""

import functools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from hemlight.errors import HemlightError
from hemlight.files import read_file
from hemlight.spec.lengths import MM_PER_UNIT, NUMBER, UNIT, amounts, without_unit
from hemlight.spec.sheets import as_text

Girth = Literal["flat", "round", "unclear"]

_CODE = re.compile(r"^(?:\(?[a-z]\)?|[a-z]{0,3}-?\d+[a-z]?)[.):]? |\([a-z]\d*\)$")
_OFFSET = re.compile(rf"({NUMBER} ?{UNIT})(?![a-z])")
_SAME_PLACE_MM = 15
_USUAL_NAMES = Path(__file__).with_suffix(".toml")


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    measures: tuple[str, ...]
    """The first that the garment type has is meant."""
    names: tuple[str, ...]
    may_say: tuple[str, ...] = ()
    only_with: str | None = None
    offset_mm: float | None = None
    widest_flat_mm: float | None = None
    """Given for the measures that are half of a way round the garment."""


class GirthWords(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    half: tuple[str, ...]
    flat: tuple[str, ...]
    round: tuple[str, ...]
    whole: tuple[str, ...]
    filler: tuple[str, ...]


@dataclass(frozen=True)
class Meaning:
    measure: str | None
    girth: Girth | None
    """Whether the row says that it is flat or a circumference."""
    widest_flat_mm: float | None = None


class Names(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The table in names.toml."""

    format: Literal[1]
    filler: tuple[str, ...]
    elsewhere: tuple[str, ...]
    not_stretched: tuple[str, ...]
    girth: GirthWords
    rules: tuple[Rule, ...] = msgspec.field(name="rule")

    def meaning(self, name: str, remarks: Sequence[str], measures: Collection[str]) -> Meaning:
        """What a row measures, by its name and by the other text on its line."""
        text = _CODE.sub(" ", without_unit(name).lower())
        offsets_mm = [
            amount.magnitude * MM_PER_UNIT[amount.unit]
            for written in _OFFSET.findall(text)
            for amount in amounts(written)
            if amount.unit
        ]
        words = _without(_words(text), self.not_stretched)
        beside = _without(_words(" ; ".join(remarks).lower()), self.not_stretched)
        if not _says(f"{words} {beside}", self.elsewhere):
            spoken = Counter(_without(words, self.filler).split())
            for rule in (*self.rules, *self._own_names(measures)):
                measure = next((name for name in rule.measures if name in measures), None)
                applies = measure and rule.only_with in (None, *measures)
                if applies and self._fits(rule, spoken, offsets_mm):
                    girth = self._girth(words, beside, "round") if rule.widest_flat_mm else None
                    return Meaning(measure, girth, rule.widest_flat_mm)
        return Meaning(None, self._girth(words, beside, "unclear"))

    def speaks_of_circumferences(self, note: str) -> bool:
        return self._girth("", _words(note.lower()), "round") == "round"

    def _own_names(self, measures: Iterable[str]) -> Iterator[Rule]:
        """A measure answers to its own name, so a type of the user's own needs no rules."""
        for measure in measures:
            words = _without(_words(measure.lower()), self.filler)
            yield Rule((measure,), (words,))

    def _fits(self, rule: Rule, spoken: Counter[str], offsets_mm: Sequence[float]) -> bool:
        names = [
            Counter(words) for words in map(str.split, rule.names) if spoken.keys() >= {*words}
        ]
        if not names:
            return False
        for offset_mm in offsets_mm:
            if rule.offset_mm is None or abs(offset_mm - rule.offset_mm) > _SAME_PLACE_MM:
                return False
        extras = [*rule.may_say, *self.girth.flat]
        if rule.widest_flat_mm:
            extras += [word for words in msgspec.structs.astuple(self.girth) for word in words]
        allowed = set(" ".join(extras).split())
        return any(name <= spoken and set(spoken - name) <= allowed for name in names)

    def _girth(self, words: str, beside: str, if_whole: Girth) -> Girth | None:
        everything = f"{words} ; {beside}"
        if _says(everything, self.girth.half):
            return "flat"
        flat = _says(everything, self.girth.flat)
        if _says(everything, self.girth.round):
            return "unclear" if flat else "round"
        if _says(words, self.girth.whole):
            return "unclear" if flat else if_whole
        return "flat" if flat else None


@functools.cache
def read_names(path: Path = _USUAL_NAMES) -> Names:
    """A table of names: by default, the one that comes with Hemlight."""
    content = read_file(path, 1)
    try:
        return msgspec.toml.decode(as_text(content), type=Names)
    except (ValueError, HemlightError) as error:
        raise HemlightError(f"{path} is not a usable table of names: {error}") from error


def _words(text: str) -> str:
    return " ".join(re.findall(r"\d+/\d+|[^\W_]+", _OFFSET.sub(" ", text)))


def _says(words: str, phrases: Iterable[str]) -> bool:
    return any(f" {phrase} " in f" {words} " for phrase in phrases)


def _without(words: str, phrases: Iterable[str]) -> str:
    for phrase in sorted(phrases, key=len, reverse=True):
        words = f" {words} ".replace(f" {phrase} ", " ").strip()
    return words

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
_TIMES = r"[x*\N{MULTIPLICATION SIGN}]"
_DOUBLED = re.compile(rf"(?<!\d)(?<!\d ){_TIMES} ?2(?=\)|$)|^2 ?{_TIMES} (?=[a-z])")
_HALVED = re.compile(r"\b1 / 2\b|(?<=[a-z)]) ?/ ?2(?=\)|$)")
_OFFSET = re.compile(rf"({NUMBER} ?{UNIT})(?![a-z])")
_PLACING = re.compile(rf"{_OFFSET.pattern}\.? (?=below|above|down|up|under|from)")
_SAME_PLACE_MM = 15
_USUAL_NAMES = Path(__file__).with_suffix(".toml")


class Rule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    measures: tuple[str, ...]
    """The first that the garment type has is meant."""
    names: tuple[str, ...]
    may_say: tuple[str, ...] = ()
    never_says: tuple[str, ...] = ()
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
    halved_chart: tuple[str, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return (*self.half, *self.flat, *self.round, *self.whole, *self.filler)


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
    not_round: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    of_any_part: tuple[str, ...] = ()

    def meaning(
        self, name: str, remarks: Sequence[str], measures: Collection[str], section: str = ""
    ) -> Meaning:
        """What a row measures, by its name, the other text on its line, and the title above it."""
        text = _CODE.sub(" ", _with_girth_in_words(without_unit(name)))
        words = _without(_words(text), self.not_stretched)
        spoken = Counter(_without(words, self.filler).split())
        beside = [self._aside(remark) for remark in remarks]
        if not self._is_elsewhere(" ; ".join([words, *beside]), spoken, [*remarks, section]):
            for rule in self._rules_for(measures):
                if self._fits(rule, spoken, _lengths_mm(_OFFSET, text)):
                    if self._is_moved(rule, remarks, measures):
                        break
                    girth = self._girth(words, beside, "round") if rule.widest_flat_mm else None
                    return Meaning(rule.measures[0], girth, rule.widest_flat_mm)
        return Meaning(None, self._girth(words, beside, "unclear"))

    def speaks_of_circumferences(self, note: str) -> bool:
        words = self._aside(note)
        return _says(words, self.girth.round) and not _says(words, self.girth.half)

    def speaks_of_halves(self, note: str) -> bool:
        return _says(self._aside(note), self.girth.halved_chart)

    def _aside(self, text: str) -> str:
        return _without(_words(_with_girth_in_words(text)), (*self.not_stretched, *self.not_round))

    def _is_elsewhere(self, words: str, spoken: Counter[str], titles: Iterable[str]) -> bool:
        """Whether the row says so, or a title does: `Length` under `POCKET` is the pocket's."""
        is_vague = spoken.keys() <= {*self.of_any_part, *self.girth.words}
        for title in filter(None, titles):
            said = _without(self._aside(title), self.filler)
            is_part = len(said.split()) <= 3 and _says(re.sub(r"s\b", "", said), self.parts)
            if said in self.elsewhere or (is_vague and is_part):
                return True
        return _says(words, self.elsewhere)

    def _is_moved(self, rule: Rule, remarks: Sequence[str], measures: Collection[str]) -> bool:
        """Whether a remark, such as `10 cm below the armhole`, puts the measure somewhere else."""
        text = " ; ".join(remarks).lower()
        alike = [one for one in self._rules_for(measures) if one.measures == rule.measures]
        return _says(_words(text), rule.never_says) or any(
            all(abs(mm - (one.offset_mm or 0)) > _SAME_PLACE_MM for one in alike)
            for mm in _lengths_mm(_PLACING, text)
        )

    def _rules_for(self, measures: Collection[str]) -> Iterator[Rule]:
        """Those that apply to a type, each with the one measure that it means there."""
        for rule in self.rules:
            meant = tuple(name for name in rule.measures if name in measures)
            if meant and rule.only_with in (None, *measures):
                yield msgspec.structs.replace(rule, measures=meant[:1])
        # A measure answers to its own name, so a type of the user's own needs no rules.
        for measure in measures:
            yield Rule((measure,), (_without(_words(measure.lower()), self.filler),))

    def _fits(self, rule: Rule, spoken: Counter[str], offsets_mm: Sequence[float]) -> bool:
        names = [
            Counter(words) for words in map(str.split, rule.names) if spoken.keys() >= {*words}
        ]
        if not names:
            return False
        for offset_mm in offsets_mm:
            if rule.offset_mm is None or abs(offset_mm - rule.offset_mm) > _SAME_PLACE_MM:
                return False
        girths = self.girth.words if rule.widest_flat_mm else self.girth.flat
        allowed = {*" ".join(rule.may_say).split(), *girths}
        return any(name <= spoken and set(spoken - name) <= allowed for name in names)

    def _girth(self, words: str, beside: Sequence[str], if_whole: Girth) -> Girth | None:
        everything = " ; ".join([words, *beside])
        if _says(words, self.girth.half):
            return "flat"
        # Beside the name, "half" may as well be half an inch.
        flat = _says(everything, (*self.girth.flat, *self.girth.half))
        if _says(everything, self.girth.round):
            # A whole sentence may say "around" of anything.
            labels = (one for one in beside if len(_without(one, self.filler).split()) <= 2)
            is_clear = any(_says(label, self.girth.round) for label in (words, *labels))
            return "round" if is_clear and not flat else "unclear"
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


def _with_girth_in_words(text: str) -> str:
    """So that `1 / 2 chest` and `2 x chest` are not taken to begin with a code."""
    return _DOUBLED.sub(" doubled ", _HALVED.sub(" 1/2", text.lower())).strip()


def _lengths_mm(pattern: re.Pattern[str], text: str) -> list[float]:
    found = (amount for written in pattern.findall(text) for amount in amounts(written))
    return [amount.magnitude * MM_PER_UNIT[amount.unit] for amount in found if amount.unit]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\d+/\d+|[^\W_]+", _OFFSET.sub(" ", text)))


def _says(words: str, phrases: Iterable[str]) -> bool:
    return any(f" {phrase} " in f" {words} " for phrase in phrases)


def _without(words: str, phrases: Iterable[str]) -> str:
    for phrase in sorted(phrases, key=len, reverse=True):
        words = f" {words} ".replace(f" {phrase} ", " ").strip()
    return words

"""Lengths as people write them: `52,5`, `20 1/2"`, `+1/-0.5 cm`."""

import functools
import re
from dataclasses import dataclass
from typing import Literal

from hemlight.errors import HemlightError
from hemlight.spec.sheets import Cell

Unit = Literal["mm", "cm", "in"]
MM_PER_UNIT: dict[Unit, float] = {"mm": 1.0, "cm": 10.0, "in": 25.4}

_SPELLINGS: dict[Unit, str] = {
    "mm": r"mm|millimet(?:er|re)s?",
    "cm": r"cms?|centimet(?:er|re)s?",
    "in": r'inch(?:es)?|ins?|"',
}
UNIT = "(?:{})".format("|".join(_SPELLINGS.values()))
NUMBER = r"(?:(?:\d+[ -])?\d+ ?/ ?\d+|\d+(?:[.,]\d*)?(?:e[-+]\d\d?)?|[.,]\d+)"
_PLUS_MINUS = re.compile(r"\+ ?/? ?-|- ?/ ?\+")
_AMOUNT = rf"([-+±]?) ?({NUMBER}) ?(?:({UNIT})\.?|(%))?"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{4}}([-/.])\d\d?\1\d\d?([ t].*)?|\d\d?([-/.])\d\d?\3(\d\d){{1,2}}( .*)?"
    rf"|\d\d?[-. ]+{_MONTH}([- ]\d+)?|{_MONTH}[- ]\d+"
)
_NOT_APPLICABLE = re.compile(r"n[/. ]?[ar]\.?|-+|/|x|none|nil|not (applicable|required)")


@dataclass(frozen=True)
class Amount:
    magnitude: float
    sign: str
    """As written: `+`, `-`, `±` or none."""
    unit: Unit | None
    percent: bool

    @property
    def value(self) -> float:
        return -self.magnitude if self.sign == "-" else self.magnitude


@functools.lru_cache(maxsize=4096)
def amounts(text: str) -> tuple[Amount, ...]:
    """The one or two amounts that are the whole of a text, or none if it is anything else."""
    text = _PLUS_MINUS.sub("±", text.lower().removeprefix("'"))
    if negative := re.fullmatch(r"\((\d[^()]*)\)", text):  # as accountants write it
        text = f"-{negative[1]}"
    for pattern in (_AMOUNT, rf"{_AMOUNT} ?[/,;(]? ?(?=[-+±]){_AMOUNT}\)?"):
        if match := re.fullmatch(pattern, text):
            groups = match.groups()
            found = [_amount(*groups[start : start + 4]) for start in range(0, len(groups), 4)]
            if None not in found:
                return tuple(amount for amount in found if amount)
    return ()


def read_amount(cell: Cell) -> Amount:
    """The cell's one amount."""
    found = amounts(cell.text)
    if len(found) != 1:
        raise unreadable(cell)
    return found[0]


def unreadable(cell: Cell) -> HemlightError:
    if is_date(cell.text):
        return cell.error(
            "is a date, which is what a spreadsheet makes of 1/2 or 6/7: "
            "format the cell as text and type it again"
        )
    return cell.error("is not one number, such as 52.5, 52,5 or 20 1/2")


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text.lower()))


def does_not_apply(text: str) -> bool:
    return bool(_NOT_APPLICABLE.fullmatch(text.lower()))


def units_named(text: str) -> set[Unit]:
    """The units that a heading or a note declares. One that follows a number declares nothing."""
    text = re.sub(rf"(?<![\w.-]){NUMBER}[ -]?{UNIT}(?![a-z])", " ", text.lower())
    # "in" and a quotation mark mean inches only where they can mean nothing else.
    text = re.sub(
        r'(?:^|(?<=[(\[:=/,_])|(?<=\bin )) ?(?:ins?\.?|") ?(?=$|[)\],;/])', " inch ", text
    )
    words = re.findall("[a-z]+", text)
    return {unit for word in words if word not in ("in", "ins") and (unit := _unit(word))}


def without_unit(text: str) -> str:
    """A heading or a name, less a unit such as `(cm)` or `in inches`."""
    bracketed = rf"[(\[] ?(?:in |units?:? )?{UNIT}\.? ?[)\]]"
    trailing = rf"(?<!\d)(?:,? in |[ ,/_]+){UNIT}\.?$"
    return " ".join(re.sub(f"(?i){bracketed}|{trailing}", " ", text).split())


def in_unit(length_mm: float, unit: Unit) -> str:
    """A length's number, to about a tenth of a millimetre, in a way that shows eighths exactly."""
    decimals = {"mm": 1, "cm": 2, "in": 3}[unit]
    return f"{round(length_mm / MM_PER_UNIT[unit], decimals):g}"


def _unit(word: str) -> Unit | None:
    return next((unit for unit, forms in _SPELLINGS.items() if re.fullmatch(forms, word)), None)


def _amount(sign: str, number: str, unit: str | None, percent: str | None) -> Amount | None:
    if "/" in number:
        *whole, numerator, denominator = map(int, re.findall(r"\d+", number))
        # Anything else is a typing slip, as in 61/2, or a pair of numbers.
        if denominator not in (2, 4, 8, 16, 32, 64) or not 0 < numerator < denominator:
            return None
        magnitude = sum(whole) + numerator / denominator
    else:
        magnitude = float(number.replace(",", "."))
    return Amount(magnitude, sign, _unit(unit or ""), bool(percent))

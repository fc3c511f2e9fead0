"""What a column holds, by its heading."""

import functools
import re
from enum import Enum, auto

from hemlight.spec.lengths import UNIT, without_unit


class Role(Enum):
    NAME = auto()
    SIZE = auto()
    """Headed by a size, and holding that size's values."""
    SIZE_NAMES = auto()
    """Holding sizes, in a chart that has a line for each size and measure."""
    NOMINAL = auto()
    MINIMUM = auto()
    MAXIMUM = auto()
    TOLERANCE = auto()
    PLUS = auto()
    MINUS = auto()
    GRADE = auto()
    UNIT = auto()
    ASIDE = auto()
    """Known, and no part of the limits."""
    UNKNOWN = auto()


TOLERANCES = (Role.TOLERANCE, Role.PLUS, Role.MINUS)

_LETTERED = r"(?:[2-9]?x*[sl]|m|\dx|(?:(?:x+|extra)[- ]?)?(?:small|large)|medium|med|nb)[tp]?"
_ONE_SIZE = r"one ?size|o/?s|osf[am]|free(?: size)?"
_NUMBERED = (
    r"(?:(?:eu|uk|us|w|t) ?)?\d{1,3}(?:[-/x ]+l?\d{1,3})? ?(?:[a-z]|yrs?|years?|mo?s?|months?|cm)?"
)
_LETTERED_SIZE = re.compile(rf"{_LETTERED}(?: ?[-/] ?{_LETTERED})?|{_ONE_SIZE}")
_SIZE = re.compile(rf"(?:{_LETTERED_SIZE.pattern}|{_NUMBERED})(?:[ /(]+{_NUMBERED}\)?)?")
_LETTERS = re.compile(r"M|X*[SL]|(?P<count>\d)X[SL]?")
_BASE_MARK = re.compile(r"(?i)[(\[]?\b(?:base|sample)(?: size)?\b[)\]:]?|^size\b:?|[*\[\]]")

_TOLERANCE = re.compile(r"(?<![a-z])(?:tols?|toleran[a-z]+)(?![a-z])|^allowance")
_SIGNS = re.compile(r"(?:[-+±/() ]|plus|minus)+")
_WORDS = {
    Role.SIZE_NAMES: r"sizes?( name| label)?",
    Role.NAME: (
        r"((p ?o ?m|points?|of|measur[a-z]+|meas|description|name|dimensions?|position|item|code"
        r"|ref|no|id|parts?|location|sizes?)( |$))+"
    ),
    Role.NOMINAL: r"((nominal|spec|specification|target|standard|value)( |$))+",
    Role.MINIMUM: r"min|minimum|low|lower|lower limit|lsl",
    Role.MAXIMUM: r"max|maximum|high|upper|upper limit|usl",
    Role.GRADE: r"(grade|grading|increment|step|jump)( rule| increment)?",
    Role.UNIT: r"units?( of measure)?|uom",
    Role.ASIDE: (
        r".*\b(actual|sample|proto|diff|difference|deviation|comments?|notes?|remarks?|how|method"
        r"|critical|qty|quantity|total|date|rev|revision|page|sort|style|type"
        r"|shrinkage|weight)\b.*"
    ),
}


@functools.lru_cache(maxsize=4096)
def role_of(heading: str) -> Role:
    text = without_unit(heading).lower()
    if _TOLERANCE.search(text) or _SIGNS.fullmatch(re.sub(f"{UNIT}$", "", text)):
        plus = bool(re.search(r"\+|plus|upper|over|max|pos", text))
        minus = bool(re.search(r"-|minus|lower|under|min|neg", text))
        return Role.TOLERANCE if plus == minus else Role.PLUS if plus else Role.MINUS
    if _SIZE.fullmatch(size_name(heading).lower()):
        return Role.SIZE
    words = " ".join(re.findall("[a-z]+", text))
    return next(
        (role for role, forms in _WORDS.items() if re.fullmatch(forms, words)), Role.UNKNOWN
    )


def says_tolerance(text: str) -> bool:
    return bool(_TOLERANCE.search(text.lower()))


def is_lettered_size(heading: str) -> bool:
    """Whether a heading is a size that could not be a measurement, unlike `32`."""
    return bool(_LETTERED_SIZE.fullmatch(size_name(heading).lower()))


def size_name(heading: str) -> str:
    """The size that a heading such as `Size M (base)` names."""
    name = " ".join(_BASE_MARK.sub(" ", without_unit(heading)).split())
    name = re.sub(r"^\((.*)\)$|^(\d+)\.0+$", r"\1\2", name)
    return name.upper() if _LETTERS.fullmatch(name.upper()) else name


def size_rank(heading: str) -> int | None:
    """A number that puts plain sizes in order, or None for one such as `6/7` or `LT`."""
    name = size_name(heading)
    if name.isdecimal():
        return int(name)
    if not (match := _LETTERS.fullmatch(name)):
        return None
    steps = 1 + (int(match["count"]) if match["count"] else name.count("X"))
    return 0 if name == "M" else -steps if name.endswith("S") else steps

"""Names of types, landmarks and measures, from what people type."""

import re

from hemlight.errors import HemlightError
from hemlight.spec.sheets import plain

_NAME = re.compile(r"[^\W\d_]\w{0,59}")
_SIDE_FIRST = re.compile(r"^(left|right)_(.+)")


def as_name(typed: str) -> str:
    name = re.sub(r"[\s_-]+", "_", plain(typed).casefold()).strip("_")
    if not _NAME.fullmatch(name):
        raise HemlightError(
            f'"{typed[:60]}" cannot be a name: start with a letter, and use up to 60 letters, '
            "digits and spaces"
        )
    return name


def as_landmark(typed: str) -> str:
    """`Left hem` is `hem_left`, since a pair is known by its endings."""
    return _SIDE_FIRST.sub(r"\2_\1", as_name(typed))

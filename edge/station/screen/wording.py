"""Workers' messages, in the site's language."""

import string
from pathlib import Path

from msgspec import Struct

from hemlight.errors import HemlightError
from hemlight.station.documents import read_document

ENGLISH = Path(__file__).with_name("messages.toml")


class Wording(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    messages: dict[str, str] = {}
    terms: dict[str, str] = {}

    def say(self, key: str, **values: str) -> str:
        return self.messages[key].format(**values)

    def term(self, english: str) -> str:
        return self.terms.get(english) or english


def read_wording(translation: Path | None) -> Wording:
    english = read_document(ENGLISH, Wording)
    if translation is None:
        return english
    own = read_document(translation, Wording)
    for key, text in own.messages.items():
        if key not in english.messages:
            raise HemlightError(f"{translation}: there is no message `{key}`")
        if not _fits(text, english.messages[key]):
            raise HemlightError(
                f"{translation}: `{key}` may have only the braces of {english.messages[key]!r}"
            )
    translated = {key: text for key, text in own.messages.items() if text.strip()}
    return Wording(own.format, english.messages | translated, own.terms)


def _fits(text: str, english: str) -> bool:
    try:
        return _blanks(text) <= _blanks(english)
    except ValueError:
        return False


def _blanks(text: str) -> set[object]:
    return {part[1:] for part in string.Formatter().parse(text) if part[1] is not None}

"""The exceptions that Hemlight raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class HemlightError(Exception):
    """Input that cannot be used. The message names the cause, in words for the user."""


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Start the message of any such error with the file, or the place in one, that caused it."""
    try:
        yield
    except HemlightError as error:
        raise HemlightError(f"{place}: {error}") from error

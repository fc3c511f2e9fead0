"""What all commands share: exit statuses and JSON lines."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import TypeVar

import msgspec

from hemlight.errors import HemlightError

Result = TypeVar("Result")


class Status(IntEnum):
    """Exit statuses, from the worst to the best."""

    ERROR = 2
    FAIL = 1
    RECHECK = 3
    OK = 0

    @classmethod
    def of(cls, verdict: str | None) -> "Status":
        return cls.OK if verdict in ("pass", None) else cls[str(verdict).upper()]


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=list(Status).index, default=Status.OK)


def report_each(
    key: str,
    names: Sequence[str],
    start: Callable[[], Iterable[Result | HemlightError]],
    report: Callable[[str, Result], Status],
    *,
    as_json: bool,
) -> Status:
    """Report on each input in turn. If the work cannot `start`, each still gets a line of JSON."""
    try:
        results = start()
    except HemlightError as error:
        print_error(str(error))
        for name in names if as_json else ():
            print_json({key: name, "error": str(error)})
        return Status.ERROR
    statuses = []
    for name, result in zip(names, results, strict=True):
        if isinstance(result, HemlightError):
            is_named = f" {name} " in f" {result} ".replace(":", " ")
            print_error(str(result) if is_named else f"{name}: {result}")
            if as_json:
                print_json({key: name, "error": str(result)})
            statuses.append(Status.ERROR)
        else:
            statuses.append(report(name, result))
    return worst(statuses)


def print_error(message: str) -> None:
    print(f"hemlight: {message}", file=sys.stderr)


def print_json(record: object) -> None:
    """Print one line of JSON, in ASCII so that it survives any terminal's encoding."""
    print(json.dumps(msgspec.to_builtins(record), allow_nan=False), flush=True)

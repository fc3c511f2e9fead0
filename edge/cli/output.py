"""What all commands share: exit statuses and JSON lines."""

import json
from collections.abc import Iterable
from enum import IntEnum

import msgspec


class Status(IntEnum):
    """Exit statuses, from the worst to the best."""

    ERROR = 2
    FAIL = 1
    RECHECK = 3
    OK = 0


def worst(statuses: Iterable[Status]) -> Status:
    return min(statuses, key=list(Status).index, default=Status.OK)


def print_json(record: object) -> None:
    """Print one line of JSON, in ASCII so that it survives any terminal's encoding."""
    print(json.dumps(msgspec.to_builtins(record), allow_nan=False), flush=True)

"""Working through many inputs on all cores. Decoding and the kernels release the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from hemlight.errors import HemlightError

MOST_THREADS = 4  # each holds decoded photos, and beyond this the GIL is the limit

Result = TypeVar("Result")


def attempts(
    work: Callable[..., Result], *inputs: Iterable[Any]
) -> Iterator[Result | HemlightError]:
    """Like `map`, but an input that cannot be used gives its error, and the others are done."""

    def attempt(*arguments: Any) -> Result | HemlightError:
        try:
            return work(*arguments)
        except HemlightError as error:
            return HemlightError(str(error))  # without the traceback, whose frames hold photos

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        yield from pool.map(attempt, *inputs)
    finally:
        pool.shutdown(cancel_futures=True)

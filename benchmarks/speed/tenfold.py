"""The rows of `learning`, on data sets ten times as large."""

from collections.abc import Iterator

from benchmarks.speed import learning
from benchmarks.speed.timing import Bench, Row


def rows(bench: Bench) -> Iterator[Row]:
    return learning.rows(bench, times=10)

"""Calls that other threads want made by the loop, which alone touches the rig and the records."""

import queue
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from hemlight.rig.faults import StuckError

Answer = TypeVar("Answer")


class Errands:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]]
        self._waiting = queue.SimpleQueue()

    def ask(self, call: Callable[[], Answer]) -> Future[Answer]:
        """Have the loop make a call between two frames."""
        answer: Future[Answer] = Future()
        self._waiting.put((call, answer))
        return answer

    def run(self) -> None:
        while not self._waiting.empty():
            call, answer = self._waiting.get()
            if not answer.set_running_or_notify_cancel():
                continue
            try:
                answer.set_result(call())
            except StuckError:
                raise
            except Exception as error:  # for the thread that asked to deal with
                answer.set_exception(error)

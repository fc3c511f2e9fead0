"""Changes to a data set's files: made at once, whole or not at all, and undoable."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hemlight.errors import HemlightError
from hemlight.files import read_file, write_file

MOST_UNDONE = 200
_MAX_MEGABYTES = 50


def content_of(path: Path) -> bytes | None:
    return read_file(path, _MAX_MEGABYTES) if path.exists() else None


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HemlightError(f"cannot change {path}: {error.strerror}") from error


@dataclass(frozen=True)
class Rewrite:
    """None is no file."""

    path: Path
    before: bytes | None
    after: bytes | None

    def do(self) -> None:
        if content_of(self.path) != self.before:
            raise HemlightError(f"{self.path.name} has been changed by another program since")
        if self.after is not None:
            write_file(self.path, self.after)
            return
        with _explained(self.path):
            self.path.unlink(missing_ok=True)

    def reverse(self) -> "Rewrite":
        return Rewrite(self.path, self.after, self.before)


@dataclass(frozen=True)
class Move:
    source: Path
    target: Path

    def do(self) -> None:
        if self.target.exists():
            raise HemlightError(f"there is already a {self.target}")
        with _explained(self.source):
            self.target.parent.mkdir(exist_ok=True)
            self.source.rename(self.target)
            if not any(self.source.parent.iterdir()):
                self.source.parent.rmdir()

    def reverse(self) -> "Move":
        return Move(self.target, self.source)


Step = Rewrite | Move


@dataclass(frozen=True)
class Change:
    title: str
    subject: str
    """The photo or specimen to show when it is undone."""
    steps: Sequence[Step]

    def reverse(self) -> "Change":
        return Change(self.title, self.subject, [step.reverse() for step in self.steps[::-1]])


class Journal:
    """`check` reads the data set. A change after which it raises is taken back."""

    def __init__(self, check: Callable[[], object]) -> None:
        self._check = check
        self._done: list[Change] = []
        self._undone: list[Change] = []

    @property
    def titles(self) -> dict[str, str | None]:
        stacks = {"undo": self._done, "redo": self._undone}
        return {name: stack[-1].title if stack else None for name, stack in stacks.items()}

    def record(self, title: str, subject: str, *steps: Step) -> None:
        if real := [step for step in steps if step != step.reverse()]:
            self._apply(change := Change(title, subject, real))
            self._done, self._undone = [*self._done, change][-MOST_UNDONE:], []

    def undo(self) -> str:
        return self._reverse_last(self._done, self._undone)

    def redo(self) -> str:
        return self._reverse_last(self._undone, self._done)

    def _reverse_last(self, source: list[Change], target: list[Change]) -> str:
        if not source:
            raise HemlightError("there is no change to take back")
        self._apply(change := source[-1].reverse())
        source.pop()
        target.append(change)
        return change.subject

    def _apply(self, change: Change) -> None:
        with contextlib.ExitStack() as taking_back:
            for step in change.steps:
                step.do()
                taking_back.callback(step.reverse().do)
            self._check()
            taking_back.pop_all()

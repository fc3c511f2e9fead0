"""What stops the box from inspecting."""

import contextlib
from collections.abc import Iterator
from typing import Literal

from hemlight.errors import HemlightError

Trouble = Literal[
    "arm", "bumped", "camera", "dark", "disk", "light", "markers", "model",
    "pedal", "pins", "set_up", "software", "strip",
]  # fmt: skip


class FaultError(HemlightError):
    """`trouble` chooses the workers' message, and the error's own text is for a technician."""

    def __init__(self, trouble: Trouble, detail: str) -> None:
        super().__init__(detail)
        self.trouble: Trouble = trouble


class StuckError(Exception):
    """A driver call never returned. Only a new process, or a reboot, gets the device back."""


@contextlib.contextmanager
def blamed_on(trouble: Trouble) -> Iterator[None]:
    """Make a fault of any error that is not one already."""
    try:
        yield
    except FaultError:
        raise
    except (HemlightError, OSError) as error:
        raise FaultError(trouble, str(error)) from error

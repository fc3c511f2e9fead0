"""The memory that the simulated camera's frames are in, and what fills it."""

import ctypes
import mmap
import os
import subprocess
import sys
import weakref
from pathlib import Path
from typing import Protocol

import numpy as np

from hemlight.arrays import Image

MOST_BUFFERS = 6
_ROW_PADDING_PX = 16


class Buffers:
    """In a file that another process can map too or, without one, in this process alone."""

    def __init__(self, size: tuple[int, int], file: int = -1) -> None:
        self._shape, self._stride = (size[1], size[0], 3), 3 * (size[0] + _ROW_PADDING_PX)
        length = MOST_BUFFERS * size[1] * self._stride
        if file >= 0:
            os.ftruncate(file, length)
        self._memory = mmap.mmap(file, length)

    def pixels(self, slot: int) -> Image:
        offset = slot * self._shape[0] * self._stride
        return np.ndarray(self._shape, np.uint8, self._memory, offset, (self._stride, 3, 1))


class Sensor(Protocol):
    buffers: Buffers

    def expose(self, slot: int, start: float, end: float) -> None:
        """Fill a buffer with what was seen between two times."""


class SensorProcess:
    """The renderer in a process of its own, so that the box's time and memory are all its own."""

    def __init__(self, size: tuple[int, int], folder: Path) -> None:
        file = ctypes.CDLL(None).memfd_create(b"frames", 0)  # not every Python has it in `os`
        self.buffers = Buffers(size, file)
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "hemlight.simulator.rig.renderer", folder, str(file)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            pass_fds=[file],
            start_new_session=True,
        )
        os.close(file)
        weakref.finalize(self, self._child.communicate)

    def expose(self, slot: int, start: float, end: float) -> None:
        assert self._child.stdin
        assert self._child.stdout
        self._child.stdin.write(f"{slot} {start} {end}\n".encode())
        if not self._child.stdout.read(1):
            raise RuntimeError("the simulator's renderer has stopped")

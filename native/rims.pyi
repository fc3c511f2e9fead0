from typing import Any

from numpy.typing import NDArray

def probe_rim(
    array: NDArray[Any],
    ground: NDArray[Any],
    step: int,
    outline: NDArray[Any],
    every: int,
    grain: float,
) -> tuple[NDArray[Any], NDArray[Any]] | None: ...

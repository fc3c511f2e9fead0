from typing import Any

from numpy.typing import NDArray

def find_trims(
    array: NDArray[Any],
    ground: NDArray[Any],
    step: int,
    outline: NDArray[Any],
    every: int,
) -> NDArray[Any]: ...

from typing import Any

from numpy.typing import NDArray

def find_edges(
    frame: NDArray[Any],
    clothness: NDArray[Any],
    rough: NDArray[Any],
    stride: float,
    inward: int,
    outward: int,
) -> tuple[NDArray[Any], NDArray[Any]]: ...

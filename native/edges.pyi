from typing import Any

from numpy.typing import NDArray

def enlarged(contour: NDArray[Any], step: int) -> NDArray[Any]: ...
def find_edges(
    array: NDArray[Any],
    clothness: NDArray[Any],
    step: int,
    rough: NDArray[Any],
    stride: float,
    inward: int,
    outward: int,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]: ...

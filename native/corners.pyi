from typing import Any

from numpy.typing import NDArray

def fit_corners(
    outline: NDArray[Any], near: NDArray[Any], spread: NDArray[Any], arm: int
) -> NDArray[Any]: ...
def find_bites(
    outline: NDArray[Any], kept: NDArray[Any], mouth: float, depth: float
) -> NDArray[Any]: ...

from typing import Any

from numpy.typing import NDArray

def convolve(
    loops: NDArray[Any],
    weights: NDArray[Any],
    bias: NDArray[Any],
    dilation: int,
    rectify: bool = False,
) -> NDArray[Any]: ...

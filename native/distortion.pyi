from typing import Any

from numpy.typing import NDArray

def bend(rays: NDArray[Any], distortion: NDArray[Any], squared_reach: float) -> NDArray[Any]: ...
def straighten(
    bent: NDArray[Any], distortion: NDArray[Any], inverse_gains: NDArray[Any], squared_field: float
) -> NDArray[Any]: ...

from typing import Any

from numpy.typing import NDArray

def mask_level(
    finer: NDArray[Any],
    coarser: NDArray[Any],
    inside: NDArray[Any],
    flat: float,
    masking: NDArray[Any],
) -> tuple[float, float, float, float]: ...

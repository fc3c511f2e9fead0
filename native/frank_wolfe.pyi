from typing import Any

from numpy.typing import NDArray

def descend(
    features: NDArray[Any],
    truths: NDArray[Any],
    starts: NDArray[Any],
    order: NDArray[Any],
    prior: NDArray[Any],
    closed: bool,
    c: float,
) -> NDArray[Any]: ...

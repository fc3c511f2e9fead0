from typing import Any

from numpy.typing import NDArray

def place_landmarks(
    outline: NDArray[Any],
    near: NDArray[Any],
    votes: NDArray[Any],
    spreads: NDArray[Any],
    unit: float,
    spacing: float,
    rumple: float,
    blunt: float,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]: ...

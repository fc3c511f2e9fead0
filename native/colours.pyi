from typing import Any

from numpy.typing import NDArray

def encode(picture: NDArray[Any], ground: NDArray[Any], mat: NDArray[Any]) -> NDArray[Any]: ...
def find_odd(
    samples: NDArray[Any], bare: NDArray[Any], mat: NDArray[Any]
) -> tuple[NDArray[Any], float]: ...
def classify(
    codes: NDArray[Any],
    samples: NDArray[Any],
    cloth: NDArray[Any],
    table: NDArray[Any],
    mat: NDArray[Any],
    tint_spread: float,
) -> NDArray[Any]: ...

from typing import Any

from numpy.typing import NDArray

def sample(picture: NDArray[Any], ground: NDArray[Any], mat: NDArray[Any]) -> NDArray[Any]: ...
def find_odd(
    samples: NDArray[Any], bare: NDArray[Any], mat: NDArray[Any]
) -> tuple[NDArray[Any], float]: ...
def classify(
    picture: NDArray[Any],
    ground: NDArray[Any],
    mat: NDArray[Any],
    samples: NDArray[Any],
    cloth: NDArray[Any],
    table: NDArray[Any],
    clear: NDArray[Any],
    tint_spread: float,
) -> NDArray[Any]: ...
def oddness(picture: NDArray[Any], ground: NDArray[Any], discount: float) -> NDArray[Any]: ...

from typing import Any

from numpy.typing import NDArray

def count_votes(
    features: NDArray[Any],
    labels: NDArray[Any],
    weights: NDArray[Any],
    bias: NDArray[Any],
    starts: NDArray[Any],
    tangents: NDArray[Any],
    unit: float,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], NDArray[Any]]: ...
def mean_margin(scores: NDArray[Any], labels: NDArray[Any]) -> float: ...
def nearest_points(
    outline: NDArray[Any], votes: NDArray[Any], starts: NDArray[Any]
) -> NDArray[Any]: ...
def split(
    outline: NDArray[Any], cuts: NDArray[Any], landmarks: NDArray[Any]
) -> list[NDArray[Any]]: ...
def peak_chances(scores: NDArray[Any]) -> list[tuple[float, float, int]]: ...

from typing import Any

from numpy.typing import NDArray

def light_on_grid(
    picture: NDArray[Any], light_of_level: NDArray[Any], taps: NDArray[Any], grid: NDArray[Any]
) -> None: ...

from typing import Any

from numpy.typing import NDArray

def without_strays(outline: NDArray[Any]) -> NDArray[Any]: ...
def mend_bites(
    outline: NDArray[Any], landmarks: NDArray[Any], mouth: float, depth: float
) -> NDArray[Any]: ...

from typing import Any

from numpy.typing import NDArray

def deepen_notches(array: NDArray[Any], outline: NDArray[Any], step: float) -> NDArray[Any]: ...

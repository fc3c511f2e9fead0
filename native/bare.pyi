from typing import Any

from numpy.typing import NDArray

def find_bare(cells: NDArray[Any], slopes: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]: ...

from typing import Any

from numpy.typing import NDArray

def solve(pictures: NDArray[Any], trust: NDArray[Any], leans: NDArray[Any]) -> NDArray[Any]: ...

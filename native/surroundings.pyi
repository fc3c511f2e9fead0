from typing import Any

from numpy.typing import NDArray

def look_around(points: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]: ...

from typing import Any

from numpy.typing import NDArray

def shrink(array: NDArray[Any], step: int) -> tuple[NDArray[Any], NDArray[Any]]: ...
def paint_out(
    picture: NDArray[Any],
    cells: NDArray[Any],
    empty: NDArray[Any],
    plain: NDArray[Any],
    places: NDArray[Any],
    levels: int,
) -> None: ...

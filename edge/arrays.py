"""Names for the arrays that pass between modules.

A point is `[x, y]`, with y down. In pixels, `[0, 0]` is the centre of the first pixel.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
"""8-bit pixels: (height, width) for grey or a mask, (height, width, 3) for BGR."""

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

Points = Floats
"""Shape (n, 2)."""

"""What must be known about the light and the camera to turn shading into slope."""

import functools
import math
from typing import Literal, get_args

import msgspec
import numpy as np

from hemlight.arrays import Floats, Image
from hemlight.errors import HemlightError

Tone = Literal["gamma", "srgb", "linear"]
TONES: tuple[Tone, ...] = get_args(Tone)


class Optics(msgspec.Struct, frozen=True):
    """The light's elevation above the table, in degrees, and the camera's tone curve.

    The default curve is a plain power of 2.2. It is close to sRGB, and under it a dye still
    cancels exactly if the pictures really follow another power.
    """

    elevation: float = 20.0
    tone: Tone = "gamma"

    def __post_init__(self) -> None:
        if not 2 <= self.elevation <= 75:
            raise HemlightError(
                f"the light's elevation must be from 2 to 75 degrees, not {self.elevation:g}"
            )
        if self.tone not in TONES:
            raise HemlightError(f"the tone must be one of {', '.join(TONES)}, not {self.tone!r}")

    @property
    def rise(self) -> float:
        """The slope of the light's rays: cloth that falls away more steeply is in shadow."""
        return math.tan(math.radians(self.elevation))

    def changed(self, elevation: float | None, tone: Tone | None) -> "Optics":
        """These optics, with whichever values are given in place of their own."""
        return Optics(self.elevation if elevation is None else elevation, tone or self.tone)

    def light(self, levels: Image | float) -> Floats:
        """Convert grey levels, 0 to 255, to light, 0 to 1."""
        value = np.asarray(levels, np.float32) / np.float32(255)
        if self.tone == "srgb":
            return np.where(value < 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)
        return value**2.2 if self.tone == "gamma" else value


@functools.lru_cache(maxsize=256)
def directions(angles: tuple[float, ...]) -> Floats:
    """Unit vectors towards the lights, as rows of `[x, y]` with y down."""
    radians = np.radians(angles)
    towards = np.column_stack([np.cos(radians), -np.sin(radians)]).astype(np.float32)
    towards.flags.writeable = False  # every caller gets this same array
    return towards

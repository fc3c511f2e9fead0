"""A low strip light and an overhead camera."""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from hemlight.arrays import Floats, Image
from hemlight.simulator.cloth.fabric import Cloth

SHINE_EXPONENT = 20
PENUMBRA = 0.06  # the strip's apparent thickness, as a slope
BOUNCE = 0.03  # the share of the strip's light that comes back from the hood
READ_NOISE = 3  # electrons
FULL_COUNT = 2**14 - 1


@dataclass(frozen=True)
class Studio:
    """Renders cloth with fall-off, cast shadows, shine and sensor noise.

    Attributes:
        elevation: The light's height above the table, in degrees, seen from the cloth's middle.
        distance_mm: From that middle to below the strip. Infinity gives an even light.
        exposure: The share of full scale that a perfect white would reach at the middle.
        room_light: Even light from elsewhere, relative to the strip's.
        full_well: Electrons in a full pixel. Fewer make more noise.
        defocus_mm: The standard deviation of the lens's blur.
        srgb: Whether pixel values follow the sRGB curve, or are proportional to light.
    """

    elevation: float = 20.0
    distance_mm: float = 700.0
    exposure: float = 0.36
    room_light: float = 0.0
    full_well: float = 8000.0
    defocus_mm: float = 0.0
    srgb: bool = True

    def sweep(
        self, cloth: Cloth, random: Generator, angles: Iterable[float] = (0, 90, 180, 270)
    ) -> dict[float, Image]:
        """Photograph the cloth once for each of the light's angles."""
        return {angle: self.photograph(cloth, angle, random) for angle in angles}

    def photograph(self, cloth: Cloth, angle: float | None, random: Generator) -> Image:
        """Return a BGR picture, lit from `angle` degrees or, for None, with the strip off."""
        if angle is None:
            light = cloth.albedo * self.room_light
        else:
            diffuse, highlight = self._shade(cloth, math.radians(angle))
            light = cloth.albedo * cv2.merge([diffuse + self.room_light] * 3)
            light += cv2.merge([highlight] * 3)
        if self.defocus_mm:
            light = np.asarray(cv2.GaussianBlur(light, (0, 0), self.defocus_mm / cloth.mm_per_px))
        return self._expose(light, random)

    def _shade(self, cloth: Cloth, azimuth: float) -> tuple[Floats, Floats]:
        height, width = cloth.heights_mm.shape
        x = (np.arange(width, dtype=np.float32) - width / 2) * cloth.mm_per_px
        y = (np.arange(height, dtype=np.float32)[:, None] - height / 2) * cloth.mm_per_px
        towards_x, towards_y = math.cos(azimuth), -math.sin(azimuth)
        # A long strip: only the distance square to it counts, and light falls as 1 / distance.
        run = np.maximum(1 - (x * towards_x + y * towards_y) / self.distance_mm, 0.05)
        rise = math.tan(math.radians(self.elevation))
        reach = np.sqrt(run**2 + rise**2)
        sine, cosine = rise / reach, run / reach

        slope_y, slope_x = np.gradient(cloth.heights_mm, cloth.mm_per_px)
        upright = 1 / np.sqrt(1 + slope_x**2 + slope_y**2)
        facing = (sine - cosine * (slope_x * towards_x + slope_y * towards_y)) * upright
        strength = (1 + rise**2) / (rise * reach)
        lit = strength * _unshadowed(cloth, towards_x, towards_y, rise / run)
        halfway = np.maximum(facing + upright, 0) / np.sqrt(2 + 2 * sine)
        highlight = cloth.shine * lit * np.maximum(halfway, 0.1) ** SHINE_EXPONENT * (facing > 0)
        return (1 - BOUNCE) * lit * np.maximum(facing, 0) + BOUNCE, highlight

    def _expose(self, light: Floats, random: Generator) -> Image:
        signal = np.maximum(light * np.float32(self.exposure), 0)
        noise = np.empty(signal.size, np.float32)
        cv2.setRNGSeed(int(random.integers(2**31)))  # OpenCV's generator is several times faster
        cv2.randn(noise, np.zeros(1), np.full(1, 1 / self.full_well))
        signal += np.sqrt(signal * self.full_well + READ_NOISE**2) * noise.reshape(signal.shape)
        counts = (np.clip(signal, 0, 1, out=signal) * FULL_COUNT + 0.5).astype(np.uint16)
        return np.asarray(_levels(self.srgb).take(counts))


@functools.cache
def _levels(srgb: bool) -> Image:
    """The grey level of each count of the sensor."""
    light = np.linspace(0, 1, FULL_COUNT + 1)
    if srgb:
        light = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.rint(255 * light).astype(np.uint8)


def _unshadowed(cloth: Cloth, towards_x: float, towards_y: float, ray_slope: Floats) -> Floats:
    """How much of the strip each point sees over the cloth between them."""
    heights = cloth.heights_mm
    horizon = np.zeros_like(heights)
    distance_px = 2.0
    longest_shadow_mm = np.ptp(heights) / ray_slope.min()
    while distance_px * cloth.mm_per_px < longest_shadow_mm:
        shift = np.array([[1, 0, -towards_x * distance_px], [0, 1, -towards_y * distance_px]])
        ahead = cv2.warpAffine(heights, shift, heights.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        np.maximum(horizon, (ahead - heights) / (distance_px * cloth.mm_per_px), out=horizon)
        distance_px *= 1.4
    return np.asarray(np.clip(0.5 + (ray_slope - horizon) / PENUMBRA, 0, 1))

"""The colours, prints and textures of simulated cloth and mats, as float BGR pictures."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from hemlight.arrays import Floats, Image

LUMA = np.array([0.114, 0.587, 0.299])


def any_colour(rng: Generator) -> Floats:
    """Clothes and mats are black, white or grey about as often as they are coloured."""
    if rng.random() < 0.4:
        return rng.uniform(15, 240) + rng.normal(0, 3, 3)
    return rng.uniform(15, 235, 3) * rng.uniform(0.5, 1)


def colour_unlike(mat: Floats, rng: Generator, *, grey_camera: bool) -> Floats:
    """A colour for which a sensible worker would keep this mat."""
    while True:
        colour = any_colour(rng)
        if abs((colour - mat) @ LUMA) > 55 or (not grey_camera and np.ptp(colour - mat) > 70):
            return colour


def mottle(rng: Generator, shape: tuple[int, int], grain_px: float) -> Floats:
    """Smooth noise of about unit spread."""
    cells = rng.standard_normal([int(side / grain_px) + 3 for side in shape], np.float32)
    return np.asarray(cv2.resize(cells, shape[::-1], interpolation=cv2.INTER_CUBIC))


def cloth_picture(
    rng: Generator,
    shape: tuple[int, int],
    px_per_mm: float,
    colours: tuple[Floats, Floats],
    weaves: Sequence[Image],
) -> tuple[Floats, bool]:
    """Plain or patterned cloth, with its weave and soft creases, and whether it is patterned."""
    y, x = (axis.astype(np.float32) / px_per_mm for axis in np.ogrid[: shape[0], : shape[1]])
    angle, pitch = rng.uniform(0, np.pi), rng.uniform(12, 70)
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    ink = np.zeros(shape, bool)
    match rng.choice(["plain", "stripes", "checks", "print"], p=[0.55, 0.15, 0.1, 0.2]):
        case "stripes":
            ink = (x * cos + y * sin) % pitch < 0.35 * pitch
        case "checks":
            ink = ((x * cos + y * sin) % pitch < 0.4 * pitch) & (
                (y * cos - x * sin) % pitch < 0.4 * pitch
            )
        case "print":
            ink = mottle(rng, shape, pitch * px_per_mm / 3) > 1.1
    shade = 1 + rng.uniform(0.01, 0.05) * mottle(rng, shape, 45 * px_per_mm)
    shade += rng.uniform(0.02, 0.07) * _weave(rng, shape, px_per_mm, weaves)
    return np.array(colours, np.float32)[ink.view(np.uint8)] * shade[..., None], bool(ink.any())


def _weave(
    rng: Generator, shape: tuple[int, int], px_per_mm: float, weaves: Sequence[Image]
) -> Floats:
    if not weaves:
        return mottle(rng, shape, max(1.5 * px_per_mm, 1))
    photo = weaves[int(rng.integers(len(weaves)))].astype(np.float32)
    zoom = rng.uniform(50, 150) * px_per_mm / len(photo)
    tile = cv2.resize(photo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    tile = (tile - tile.mean()) / tile.std()
    tiled = cv2.copyMakeBorder(tile, 0, shape[0], 0, shape[1], cv2.BORDER_REFLECT)
    return np.asarray(tiled[: shape[0], : shape[1]])

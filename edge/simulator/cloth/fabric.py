"""What cloth has besides wrinkles: a weave, a dye, and things sewn on."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from hemlight.arrays import Floats, Image
from hemlight.simulator.cloth.wrinkles import Shape, smooth_noise

# Linear reflectances, in BGR order.
WHITE = (0.8, 0.8, 0.8)
NAVY = (0.12, 0.055, 0.04)
RED = (0.06, 0.08, 0.6)
YELLOW = (0.1, 0.6, 0.75)
MAT = (0.08, 0.25, 0.05)

WEAVE_PHOTO_MM_PER_PX = 0.12
WEAVE_CONTRAST = 0.06
WEAVE_HEIGHT_MM = 0.025


@dataclass(frozen=True)
class Cloth:
    """A surface to photograph. `shine` is the strength of its highlight, 0 for matt."""

    heights_mm: Floats
    albedo: Floats
    mm_per_px: float
    shine: float = 0.0


def make_cloth(
    heights_mm: Floats,
    mm_per_px: float,
    random: Generator,
    dye: str = "white",
    weave: Image | None = None,
) -> Cloth:
    """Give wrinkles one of `DYES` and a weave: that of a grey close-up photo, or a made-up one."""
    shape = heights_mm.shape[0], heights_mm.shape[1]
    photo = _plain_weave(random) if weave is None else weave
    threads = _tiled(photo, shape, mm_per_px)
    albedo = DYES[dye](shape, mm_per_px, random) * (1 + WEAVE_CONTRAST * threads)[..., None]
    return Cloth(heights_mm + WEAVE_HEIGHT_MM * threads, albedo, mm_per_px, random.uniform(0, 0.06))


def sewn(cloth: Cloth) -> Cloth:
    """Add a seam, a patch pocket and three buttons."""
    height, width = cloth.heights_mm.shape

    def at(x: float, y: float) -> tuple[int, int]:
        return round(x * width), round(y * height)

    raised = np.zeros((height, width), np.float32)
    cv2.rectangle(raised, at(0.55, 0.2), at(0.85, 0.55), 0.8, cv2.FILLED)
    cv2.line(raised, at(0.12, 0), at(0.17, 1), 1.0, round(5 / cloth.mm_per_px))
    for y in (0.2, 0.5, 0.8):
        cv2.circle(raised, at(0.36, y), round(6 / cloth.mm_per_px), 2.5, cv2.FILLED)
    rounded = cv2.GaussianBlur(raised, (0, 0), 0.7 / cloth.mm_per_px)
    return replace(cloth, heights_mm=cloth.heights_mm + rounded)


def on_mat(cloth: Cloth, margin_mm: float) -> Cloth:
    """Trim the cloth, so that a flat, green mat shows all round it."""
    margin_px = round(margin_mm / cloth.mm_per_px)
    piece = np.s_[margin_px:-margin_px, margin_px:-margin_px]
    heights = np.full_like(cloth.heights_mm, cloth.heights_mm[piece].mean() - 1)
    albedo = np.full_like(cloth.albedo, MAT)
    heights[piece], albedo[piece] = cloth.heights_mm[piece], cloth.albedo[piece]
    return replace(cloth, heights_mm=heights, albedo=albedo)


def _plain_weave(random: Generator) -> Floats:
    wave = np.sin(np.arange(512) * 2 * np.pi * WEAVE_PHOTO_MM_PER_PX / random.uniform(0.8, 2.4))
    return np.asarray(np.outer(wave, wave) + 0.5 * smooth_noise((512, 512), 2, random, stretch=3))


def _tiled(photo: Image, shape: Shape, mm_per_px: float) -> Floats:
    """A photo's threads, freed of its uneven lighting and repeated over the cloth."""
    threads = photo.astype(np.float32)
    threads = threads - cv2.GaussianBlur(threads, (0, 0), 2 / WEAVE_PHOTO_MM_PER_PX)
    zoom = WEAVE_PHOTO_MM_PER_PX / mm_per_px
    tile = cv2.resize(threads / threads.std(), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return np.pad(tile, ((0, shape[0]), (0, shape[1])), "symmetric")[: shape[0], : shape[1]]


def _blend(under: Floats, colour: tuple[float, ...], cover: Floats) -> Floats:
    share = np.clip(cover, 0, 1, dtype=np.float32)[..., None]
    return np.asarray(under + share * (np.array(colour, np.float32) - under))


def _bands(shape: Shape, pitch_px: float, angle: float) -> Floats:
    y, x = np.ogrid[: shape[0], : shape[1]]
    phase = (x * np.cos(angle) + y * np.sin(angle)) * 2 * np.pi / pitch_px
    return np.asarray(np.clip(0.5 + np.sin(phase) * pitch_px / (2 * np.pi), 0, 1))


def _white(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    return np.full((*shape, 3), WHITE, np.float32)


def _navy(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    return np.full((*shape, 3), NAVY, np.float32)


def _stripes(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    bands = _bands(shape, random.uniform(5, 40) / mm_per_px, random.uniform(0, np.pi))
    return _blend(_white(shape, mm_per_px, random), NAVY, bands)


def _checks(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    pitch_px, angle = random.uniform(8, 40) / mm_per_px, random.uniform(0, np.pi)
    cover = _bands(shape, pitch_px, angle) + _bands(shape, pitch_px, angle + np.pi / 2)
    return _blend(_white(shape, mm_per_px, random), RED, cover / 2)


def _print(shape: Shape, mm_per_px: float, random: Generator) -> Floats:
    albedo = _white(shape, mm_per_px, random)
    for ink in (YELLOW, RED, NAVY):
        sigma_px = random.uniform(3, 12) / mm_per_px
        albedo = _blend(albedo, ink, (smooth_noise(shape, sigma_px, random) - 0.6) * sigma_px)
    return albedo


DYES: dict[str, Callable[[Shape, float, Generator], Floats]] = {
    "white": _white,
    "navy": _navy,
    "stripes": _stripes,
    "checks": _checks,
    "print": _print,
}

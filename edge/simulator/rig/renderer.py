"""What the simulated camera sees, by whatever light is truly on.

Raking light is rendered only over the graded area and a little beyond; the rest is left black.
"""

import contextlib
import functools
import os
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import msgspec
import numpy as np
import shapely
from shapely import affinity

from hemlight.arrays import Floats, Image
from hemlight.calibration.board import MARKER_IDS, MARKER_MM, marker_picture
from hemlight.calibration.camera import Calibration
from hemlight.simulator import board
from hemlight.simulator.cloth import DYES, KINDS, Cloth, Studio, make_cloth, wrinkle_heights
from hemlight.simulator.garments import dyes, mishaps
from hemlight.simulator.garments.scene import coverage
from hemlight.simulator.rig.assembly import simulated_settings
from hemlight.simulator.rig.line import laid
from hemlight.simulator.rig.sensor import Buffers
from hemlight.simulator.rig.world import Scene, Shirt, World
from hemlight.station.settings import Settings

HEIGHT_MM = 1300
MARKER_PLACES = ((0.05, 0.09), (0.95, 0.09), (0.95, 0.91), (0.05, 0.91))
_FOCAL_WIDTHS = 0.81
_GAMMA = 2.2
_TOP_EXPOSURE = 0.85
_NOISE = 2.0
_NOISE_FLOOR = 8
"""Noise is added as bytes, so pictures are kept this much darker and it is this much brighter."""
_ROOM_LIGHT = 0.03
_SKIN, _PLATE, _SHEET = (120, 150, 205), (225, 225, 225), (200, 200, 200)


def true_camera(size: tuple[int, int]) -> Calibration:
    """A little tilted, with a little distortion, and seeing 1.6 m of table."""
    focal, (x, y) = _FOCAL_WIDTHS * size[0], np.multiply(size, (0.503, 0.496))
    return Calibration(
        size,
        np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]),
        np.array([-0.05, 0.02, 3e-4, -2e-4, 0]),
        np.array([0.015, -0.02, 0]),
        np.array([0, 0, HEIGHT_MM]),
    )


class Renderer:
    def __init__(self, settings: Settings, world: World, buffers_file: int = -1) -> None:
        self._settings, self._world = settings, world
        self.buffers = Buffers(settings.camera.size, buffers_file)
        self._camera = true_camera(settings.camera.size)
        self._rng = np.random.default_rng(0)
        width, height = settings.camera.size
        noise = self._rng.standard_normal((256, width + 64, 3), np.float32) * _NOISE
        self._noise = np.tile(
            (noise + _NOISE_FLOOR + 0.5).clip(0).astype(np.uint8), (height // 256 + 2, 1, 1)
        )
        self._exposures = 0
        self._stage = functools.lru_cache(3)(self._staged)
        self._picture = functools.lru_cache(12)(self._rendered)

    def expose(self, slot: int, start: float, end: float) -> None:
        """Fill a buffer. The lower rows are exposed later, so show any change of light."""
        world, pixels = self._world, self.buffers.pixels(slot)
        height, width = pixels.shape[:2]
        scene = msgspec.json.encode(world.scene)  # as a key
        # Each frame wraps the noise at another width. Merely shifted, it would look like motion.
        self._exposures += 1
        first, wrap = self._rng.integers(256 * width), width + self._exposures % 64
        noise = self._noise.reshape(-1, 3)[first : first + height * wrap]
        noise = noise.reshape(height, wrap, 3)[:, :width]
        for rows, at in ((np.s_[: height // 2], start), (np.s_[height // 2 :], end)):
            top, angle = world.lighting_at(at)
            raking = None if angle < 0 or world.strip_dead else round(angle) % 360
            picture = self._picture(scene, top, raking, world.room_light, world.bump_px)
            cv2.add(picture[rows], noise[rows], pixels[rows])
        if world.camera_black:
            pixels[:] = 0

    def _staged(self, scene: bytes) -> "_Stage":
        return _Stage(msgspec.json.decode(scene, type=Scene), self._camera, self._settings)

    def _rendered(
        self, scene: bytes, top: bool, angle: int | None, room_light: float, bump_px: float
    ) -> Image:
        stage = self._stage(scene)
        if top:
            gain = (1 + room_light) ** (1 / _GAMMA)
            picture = cv2.addWeighted(stage.top_lit, gain, stage.top_lit, 0, -_NOISE_FLOOR)
        else:
            picture = np.zeros((*self._camera.image_size[::-1], 3), np.uint8)
            studio = Studio(
                self._settings.light.elevation_degrees, room_light=_ROOM_LIGHT + room_light
            )
            raked = studio.photograph(stage.surface, angle, self._rng)
            picture[stage.patch] = np.maximum(raked, _NOISE_FLOOR) - np.uint8(_NOISE_FLOOR)
        return _shifted(picture, bump_px)


class _Stage:
    """One scene: its picture by the top light, and its surface for the raking light."""

    def __init__(self, scene: Scene, camera: Calibration, settings: Settings) -> None:
        self._scene, self._camera, self._settings = scene, camera, settings
        self._mm_per_px = HEIGHT_MM / camera.camera_matrix[0, 0]
        sides = zip(camera.image_size, settings.light.graded_mm, strict=True)
        halves = [(side // 2, min(int(mm / self._mm_per_px) + 16, side) // 2) for side, mm in sides]
        columns, rows = (slice(middle - half, middle + half) for middle, half in halves)
        self.patch = rows, columns
        self._rng = np.random.default_rng([scene.seed, getattr(scene.thing, "seed", 0)])
        self._shape, self._height_mm = self._outline()

    def _outline(self) -> tuple[shapely.Geometry, float]:
        scene, rng, template = self._scene, self._rng, self._settings.template
        if isinstance(scene.thing, Shirt):
            garment = laid(scene.thing, rng)
            if scene.folded:
                garment = mishaps.fold(garment, rng, (120, 200))
            shape, height_mm = garment.cloth, garment.edge_height_mm
        else:
            size_mm, height_mm = {
                "template": (template.size_mm, template.thickness_mm),
                "sheet": (np.add(self._settings.light.graded_mm, 200), 3.0),
                "replica": ((380, 380), 3.0),
            }.get(scene.thing or "", ((0, 0), 0.0))
            shape = shapely.box(0, 0, *size_mm)
        middle = np.reshape(shape.bounds, (2, 2)).mean(axis=0)
        shape = affinity.translate(shape, *(rng.uniform(-15, 15, 2) - middle + (scene.shift_mm, 0)))
        return affinity.rotate(shape, rng.uniform(-6, 6)), height_mm

    @functools.cached_property
    def top_lit(self) -> Image:
        scene, size = self._scene, self._camera.image_size
        if scene.thing == "board":
            return self._board_view()
        picture = _bare_table(size, scene.mat).copy()
        if isinstance(scene.thing, Shirt):
            cloth = _shifted(_dyed(scene.thing.dye, size), scene.shift_mm / self._mm_per_px)
            self._put(picture, self._shape, cloth, self._height_mm)
        elif scene.thing:
            self._put(picture, self._shape, np.full_like(picture, _PLATE), self._height_mm)
        if scene.hand:
            arm = shapely.LineString([(150, 200), (380, 700)]).buffer(42)
            self._put(picture, arm, np.full_like(picture, _SKIN), 25)
        return cv2.multiply(picture, _vignette(size), scale=1 / 255)

    @functools.cached_property
    def surface(self) -> Cloth:
        scene, rng, mm_per_px = self._scene, self._rng, self._mm_per_px
        rows, columns = (side.stop - side.start for side in self.patch)
        heights, dye = np.zeros((rows, columns), np.float32), "white"
        if scene.thing == "sheet":
            return Cloth(heights, np.full((rows, columns, 3), _linear(_SHEET)), mm_per_px)
        if isinstance(scene.thing, Shirt):
            kind, dye = rng.choice(list(KINDS)), scene.thing.dye
            heights = wrinkle_heights(scene.thing.grade, kind, (rows, columns), mm_per_px, rng)
        elif scene.thing == "replica":
            heights = wrinkle_heights(
                scene.replica_grade, "laundered", (rows, columns), mm_per_px, rng
            )
        cloth = make_cloth(heights, mm_per_px, rng, dye)
        cover = self._cover(self._shape, self._height_mm, self.patch)
        shift_px = scene.shift_mm / mm_per_px
        albedo = _shifted(cloth.albedo.astype(np.float32), shift_px) - _linear(scene.mat)
        return replace(
            cloth,
            heights_mm=_shifted(cloth.heights_mm, shift_px) * cover,
            albedo=_linear(scene.mat) + cover[..., None] * albedo,
        )

    def _board_view(self) -> Image:
        scene, printed = self._scene, self._settings.board.board
        pose = board.lying_on_table(self._camera, printed, scene.board_place, 5)
        if scene.board_tilt:
            pose = board.held_up(self._camera, scene.board_place, self._rng, scene.board_tilt)
        return cv2.cvtColor(board.photograph(printed, pose, self._rng), cv2.COLOR_GRAY2BGR)

    def _put(self, picture: Image, shape: shapely.Geometry, paint: Image, height_mm: float) -> None:
        margin = round((12 + 2 * height_mm) / self._mm_per_px)
        corners = self._camera.to_px(shapely.get_coordinates(shape))
        bounds = [corners.min(axis=0) - margin, corners.max(axis=0) + margin]
        (left, top), (right, bottom) = np.clip(bounds, 0, self._camera.image_size).astype(int)
        window = np.s_[top:bottom, left:right]
        cover = cv2.GaussianBlur(self._cover(shape, height_mm, window), (0, 0), 0.7)
        softness = 2 * round((1 + 0.5 * height_mm) / self._mm_per_px) + 1
        shadow = cv2.blur(_shifted(cover, (1 + 0.4 * height_mm) / self._mm_per_px), (softness,) * 2)
        # Weights that do not add up to 1 would be normalised, so the shadow is a blend with black.
        black = np.zeros_like(picture[window])
        shaded = cv2.blendLinear(picture[window], black, 1 - 0.25 * shadow, 0.25 * shadow)
        picture[window] = cv2.blendLinear(paint[window], shaded, cover, 1 - cover)

    def _cover(
        self, shape: shapely.Geometry, height_mm: float, window: tuple[slice, slice]
    ) -> Floats:
        """The share of each pixel of a window that a shape covers."""
        (rows, columns), camera = window, self._camera.with_edge_height(height_mm, 0)
        outline = shapely.Polygon()
        if shape.area:
            corners = camera.to_px(shapely.get_coordinates(shape.exterior.segmentize(10)))
            outline = shapely.Polygon(corners - (columns.start, rows.start))
        return coverage(outline, rows.stop - rows.start, columns.stop - columns.start)


@functools.lru_cache(2)
def _bare_table(size: tuple[int, int], mat: tuple[int, int, int]) -> Image:
    grain = 1 + 0.01 * dyes.mottle(np.random.default_rng(1), size[::-1], 3)
    table = cv2.convertScaleAbs(grain[..., None] * np.array(mat, np.float32))
    side_px = round(MARKER_MM * _FOCAL_WIDTHS * size[0] / HEIGHT_MM)
    for marker, place in zip(MARKER_IDS, MARKER_PLACES, strict=True):
        tile = cv2.GaussianBlur(marker_picture(marker, side_px), (0, 0), 0.7) * 0.7 + 20
        left, top = (np.multiply(place, size) - len(tile) / 2).astype(int)
        table[top : top + len(tile), left : left + len(tile)] = tile[..., None]
    return table


@functools.cache
def _dyed(dye: str, size: tuple[int, int]) -> Image:
    """A frame's worth of cloth by the top light."""
    rng, shape = np.random.default_rng(2), size[::-1]
    mm_per_px = HEIGHT_MM / (_FOCAL_WIDTHS * size[0])
    shade = _TOP_EXPOSURE + 0.04 * dyes.mottle(rng, shape, 45 / mm_per_px)
    light = (DYES[dye](shape, mm_per_px, rng) * shade[..., None]).astype(np.float32)
    return cv2.convertScaleAbs(cv2.pow(light, 1 / _GAMMA), alpha=255)


@functools.cache
def _vignette(size: tuple[int, int]) -> Image:
    x, y = (np.linspace(-1, 1, side, dtype=np.float32) for side in size)
    return cv2.merge([cv2.convertScaleAbs(1 - 0.05 * (x * x + y[:, None] ** 2), alpha=255)] * 3)


def _linear(colour: tuple[int, int, int]) -> Floats:
    return (np.array(colour, np.float32) / 255) ** _GAMMA


def _shifted(picture: Image, right_px: float) -> Image:
    if not right_px:
        return picture
    move = np.array([[1, 0, right_px], [0, 1, 0]])
    return cv2.warpAffine(picture, move, picture.shape[1::-1], borderMode=cv2.BORDER_REFLECT)


def _serve(folder: Path, buffers_file: int) -> None:
    """Be the other end of a `SensorProcess`."""
    renderer = Renderer(simulated_settings(folder), World.of(folder), buffers_file)
    with contextlib.suppress(BrokenPipeError):
        for slot, start, end in map(str.split, sys.stdin):
            renderer.expose(int(slot), float(start), float(end))
            os.write(1, b"\n")


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), int(sys.argv[2]))

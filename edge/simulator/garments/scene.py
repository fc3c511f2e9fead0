"""A laid garment as an overhead camera sees it, on a table with shadows and clutter."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from shapely import affinity

from hemlight.arrays import Floats, Image, Points
from hemlight.calibration.camera import Calibration
from hemlight.simulator.garments import dyes, oddments
from hemlight.simulator.garments.laying import LaidGarment

SUPERSAMPLING = 4
EDGE_HEIGHT_ERROR = 0.2
"""The share by which a site's setting for the edge's height may be wrong."""


@dataclass(frozen=True)
class Scene:
    frame: Image
    empty_table: Image
    calibration: Calibration
    """As a site would have it: the true camera, and an edge height that is only about right."""
    landmarks_px: Points
    outline_px: Points
    angle: float
    """How far the garment is turned clockwise from upright, in radians."""
    printed_like_mat: bool


def photograph(
    garment: LaidGarment,
    rng: Generator,
    size: tuple[int, int] = (1920, 1080),
    weaves: Sequence[Image] = (),
    *,
    plain: bool = False,
    camera: Calibration | None = None,
) -> Scene:
    """Put the garment on a random table at a random angle, and take its picture.

    `weaves` are grey close-ups of real cloth. Without them the weave is made of noise. A `plain`
    scene has a colour camera, no clutter, and no print in the mat's colour.
    """
    angle = rng.uniform(0, 2 * np.pi)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    bounds = np.reshape(garment.moved(lambda points: points @ turn).cloth.bounds, (2, 2))
    shift = rng.uniform(-30, 30, 2) - bounds.mean(axis=0)
    garment = garment.moved(lambda points: points @ turn + shift)
    camera = camera or _camera_over(np.ptp(bounds, axis=0), size, rng)
    camera = camera.with_edge_height(garment.edge_height_mm, 0)

    grey_camera, backlit = rng.random() < 0.2 and not plain, rng.random() < 0.12
    mat = np.full(3, rng.uniform(225, 250)) if backlit else dyes.any_colour(rng)
    table = _Table(camera, mat, rng, backlit)
    if not plain:
        _scatter_clutter(table, garment, rng, fixed=True)
    exposure = rng.uniform(0.5, 1.1) * max(1, size[0] / 2500), rng.uniform(1, 4), grey_camera
    empty_table = table.expose(*exposure)
    if not plain:
        _scatter_clutter(table, garment, rng, fixed=False)

    colour = dyes.colour_unlike(mat, rng, grey_camera=grey_camera)
    ink = (
        mat
        if rng.random() < 0.25 and not plain
        else dyes.colour_unlike(mat, rng, grey_camera=grey_camera)
    )
    cloth, printed = dyes.cloth_picture(rng, size[::-1], table.px_per_mm, (colour, ink), weaves)
    lines = [camera.to_px(seam).round().astype(np.int32) for seam in garment.seams]
    if rng.random() < 0.2:
        band = dyes.colour_unlike(mat, rng, grey_camera=grey_camera)
        cv2.polylines(cloth, lines[:1], False, band.tolist(), round(60 * table.px_per_mm))
    cv2.polylines(cloth, lines, False, (colour * rng.uniform(0.75, 1)).tolist())
    table.put(garment.cloth, cloth, garment.edge_height_mm)
    if garment.flap is not None:
        table.put(garment.flap & garment.cloth, cloth, 2 * garment.edge_height_mm)
    if garment.hand is not None:
        table.put(garment.hand, np.array([0.6, 0.72, 1.0]) * rng.uniform(80, 235), 25)

    setting = garment.edge_height_mm * (1 + rng.uniform(-1, 1) * EDGE_HEIGHT_ERROR)
    return Scene(
        frame=table.expose(*exposure),
        empty_table=empty_table,
        calibration=camera.with_edge_height(setting, setting * EDGE_HEIGHT_ERROR),
        landmarks_px=camera.to_px(garment.landmarks),
        outline_px=camera.to_px(shapely.get_coordinates(garment.cloth.exterior)),
        angle=angle,
        printed_like_mat=ink is mat and printed,
    )


def _camera_over(extent_mm: Floats, size: tuple[int, int], rng: Generator) -> Calibration:
    focal = size[0] * rng.uniform(0.72, 0.95)
    distance = max(1100, *((extent_mm + 200) * 1.08 * focal / size)) * rng.uniform(1, 1.12)
    centre = np.array(size) * rng.uniform(0.49, 0.51, 2)
    return Calibration(
        image_size=size,
        camera_matrix=np.array([[focal, 0, centre[0]], [0, focal, centre[1]], [0, 0, 1]]),
        distortion=np.array([rng.uniform(-0.12, 0.05), 0.02, *rng.normal(0, 5e-4, 2), 0]),
        rotation=np.append(rng.uniform(-0.06, 0.06, 2), 0),
        translation=np.array([0, 0, distance]),
    )


def _scatter_clutter(table: "_Table", garment: LaidGarment, rng: Generator, *, fixed: bool) -> None:
    """A keyboard stays on the table; a heap of other clothes comes and goes."""
    for _ in range(rng.integers(0, 3)):
        thing = affinity.rotate(
            (oddments.slab if fixed else oddments.heap)(rng), rng.uniform(0, 90)
        )
        thing = affinity.translate(thing, *(rng.uniform(-1, 1, 2) * table.half_view_mm))
        if thing.distance(garment.cloth) > 40:
            table.put(thing, dyes.any_colour(rng), rng.uniform(8, 30))


class _Table:
    """A picture built up from the mat, one object at a time."""

    def __init__(self, camera: Calibration, mat: Floats, rng: Generator, backlit: bool) -> None:
        self._camera, self._rng, self._backlit = camera, rng, backlit
        self._shape = camera.image_size[::-1]
        self.px_per_mm = float(camera.camera_matrix[0, 0] / camera.camera_height_mm)
        self.half_view_mm = np.array(camera.image_size) / self.px_per_mm / 2
        grain = 1 + rng.uniform(0, 0.02) * dyes.mottle(rng, self._shape, 3)
        self._picture = grain[..., None] * mat.astype(np.float32)
        self._sun = rng.normal(0, 0.6, 2)
        self._shadow_depth = 0.0 if backlit else rng.uniform(0.1, 0.45)
        y, x = np.ogrid[-1 : 1 : self._shape[0] * 1j, -1 : 1 : self._shape[1] * 1j]
        light = 1 - rng.uniform(0, 0.13) * (x * x + y * y) + rng.uniform(-0.08, 0.08) * x
        # The broad, soft shadow of someone standing by the table
        gloom = np.clip(dyes.mottle(rng, self._shape, 500 * self.px_per_mm) - 0.6, 0, 1)
        self._light = (light * (1 - 0.6 * self._shadow_depth * gloom)).astype(np.float32)

    def put(self, shape: shapely.Geometry, paint: Floats, height_mm: float) -> None:
        shape = shapely.clip_by_rect(
            shape.buffer(0), *-1.2 * self.half_view_mm, *1.2 * self.half_view_mm
        )
        if shape.is_empty:
            return
        outline = shapely.transform(shape.segmentize(10), self._camera.to_px)
        softness = (1 + 0.5 * height_mm) * self.px_per_mm
        bounds = np.reshape(outline.bounds, (2, 2)) + np.array([[-6], [6]]) * softness
        (left, top), (right, bottom) = np.clip(bounds, 0, self._camera.image_size).astype(int)
        if right == left or bottom == top:
            return
        window = np.s_[top:bottom, left:right]
        cover = coverage(affinity.translate(outline, -left, -top), bottom - top, right - left)
        cast = np.column_stack([np.eye(2), self._sun * (2 + height_mm) * self.px_per_mm])
        shadow = cv2.warpAffine(cover, cast, cover.shape[::-1])
        for _ in range(2):
            shadow = cv2.blur(shadow, (2 * round(softness) + 1,) * 2)
        under = self._picture[window] * (1 - self._shadow_depth * shadow)[..., None]
        paint = (paint[window] if paint.ndim == 3 else paint) * (0.3 if self._backlit else 1)
        self._picture[window] = under + cover[..., None] * (paint.astype(np.float32) - under)

    def expose(self, blur_px: float, noise: float, grey: bool) -> Image:
        picture = cv2.GaussianBlur(self._picture * self._light[..., None], (0, 0), blur_px)
        if grey:
            picture = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        picture += noise * self._rng.standard_normal(picture.shape, np.float32) + 0.5
        return np.asarray(np.clip(picture, 0, 255), np.uint8)


def coverage(shape_px: shapely.Geometry, height: int, width: int) -> Floats:
    """The share of each pixel that a shape covers."""
    fine = shapely.transform(shape_px, lambda points: (points + 0.5) * SUPERSAMPLING - 0.5)
    # OpenCV also paints the pixels that a polygon's boundary passes through.
    rings = shapely.get_rings(shapely.get_parts(fine.buffer(-0.45, join_style="mitre")))
    canvas = np.zeros((height * SUPERSAMPLING, width * SUPERSAMPLING), np.uint8)
    polygons = [(shapely.get_coordinates(ring) * 16).round().astype(np.int32) for ring in rings]
    cv2.fillPoly(canvas, polygons, (255,), shift=4)
    return cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA) / np.float32(255)

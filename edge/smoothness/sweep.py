"""The pictures of one specimen, each reduced to a grid of one pixel a millimetre as it arrives."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats, Image
from hemlight.calibration.flat_field import Cells, FlatField, strongest_channel
from hemlight.errors import HemlightError
from hemlight.native.regrid import light_on_grid
from hemlight.smoothness.filters import eroded, gaussian
from hemlight.smoothness.mat import find_cloth
from hemlight.smoothness.optics import Optics

COARSEST_MM_PER_PX = 3.0
LARGEST_SIDE_MM = 2500
SMALLEST_SIDE_MM = 30
MOST_LIGHTS = 48
EDGE_MM = 6  # of a mask, where the cloth curls and the mat shows through the blur
LARGEST_LABEL = 0.08  # as a share of the picture
SHARPNESS_MM = 0.65  # every camera's pictures are brought to this blur
FINEST_MM_PER_PX = 0.25
CLOSE_UP_PX = 256


@dataclass(frozen=True)
class Exposure:
    """What is kept of one picture.

    Attributes:
        light: Linear light on the grid, from 0 to 1.
        levels: Grey levels, sampled on the grid without smoothing.
        colour: The picture's own pixels, sampled likewise.
        close_up: A grey square of the cloth at the camera's resolution, for judging focus.
    """

    light: Floats
    levels: Image
    colour: Image
    close_up: Image


class Sweep:
    """Collects one specimen's pictures, so that a box can work on each while the light moves on.

    Args:
        mm_per_px: The pictures' scale.
        optics: The light's elevation and the camera's tone curve.
        mask: The size of a picture, and not 0 on the cloth. By default all of it is cloth.
        flat_field: How each light spreads, if it has been calibrated.

    Attributes:
        exposures: The reduced pictures, by the light's angle.
        box: The rows and columns of a picture that the grid covers.
        cloth: The part of the grid that is graded.
        middle: The row and column of the grid that lie deepest in the cloth.
    """

    box: tuple[slice, slice]
    cloth: Flags
    middle: tuple[int, int]

    def __init__(
        self,
        mm_per_px: float,
        optics: Optics,
        mask: Image | None = None,
        flat_field: FlatField | None = None,
    ) -> None:
        if not 0 < mm_per_px <= COARSEST_MM_PER_PX:
            raise HemlightError(
                f"millimetres per pixel must be above 0 and at most {COARSEST_MM_PER_PX:g} "
                f"to show wrinkles, not {mm_per_px:g}"
            )
        self.mm_per_px = mm_per_px
        self.optics = optics
        self.flat_field = flat_field
        self.exposures: dict[float, Exposure] = {}
        self.lights_off: Exposure | None = None
        self._mask = mask
        self._found_mask: Image | None = None
        self._channel: int | None = None
        self._frame_shape: tuple[int, ...] = ()
        self._light_of_level = optics.light(np.arange(256))
        self._halvings = max(0, math.ceil(math.log2(FINEST_MM_PER_PX / mm_per_px)))

    @property
    def close_up_mm_per_px(self) -> float:
        return self.mm_per_px * (1 << self._halvings)

    @property
    def is_outlined(self) -> bool:
        """Whether a mask gives the cloth's outline, as it does a garment's."""
        return self._mask is not None

    def add(self, angle: float, picture: Image) -> None:
        """Take a picture lit from `angle` degrees, anticlockwise from the picture's right."""
        if not math.isfinite(angle):
            raise HemlightError(f"a light's angle must be a number of degrees, not {angle}")
        angle = float(angle % 360)
        if angle in self.exposures:
            raise HemlightError(f"two pictures are lit from {angle:g} degrees")
        if len(self.exposures) == MOST_LIGHTS:
            raise HemlightError(f"a specimen may have at most {MOST_LIGHTS} pictures")
        if self.flat_field and angle not in self.flat_field.lights:
            raise HemlightError(f"the flat field has no light at {angle:g} degrees")
        self.exposures[angle] = self._reduce(picture)

    def add_lights_off(self, picture: Image) -> None:
        """Take a picture with the same exposure and the raking light off."""
        self.lights_off = self._reduce(picture)

    def filled(self, pictures: Mapping[float, Image], lights_off: Image | None = None) -> Self:
        """Take all the pictures at once. If there is no mask and a mat shows, it is left out."""
        shapes = [_checked_shape(picture) for picture in pictures.values()]
        if len(set(shapes)) == 1 and self._mask is None and not self._frame_shape:
            self._found_mask = find_cloth(pictures.values(), self.mm_per_px)
        for angle, picture in pictures.items():
            self.add(angle, picture)
        if lights_off is not None:
            self.add_lights_off(lights_off)
        return self

    def calibrated_lights(self) -> Floats | None:
        """The flat field's lights on the grid, in order of angle, or None without one."""
        if self.flat_field is None:
            return None
        lights = np.array([self._spread(self.flat_field.lights[a]) for a in sorted(self.exposures)])
        if self.flat_field.lights_off is not None:
            lights = np.maximum(lights - self._spread(self.flat_field.lights_off), 0.01 * lights)
        return lights

    def _spread(self, cells: Cells) -> Floats:
        light = self.optics.light(np.maximum(cells, 1))
        origin = np.array([self.box[1].start, self.box[0].start])
        size = np.array([self.box[1].stop, self.box[0].stop]) - origin
        cells_per_px = np.array(light.shape[::-1]) / self._frame_shape[::-1]
        step = size / self._grid_size * cells_per_px
        to_cells = np.column_stack([np.diag(step), origin * cells_per_px + step / 2 - 0.5])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(light, to_cells, self._grid_size, None, flags, cv2.BORDER_REPLICATE)
        )

    def _reduce(self, picture: Image) -> Exposure:
        self._check(picture)
        crop = picture[self.box]
        for _ in range(self._halvings):
            crop = cv2.pyrDown(crop)
        colour = cv2.resize(crop, self._grid_size, interpolation=cv2.INTER_NEAREST)
        square = np.atleast_3d(crop[self._close_up])
        # One channel throughout: a change of channel would draw a sharp line in any blur.
        if self._channel is None:
            self._channel = int(np.argmax(cv2.mean(square)))
        close_up = square[..., min(self._channel, square.shape[2] - 1)].copy()
        return Exposure(self._light_on_grid(crop), strongest_channel(colour), colour, close_up)

    def _light_on_grid(self, crop: Image) -> Floats:
        variance_mm2 = self.mm_per_px**2 * (1 / 12 + (4**self._halvings - 1) / 3)
        # Interpolating onto the grid blurs too, by a sixth of a pixel squared.
        missing_px2 = (SHARPNESS_MM**2 - variance_mm2) / self.close_up_mm_per_px**2 - 1 / 6
        taps = gaussian(math.sqrt(missing_px2) if missing_px2 > 0.1 else 0).ravel()
        grid = np.empty(self._grid_size[::-1], np.float32)
        pixels = np.atleast_3d(crop if crop[0].flags.c_contiguous else crop.copy())
        light_on_grid(pixels, self._light_of_level, taps, grid)
        return grid

    def _check(self, picture: Image) -> None:
        shape = _checked_shape(picture)
        if not self._frame_shape:
            self._lay_out(shape)
        _check_size("the first picture", self._frame_shape, shape)

    def _lay_out(self, shape: tuple[int, ...]) -> None:
        if self.flat_field:
            _check_size("the flat field", (self.flat_field.height, self.flat_field.width), shape)
        mask = self._found_mask
        if self._mask is not None:
            mask = np.not_equal(self._mask, 0).view(np.uint8)
        left, top, width, height = 0, 0, shape[1], shape[0]
        if mask is not None:
            _check_size("the mask", mask.shape, shape)
            if _is_inverted(mask):
                raise HemlightError("the mask is white round a dark shape: make the cloth white")
            left, top, width, height = cv2.boundingRect(mask)
        self.box = np.s_[top : top + height, left : left + width]
        self._grid_size = round(width * self.mm_per_px), round(height * self.mm_per_px)
        if min(self._grid_size) < SMALLEST_SIDE_MM or max(self._grid_size) > LARGEST_SIDE_MM:
            raise HemlightError(
                f"the cloth is {self._grid_size[0]} by {self._grid_size[1]} mm, and each side must "
                f"be from {SMALLEST_SIDE_MM} to {LARGEST_SIDE_MM} mm: check the scale and the mask"
            )
        self.cloth = np.ones(self._grid_size[::-1], bool)
        if mask is not None:
            sampled = cv2.resize(mask[self.box], self._grid_size, interpolation=cv2.INTER_NEAREST)
            self.cloth = eroded(np.pad(sampled.view(bool), 1), EDGE_MM)[1:-1, 1:-1].copy()
        if np.count_nonzero(self.cloth) < SMALLEST_SIDE_MM**2:
            raise HemlightError("the mask leaves too little cloth away from its edges")
        self._place_close_up()
        self._frame_shape = shape

    def _place_close_up(self) -> None:
        """Choose a square about the point that is farthest from any edge."""
        depth = cv2.distanceTransform(np.pad(self.cloth[::2, ::2], 1).view(np.uint8), cv2.DIST_C, 3)
        _, deepest, _, (x, y) = cv2.minMaxLoc(depth)
        self.middle, reach_mm = (2 * (y - 1), 2 * (x - 1)), 2 * (deepest - 1)
        half = max(4, min(CLOSE_UP_PX // 2, int(reach_mm / self.close_up_mm_per_px)))
        row, column = (max(half, int(mm / self.close_up_mm_per_px)) for mm in self.middle)
        self._close_up = np.s_[row - half : row + half, column - half : column + half]


def _is_inverted(mask: Image) -> bool:
    """Whether it has the whole border, but leaves out more than a label. The mat would be SA-5."""
    has_border = mask[[0, -1]].all() and mask[:, [0, -1]].all()
    return bool(has_border and np.count_nonzero(mask) < (1 - LARGEST_LABEL) * mask.size)


def _checked_shape(picture: Image) -> tuple[int, ...]:
    is_bytes = isinstance(picture, np.ndarray) and picture.dtype == np.uint8 and picture.size > 0
    if not (is_bytes and picture.ndim >= 2 and picture.shape[2:] in ((), (3,))):
        raise HemlightError("a picture must be an 8-bit grey or BGR array")
    return tuple(picture.shape[:2])


def _check_size(name: str, shape: tuple[int, ...], picture_shape: tuple[int, ...]) -> None:
    if shape != picture_shape:
        size, picture_size = ("x".join(map(str, sides[::-1])) for sides in (shape, picture_shape))
        raise HemlightError(f"a picture is {picture_size} pixels, but {name} is {size}")

"""A calibrated camera above a table, and the file that stores it."""

import json
import math
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import cv2
import msgspec
import numpy as np

from hemlight.arrays import Floats, Points
from hemlight.calibration.lens import Lens, corner_radius
from hemlight.errors import HemlightError
from hemlight.files import check_format, read_file, write_file

FORMAT = 1
MAX_MEGABYTES = 1

_SHAPES = {"camera_matrix": (3, 3), "distortion": (5,), "rotation": (3,), "translation": (3,)}


@dataclass(frozen=True)
class SensorMode:
    """Which pixels of the sensor make a frame. Two modes can give frames of the same size."""

    size: tuple[int, int]
    crop: tuple[int, int, int, int]
    """Left, top, width and height, as in libcamera's `ScalerCrop`."""

    def __str__(self) -> str:
        return f"mode {self.size[0]}x{self.size[1]} with crop {self.crop}"


@dataclass(frozen=True, eq=False)
class Calibration:
    """Maps pixels to millimetres on the plane of the garment's edge: a `Scale`.

    The camera is described as in OpenCV: a point `p` of the table is at `R p + translation` before
    it, where `R` is the Rodrigues vector `rotation`. The table's z points down, away from the
    camera, so one that looks straight down from 1.3 m has no rotation and a translation of
    `[0, 0, 1300]`.
    """

    image_size: tuple[int, int]
    """Width and height."""
    camera_matrix: Floats
    distortion: Floats
    """`k1, k2, p1, p2, k3`."""
    rotation: Floats
    translation: Floats
    edge_height_mm: float = 0.0
    edge_height_error_mm: float = 0.0
    """A 95% bound."""
    own_error: float = 0.0
    """The share of a length by which the fit and the board may put it out (95% bound)."""
    sensor: SensorMode | None = None
    orientation: int | None = None
    """The EXIF orientation of the photos that it was made from, if they had one."""

    def __post_init__(self) -> None:
        for name, shape in _SHAPES.items():
            values = np.array(getattr(self, name), float).squeeze()
            if values.shape != shape or not np.isfinite(values).all():
                raise HemlightError(f"{name} must be {'x'.join(map(str, shape))} finite numbers")
            values.flags.writeable = False
            object.__setattr__(self, name, values)
        for name in ("edge_height_mm", "edge_height_error_mm", "own_error"):
            if not 0 <= getattr(self, name) < math.inf:
                raise HemlightError(f"{name} must be 0 or more, not {getattr(self, name)}")
        self._check_geometry()

    @cached_property
    def camera_height_mm(self) -> float:
        """The lens's distance from the table."""
        return float(self._axes[:, 2] @ self.translation)

    @property
    def tilt_degrees(self) -> float:
        """How far the camera is from looking straight down."""
        return math.degrees(math.acos(min(self._axes[2, 2], 1.0)))

    @property
    def relative_error(self) -> float:
        """The share of its length by which the scale alone may put a measure out (95% bound)."""
        from_height = self.edge_height_error_mm / (self.camera_height_mm - self.edge_height_mm)
        return math.hypot(from_height, self.own_error)

    def with_edge_height(self, height_mm: float, error_mm: float) -> Self:
        """The same camera, for garments whose edge lies at another height above the table."""
        return replace(self, edge_height_mm=height_mm, edge_height_error_mm=error_mm)

    def check_frame(self, width: int, height: int) -> None:
        if (width, height) != self.image_size:
            raise HemlightError(
                f"the calibration is for frames of {self.image_size[0]}x{self.image_size[1]} "
                f"pixels, and this one is {width}x{height}: use the same resolution and crop, "
                "or calibrate again"
            )

    def check_sensor(self, sensor: SensorMode) -> None:
        """Raise `HemlightError` if the calibration records another sensor mode or crop."""
        if self.sensor not in (None, sensor):
            raise HemlightError(
                f"the calibration is for sensor {self.sensor}, and the camera is in {sensor}: "
                "use the same mode and crop, or calibrate again"
            )

    def to_mm(self, points_px: Points) -> Points:
        rays = self._lens.straighten(_project(self._from_pixels, points_px))
        return _project(self._from_rays, rays).reshape(np.shape(points_px))

    def to_px(self, points_mm: Points) -> Points:
        rays = self._lens.bend(_project(self._to_rays, points_mm))
        return _project(self.camera_matrix, rays).reshape(np.shape(points_mm))

    def _check_geometry(self) -> None:
        (focal_x, skew, _), (shear, focal_y, _), last_row = self.camera_matrix
        if min(focal_x, focal_y) <= 0 or [skew, shear, *last_row] != [0, 0, 0, 0, 1]:
            raise HemlightError("camera_matrix must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        if min(self.image_size) <= 0:
            raise HemlightError(f"image_size must be above 0, not {self.image_size}")
        if self.camera_height_mm <= self.edge_height_mm:
            raise HemlightError(
                f"the camera, {self.camera_height_mm:.0f} mm above the table, must be higher than "
                f"the garment's edge at {self.edge_height_mm:g} mm"
            )
        if self._lens.field < corner_radius(self.camera_matrix, self.image_size):
            raise HemlightError("the lens's distortion folds the picture before its corners")

    @cached_property
    def _from_pixels(self) -> Floats:
        return np.linalg.inv(self.camera_matrix)

    @cached_property
    def _lens(self) -> Lens:
        return Lens(self.distortion)

    @cached_property
    def _axes(self) -> Floats:
        return np.asarray(cv2.Rodrigues(self.rotation)[0], float)

    @cached_property
    def _to_rays(self) -> Floats:
        across, down, into_table = self._axes.T
        return np.column_stack([across, down, self.translation - self.edge_height_mm * into_table])

    @cached_property
    def _from_rays(self) -> Floats:
        return np.linalg.inv(self._to_rays)


def _project(homography: Floats, points: Points) -> Points:
    row = np.asarray(points, float).reshape(1, -1, 2)
    projected = cv2.perspectiveTransform(row, homography) if row.size else row
    return np.asarray(projected, float).reshape(-1, 2)


_Triple = tuple[float, float, float]


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    image_size: tuple[int, int]
    camera_matrix: tuple[_Triple, _Triple, _Triple]
    distortion: tuple[float, float, float, float, float]
    rotation: _Triple
    translation: _Triple
    edge_height_mm: float
    edge_height_error_mm: float
    own_error: float
    sensor: SensorMode | None = None
    orientation: int | None = None


def read_calibration(path: Path) -> Calibration:
    """Read a file that `write_calibration` made."""
    content = read_file(path, MAX_MEGABYTES)
    try:
        document = json.loads(content)
        check_format(document, FORMAT)
        fields = msgspec.structs.asdict(msgspec.convert(document, _Stored, strict=False))
        del fields["format"]
        return Calibration(**fields)
    except (ValueError, RecursionError, HemlightError) as error:
        raise HemlightError(f"{path} is not a usable calibration: {error}") from error


def write_calibration(path: Path, calibration: Calibration) -> None:
    document = {"format": FORMAT, **asdict(calibration)}
    encoded = msgspec.json.encode(document, enc_hook=lambda numbers: numbers.tolist())
    write_file(path, msgspec.json.format(encoded) + b"\n")

"""Photos of a calibration board, as a camera with known truth would take them."""

from dataclasses import replace

import cv2
import numpy as np

from hemlight.arrays import Floats, Image
from hemlight.calibration.board import Board
from hemlight.calibration.camera import Calibration

_SQUARE_TEXELS = 120
_INK, _PAPER, _MAT = 30, 220, 110


def lying_on_table(
    camera: Calibration, board: Board, place: tuple[float, float], turn_degrees: float
) -> Calibration:
    """The camera as the board sees it, when that lies at `place`, in shares of the picture."""
    surface = camera.with_edge_height(board.thickness_mm, 0)
    middle = surface.to_mm(np.multiply([place], camera.image_size))[0]
    return _placed(camera, np.append(middle, -board.thickness_mm), np.zeros(2), turn_degrees)


def held_up(
    camera: Calibration, place: tuple[float, float], rng: np.random.Generator, tilt_degrees: float
) -> Calibration:
    """The camera as the board sees it, when that is held above the table and tilted any way."""
    height_mm = rng.uniform(0.1, 0.4) * camera.camera_height_mm
    middle = camera.with_edge_height(height_mm, 0).to_mm(np.multiply([place], camera.image_size))[0]
    bearing = rng.uniform(0, 2 * np.pi)
    tilt = np.radians(tilt_degrees) * np.array([np.cos(bearing), np.sin(bearing)])
    return _placed(camera, np.append(middle, -height_mm), tilt, rng.uniform(-40, 40))


def photograph(
    board: Board,
    pose: Calibration,
    rng: np.random.Generator,
    bow_mm: float = 0.0,
    blur_px: float = 1.0,
    noise: float = 2.0,
) -> Image:
    """A grey photo. `bow_mm` lifts the board's middle above its two short sides."""
    half_size = np.divide(board.size_mm, 2)
    outline = np.mgrid[-1:1:9j, -1:1:9j].reshape(2, -1).T * (half_size + board.square_mm)
    outline_px = pose.to_px(outline)
    left, top = np.clip(outline_px.min(axis=0), 0, pose.image_size).astype(int)
    right, bottom = np.clip(outline_px.max(axis=0), 0, pose.image_size).astype(int)
    pixels = np.stack(np.meshgrid(np.arange(left, right), np.arange(top, bottom)), -1).astype(float)

    points = pose.to_mm(pixels)
    if bow_mm:
        parallax = pose.with_edge_height(1, 0).to_mm(pixels) - points
        points += parallax * bow_mm * (1 - (points[..., :1] / half_size[0]) ** 2)

    sheet = np.pad(board.picture(_SQUARE_TEXELS), _SQUARE_TEXELS // 2, constant_values=255)
    texture = _INK + sheet.astype(np.float32) * ((_PAPER - _INK) / 255)
    texels = points / board.square_mm * _SQUARE_TEXELS + (np.array(sheet.shape[::-1]) - 1) / 2
    texels_per_px = np.linalg.norm(texels[0, 1] - texels[0, 0])
    patch = cv2.remap(
        cv2.GaussianBlur(texture, (0, 0), float(blur_px * texels_per_px)),
        texels[..., 0].astype(np.float32),
        texels[..., 1].astype(np.float32),
        cv2.INTER_LINEAR,
        borderValue=(_MAT,),
    )
    photo = np.full(pose.image_size[::-1], _MAT, np.uint8)
    photo[top:bottom, left:right] = np.clip(rng.normal(patch, noise).round(), 0, 255)
    return photo


def _placed(camera: Calibration, middle: Floats, tilt: Floats, turn_degrees: float) -> Calibration:
    on_table = (
        cv2.Rodrigues(np.append(tilt, 0))[0] @ cv2.Rodrigues(np.radians([0, 0, turn_degrees]))[0]
    )
    axes = cv2.Rodrigues(camera.rotation)[0]
    return replace(
        camera.with_edge_height(0, 0),
        rotation=np.asarray(cv2.Rodrigues(axes @ on_table)[0], float),
        translation=axes @ middle + camera.translation,
    )

"""Small image operations that the steps share. Their pictures have one pixel a millimetre."""

import functools

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats

TINY = 1e-12


@functools.lru_cache(maxsize=64)
def gaussian(sigma_px: float) -> Floats:
    return np.asarray(cv2.getGaussianKernel(2 * int(3 * sigma_px + 0.5) + 1, sigma_px, cv2.CV_32F))


def blurred(picture: Floats, sigma_px: float) -> Floats:
    return np.asarray(cv2.sepFilter2D(picture, -1, gaussian(sigma_px), gaussian(sigma_px)))


def shrunk(picture: Floats, factor: int) -> Floats:
    """Means over square blocks. A remainder at the right and the bottom is left out."""
    rows, columns = picture.shape[0] // factor, picture.shape[1] // factor
    whole = picture[: rows * factor, : columns * factor]
    return np.asarray(cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA))


def eroded(region: Flags, radius_px: int) -> Flags:
    """The region less a margin. The picture's own border is not an edge."""
    return np.asarray(cv2.erode(region.view(np.uint8), _disc(radius_px))).view(bool)


def dilated(region: Flags, radius_px: int) -> Flags:
    return np.asarray(cv2.dilate(region.view(np.uint8), _disc(radius_px))).view(bool)


def curl(field: Floats) -> Floats:
    """Of a field of slopes. A real surface has none."""
    return _derivative(field[0], 0, 1) - _derivative(field[1], 1, 0)


def divergence(field: Floats) -> Floats:
    return _derivative(field[0], 1, 0) + _derivative(field[1], 0, 1)


def mean_inside(picture: Floats, region: Flags) -> float:
    return float(cv2.mean(picture, region.view(np.uint8))[0])


def quantile_inside(picture: Floats, region: Flags, share: float) -> float:
    """A quantile of a smooth picture, from a few thousand of its pixels."""
    values = picture[region]
    sample = values[:: 1 + len(values) // 8000 * 2]
    rank = int(share * (len(sample) - 1))
    return float(np.partition(sample, rank)[rank])


def _derivative(picture: Floats, along_x: int, along_y: int) -> Floats:
    return np.asarray(cv2.Sobel(picture, -1, along_x, along_y, ksize=1, scale=0.5))


def _disc(radius_px: int) -> Floats:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius_px + 1,) * 2))

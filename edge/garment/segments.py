"""Cutting a closed, clockwise outline into straight segments, and describing them."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Floats, Points
from hemlight.native.curves import curvature, extrema, resample
from hemlight.native.surroundings import centred, look_around

EVEN_SEGMENTS = 160
_CURVATURE_POINTS = 1024
_CURVATURE_SIGMAS = (0.5, 1.5, 4.0)


def root_area(outline: Points) -> float:
    """The square root of the area: the unit of length wherever size must not matter."""
    return math.sqrt(cv2.contourArea(outline.astype(np.float32)))


def cut_at_extrema(outline: Points, count: int, sigma: float = 3.0) -> Points:
    """The published cut: the `count` strongest extrema of curvature, from the bottom's middle.

    `sigma` is in 1024ths of the perimeter.
    """
    points, _ = resample(outline, _CURVATURE_POINTS)
    vertices: Points = points[extrema(curvature(points, sigma), count)]
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    first = np.linalg.norm(vertices - ((low[0] + high[0]) / 2, high[1]), axis=1).argmin()
    return np.roll(vertices, -first, axis=0)


def five_features(vertices: Points) -> Floats:
    """The published features of each segment, from 0 to 1: its two ends and its angle."""
    starts = (vertices - vertices.min(axis=0)) / np.ptp(vertices, axis=0)
    dx, dy = (np.roll(vertices, -1, axis=0) - vertices).T
    angles = np.arctan2(dy, dx) / (2 * np.pi) + 0.5
    return np.column_stack([starts, np.roll(starts, -1, axis=0), angles])


@dataclass(frozen=True)
class Segments:
    """An outline cut evenly, so that a landmark need not be a peak of curvature."""

    starts: Points
    places: Floats
    """Where each segment starts, as a fractional index into the outline."""
    root_area: float
    tangents: Points
    views: Floats
    """What the outline looks like from each segment: the same at any angle, place or size."""


def cut_evenly(outline: Points) -> Segments:
    starts, places = resample(outline, EVEN_SEGMENTS)
    unit, root = centred(starts)
    views, tangents = look_around(unit)
    described = np.empty((EVEN_SEGMENTS, views.shape[1] + len(_CURVATURE_SIGMAS)), np.float32)
    described[:, : views.shape[1]] = views
    for column, sigma in enumerate(_CURVATURE_SIGMAS, views.shape[1]):
        np.tanh(curvature(unit, sigma) * (sigma / 10), out=described[:, column])
    return Segments(starts, places, root, tangents, described)

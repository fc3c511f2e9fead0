"""Another picture of the same garment: mirrored, seen from elsewhere, and less cleanly cut out."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from hemlight.arrays import Points
from hemlight.garment.segments import root_area
from hemlight.training.garment.examples import POINTS, Example


def vary(example: Example, rng: Generator) -> Example:
    """The outline comes back with about unit area, starting at a random point."""
    order = np.roll(np.arange(POINTS), rng.integers(POINTS))
    landmarks = np.empty((0, 2)) if example.landmarks is None else example.landmarks
    anchors, buried, mirror = example.anchors, example.buried, rng.choice([-1, 1])
    if example.type is not None and not example.type.twins:
        mirror = 1
    if mirror < 0:
        order = order[::-1]
        if example.type is not None and anchors is not None:
            landmarks, anchors = landmarks[example.type.twins], anchors[example.type.twins]
            buried = None if buried is None else buried[example.type.twins]
    points = np.vstack([example.outline[order], landmarks]) - example.outline.mean(axis=0)
    points *= np.array([mirror, 1]) / root_area(example.outline)
    strength = rng.uniform(0.5, 3) if example.rough else max(0, rng.uniform(-0.35, 1))
    points = _distort(points, rng, strength)
    return replace(
        example,
        outline=_roughen(points[:POINTS], rng, min(strength, 1)) if strength else points[:POINTS],
        landmarks=None if anchors is None else points[POINTS:],
        anchors=None if anchors is None else order.argsort()[anchors],
        faults=None if example.faults is None else example.faults[order],
        buried=buried,
    )


def _distort(points: Points, rng: Generator, strength: float) -> Points:
    waves = rng.normal(0, 1, (2, 6)) * (2, 3, 4, 6, 10, 18)
    shifts = rng.normal(0, strength, (6, 2)) * np.array([[12], [8], [6], [4], [2], [1]]) / 1000
    points = points + np.sin(points @ waves + rng.uniform(0, 7, 6)) @ shifts
    points = points @ (np.eye(2) + rng.normal(0, 0.045 * strength, (2, 2)))
    return np.asarray(points / (1 + np.tanh(points @ rng.normal(0, 0.05 * strength, (2, 1))) * 0.9))


def _roughen(outline: Points, rng: Generator, strength: float) -> Points:
    """Add pixel noise and rumples, and now and then a tag, a slit or a print that bites in."""
    steps = np.roll(outline, -2, axis=0) - np.roll(outline, 2, axis=0)
    normals = steps[:, ::-1] * (1, -1) / (np.linalg.norm(steps, axis=1, keepdims=True) + 1e-9)
    relief = rng.normal(0, rng.uniform(0, 0.003), POINTS)
    for _ in range(rng.choice([0, 0, 0, 1, 2, 5])):
        first = rng.integers(POINTS)
        relief[first : first + rng.integers(1, 7)] += rng.normal(-0.004, 0.018)
    if rng.random() < 0.06:
        relief[rng.integers(POINTS)] -= rng.uniform(0.05, 0.35)
    places = np.arange(POINTS)
    for middle, width in rng.uniform(
        (0, 2), (POINTS, 9), (rng.integers(1 + int(14 * strength)), 2)
    ):
        relief += rng.normal(0, 0.0013 * width) * np.exp(
            -np.minimum(((places - middle) / width) ** 2, 20)
        )
    rough = outline + normals * relief[:, None]
    smooth = cv2.GaussianBlur(
        np.vstack([rough[-8:], rough, rough[:8]]), (1, 9), rng.uniform(0.3, 1.2)
    )
    return np.ascontiguousarray(smooth[8:-8], float)

"""From an outline to its parts and landmarks."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from hemlight.arrays import Floats, Ints, Points
from hemlight.garment.crf import run_starts
from hemlight.garment.encoder import Encoder, Linear
from hemlight.garment.model import TypeModel
from hemlight.garment.segments import Segments, cut_at_extrema, cut_evenly, five_features, root_area
from hemlight.garment.types import GarmentType
from hemlight.native.ballots import count_votes, mean_margin, nearest_points, split
from hemlight.native.blemishes import mend_bites
from hemlight.native.corners import place_landmarks
from hemlight.native.curves import resample
from hemlight.native.surroundings import unevenness

# Lengths here are shares of the square root of the garment's area.
VOTE_UNIT = 0.05
_SPACING = 1 / 150
_BITE_MOUTH, _BITE_DEPTH = 0.18, 0.0056

_SAME_READING = 0.05
_USUAL_RUMPLE = 0.07
"""In radians."""
_HARD_TO_READ = 0.4
"""A rumple."""
_MIRROR = np.array([-1.0, 1.0])


@dataclass(frozen=True)
class Shape:
    """An outline, ready to be labelled as any type."""

    points: Points
    segments: Segments
    features: Floats
    rumple: float
    """How unevenly the edge turns: near 0 if it is clean, and 1 or more if it is rumpled."""
    blunt: float = 0.0
    """The width of the marks of any pattern in the mat's colour, which cut corners off."""
    mirrored: "Shape | None" = None
    """Its mirror image, for a second opinion on an outline that is hard to read."""

    @property
    def root_area(self) -> float:
        return self.segments.root_area

    def by_rumple(self, if_clean: float, if_rumpled: float) -> float:
        """A sign of a fault means more on a clean edge than on a rumpled one."""
        return if_clean + (if_rumpled - if_clean) * min(max(2 * self.rumple - 0.3, 0), 1)


@dataclass(frozen=True)
class Layout:
    """How one garment lies, in the units of its outline."""

    type: GarmentType
    landmarks: Points
    errors: Floats
    """Each landmark's standard error."""
    parts: list[Points]
    root_area: float
    labels: Ints
    """The part of each of the shape's segments."""
    margin: float
    """By how much the segments, on average, prefer their parts to the next best."""


def describe(outline: Points, encoder: Encoder, blunt: float = 0.0) -> Shape:
    perimeter = cv2.arcLength(outline.astype(np.float32), closed=True)
    count = perimeter / max(root_area(outline) * _SPACING, perimeter / 4000)
    points, _ = resample(outline, int(count))
    segments = cut_evenly(points)
    rumple = (unevenness(segments.starts) / _USUAL_RUMPLE) ** 2
    mirrored = None
    if blunt or rumple > _HARD_TO_READ:
        image = points[::-1] * _MIRROR
        other = cut_evenly(image)
        mirrored = Shape(image, other, encoder(other.views[None])[0], rumple)
    return Shape(points, segments, encoder(segments.views[None])[0], rumple, blunt, mirrored)


def as_seen_by(shape: Shape, model: TypeModel) -> Shape:
    """The shape with the features that this type reads: its specialist's, if it has one."""
    if model.specialist is None:
        return shape
    inputs = specialist_inputs(shape.segments.views, shape.features)
    mirrored = as_seen_by(shape.mirrored, model) if shape.mirrored and model.type.twins else None
    return replace(shape, features=model.specialist.encoder(inputs[None])[0], mirrored=mirrored)


def specialist_inputs(views: Floats, shared_features: Floats) -> Floats:
    return np.concatenate([views, shared_features * np.float32(0.5)], axis=-1)


def locate(shape: Shape, model: TypeModel) -> Layout:
    """Label the shape as a garment of the model's type, however badly it fits."""
    if model.votes is None:
        return _locate_at_extrema(shape, model)
    points, unit = shape.points, shape.root_area
    labels, margin, starts, votes, spreads, buried = _poll(shape, model, model.votes)
    if shape.mirrored and (twins := model.type.twins):
        second = _poll(shape.mirrored, model, model.votes)
        shifts = second.votes[twins] * _MIRROR - votes
        if np.median(np.hypot(*shifts.T)) < _SAME_READING * unit:
            votes = votes + shifts / 2
            spreads = np.sqrt((spreads**2 + second.spreads[twins] ** 2) / 2)
    near = _in_order(nearest_points(points, votes, starts), starts, len(points))
    steepness = 0 if shape.blunt else shape.by_rumple(1, 0)
    mended = mend_bites(points, near, _BITE_MOUTH * unit, _BITE_DEPTH * unit, steepness)
    landmarks, errors, cuts = place_landmarks(
        mended, near, votes, spreads, unit, _SPACING * unit, shape.rumple, shape.blunt * unit
    )
    parts = split(mended, _in_order(cuts, near, len(points)), landmarks)
    errors = np.hypot(errors, buried)
    return Layout(model.type, landmarks, errors, parts, unit, labels, margin)


class _Poll(NamedTuple):
    labels: Ints
    margin: float
    starts: Ints
    """The point of the outline at which each part starts."""
    votes: Points
    spreads: Floats
    buried: Floats


def _poll(shape: Shape, model: TypeModel, head: Linear) -> _Poll:
    features, segments = shape.features, shape.segments
    scores = model.crf.scores(features)
    labels = model.crf.best_labels(scores, features)
    firsts, votes, spreads, buried = count_votes(
        features,
        labels,
        head.weights,
        head.bias,
        segments.starts,
        segments.tangents,
        VOTE_UNIT * shape.root_area,
    )
    starts = segments.places[firsts].astype(np.intp)
    return _Poll(labels, mean_margin(scores, labels), starts, votes, spreads, buried)


def _in_order(moved: Ints, before: Ints, count: int) -> Ints:
    """If any index has passed another, keep each less than half way to its old neighbours."""
    indices = moved.tolist()
    if sum(after <= one for one, after in pairwise(indices + indices[:1])) == 1:
        return moved
    room = np.maximum(((np.roll(before, -1) - before) % count - 1) // 2, 0)
    shifts = (moved - before + count // 2) % count - count // 2
    return np.asarray((before + np.clip(shifts, -np.roll(room, 1), room)) % count)


def _locate_at_extrema(shape: Shape, model: TypeModel) -> Layout:
    """The published method: landmarks are the ends of segments, and a part can go missing."""
    vertices = cut_at_extrema(shape.points, model.extrema)
    labels = model.crf.decode(five_features(vertices))
    count, unit = len(model.type.landmarks), shape.root_area
    starts = run_starts(labels)
    # A missing part shrinks to a point at the start of the next one that is there.
    ahead = (labels[starts] - np.arange(count)[:, None]) % count
    landmarks = vertices[starts[ahead.argmin(axis=1)] if len(starts) else [0] * count]
    cuts = np.abs(_complex(shape.points) - _complex(landmarks)[:, None]).argmin(axis=1)
    parts = split(shape.points, cuts, landmarks)
    even_labels = ((shape.segments.places[:, None] - cuts) % len(shape.points)).argmin(axis=1)
    errors = np.where(ahead.min(axis=1, initial=count) == 0, 0, unit)
    return Layout(model.type, landmarks, errors, parts, unit, even_labels, np.inf)


def _complex(points: Points) -> Floats:
    return points.view(complex)[:, 0]

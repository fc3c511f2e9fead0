"""From an outline to its parts and landmarks."""

import functools
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from hemlight.arrays import Floats, Ints, Points
from hemlight.garment.crf import run_starts
from hemlight.garment.encoder import Encoder, Linear
from hemlight.garment.model import BALLOT, TypeModel
from hemlight.garment.segments import Segments, cut_at_extrema, cut_evenly, five_features, root_area
from hemlight.garment.types import GarmentType
from hemlight.native.blemishes import mend_bites
from hemlight.native.corners import place_landmarks
from hemlight.native.curves import resample

# Lengths here are shares of the square root of the garment's area.
VOTE_UNIT = 0.05
_SPACING = 1 / 150
_BITE_MOUTH, _BITE_DEPTH = 0.13, 0.004

_ROUNDING = 0.12
"""In vote units: how buried any corner seems, merely for being rounded."""
_USUAL_RUMPLE = 0.07
"""In radians."""
_VOTERS = np.arange(-2, 3)
_VOTER_WEIGHTS = np.array([0.14, 0.23, 0.26, 0.23, 0.14])


@dataclass(frozen=True)
class Shape:
    """An outline, ready to be labelled as any type."""

    points: Points
    segments: Segments
    features: Floats

    @functools.cached_property
    def rumple(self) -> float:
        """How unevenly the edge turns: near 0 if it is clean, and 1 or more if it is rumpled."""
        starts = _complex(self.segments.starts)
        steps = starts[1:] - starts[:-1]
        turns = np.angle(steps[1:] * steps[:-1].conj())
        changes = np.sort(np.abs(turns[1:] - turns[:-1]))
        return float(changes[len(changes) // 2] / _USUAL_RUMPLE) ** 2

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


def describe(outline: Points, encoder: Encoder) -> Shape:
    perimeter = cv2.arcLength(outline.astype(np.float32), closed=True)
    count = perimeter / max(root_area(outline) * _SPACING, perimeter / 4000)
    points, _ = resample(outline, int(count))
    segments = cut_evenly(points)
    return Shape(points, segments, encoder(segments.views[None])[0])


def as_seen_by(shape: Shape, model: TypeModel) -> Shape:
    """The shape with the features that this type reads: its specialist's, if it has one."""
    if model.specialist is None:
        return shape
    inputs = specialist_inputs(shape.segments.views, shape.features)
    return Shape(shape.points, shape.segments, model.specialist.encoder(inputs[None])[0])


def specialist_inputs(views: Floats, shared_features: Floats) -> Floats:
    return np.concatenate([views, shared_features * np.float32(0.5)], axis=-1)


def locate(shape: Shape, model: TypeModel) -> Layout:
    """Label the shape as a garment of the model's type, however badly it fits."""
    if model.votes is None:
        return _locate_at_extrema(shape, model)
    scores = model.crf.scores(shape.features)
    labels = model.crf.decode(shape.features)
    starts = run_starts(labels)
    starts = starts[labels[starts].argsort()]
    votes, spreads, buried = _votes(shape, starts, model.votes)
    points, unit = shape.points, shape.segments.root_area
    near = _nearest(points, votes, shape.segments.places[starts].astype(np.intp))
    mended = mend_bites(points, near, _BITE_MOUTH * unit, _BITE_DEPTH * unit)
    landmarks, errors, cuts = place_landmarks(
        mended, near, votes[:, None].view(float), spreads, unit, _SPACING * unit, shape.rumple
    )
    own = scores[np.arange(len(labels)), labels]
    scores[np.arange(len(labels)), labels] = -np.inf
    margin = float((own - scores.max(axis=1)).mean())
    parts = _split(mended, _in_order(cuts, near, len(points)), landmarks)
    return Layout(model.type, landmarks, np.hypot(errors, buried), parts, unit, labels, margin)


def _votes(shape: Shape, starts: Ints, head: Linear) -> tuple[Floats, Floats, Floats]:
    """Where the segments about each part's start put its landmark, how surely, and how buried."""
    segments = shape.segments
    voters = (starts[:, None] + _VOTERS) % len(segments.starts)
    weights = head.weights.reshape(-1, len(starts), BALLOT).swapaxes(0, 1)
    ballots = shape.features[voters] @ weights + head.bias.reshape(-1, 1, BALLOT)
    unit = VOTE_UNIT * segments.root_area
    offsets = (ballots[..., 0] + 1j * ballots[..., 1]) * (segments.tangents[voters] @ (1, 1j))
    places = _complex(segments.starts)[voters] + offsets * unit
    log_spreads, buried = (_VOTER_WEIGHTS @ ballots[..., 2:]).T
    return (
        places @ _VOTER_WEIGHTS,
        np.exp(log_spreads) * unit,
        np.maximum(buried - _ROUNDING, 0) * unit,
    )


def _nearest(points: Points, votes: Floats, starts: Ints) -> Ints:
    """The outline's point nearest to each vote, near the part's start and in the parts' order."""
    count = len(points)
    reach = count // 50
    window = starts[:, None] + np.arange(-reach, reach + 1)
    nearest = starts - reach + np.abs(_complex(points)[window % count] - votes[:, None]).argmin(1)
    return _in_order(nearest, starts, count)


def _in_order(moved: Ints, before: Ints, count: int) -> Ints:
    """If any index has passed another, keep each less than half way to its old neighbours."""
    ordered = moved % count
    indices = ordered.tolist()
    if sum(after <= one for one, after in pairwise(indices + indices[:1])) == 1:
        return ordered
    room = np.maximum(((np.roll(before, -1) - before) % count - 1) // 2, 0)
    shifts = (moved - before + count // 2) % count - count // 2
    return np.asarray((before + np.clip(shifts, -np.roll(room, 1), room)) % count)


def _split(points: Points, cuts: Ints, landmarks: Points) -> list[Points]:
    """Each part's edge, from its landmark to the next, less the points that round the corners."""
    twice = np.concatenate([points, points])
    parts = []
    for index, first in enumerate(cuts.tolist()):
        following = (index + 1) % len(cuts)
        last = first + (int(cuts[following]) - first) % len(points)
        ends = landmarks[index : index + 1], landmarks[following : following + 1]
        parts.append(np.concatenate([ends[0], twice[first + 2 : max(last - 1, 0)], ends[1]]))
    return parts


def _locate_at_extrema(shape: Shape, model: TypeModel) -> Layout:
    """The published method: landmarks are the ends of segments, and a part can go missing."""
    vertices = cut_at_extrema(shape.points, model.extrema)
    labels = model.crf.decode(five_features(vertices))
    count, unit = len(model.type.landmarks), shape.segments.root_area
    starts = run_starts(labels)
    # A missing part shrinks to a point at the start of the next one that is there.
    ahead = (labels[starts] - np.arange(count)[:, None]) % count
    landmarks = vertices[starts[ahead.argmin(axis=1)] if len(starts) else [0] * count]
    cuts = np.abs(_complex(shape.points) - _complex(landmarks)[:, None]).argmin(axis=1)
    parts = _split(shape.points, cuts, landmarks)
    even_labels = ((shape.segments.places[:, None] - cuts) % len(shape.points)).argmin(axis=1)
    errors = np.where(ahead.min(axis=1, initial=count) == 0, 0, unit)
    return Layout(model.type, landmarks, errors, parts, unit, even_labels, np.inf)


def _complex(points: Points) -> Floats:
    return points.view(complex)[:, 0]

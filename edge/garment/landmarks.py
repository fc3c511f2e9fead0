"""From an outline to its parts and landmarks."""

from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Floats, Ints, Points
from hemlight.garment.crf import run_starts
from hemlight.garment.encoder import Encoder, Linear
from hemlight.garment.model import TypeModel
from hemlight.garment.segments import Segments, cut_at_extrema, cut_evenly, five_features, root_area
from hemlight.garment.types import GarmentType
from hemlight.native.corners import find_bites, fit_corners
from hemlight.native.curves import resample

# Lengths here are shares of the square root of the garment's area.
VOTE_UNIT = 0.05
_SPACING = 1 / 150
_ARM = 0.055
_COVERED = 0.035
"""A landmark voted this far inside the outline is taken to be under cloth."""
_BITE_MOUTH, _BITE_DEPTH = 0.13, 0.004
_BEYOND_CORNER, _BEYOND_NOTCH = 0.014, 0.025
"""How far past the outline the lines into a rounded corner, or a blunted notch, are followed."""

_HAIR = 0.0008

_VOTERS = np.arange(-2, 3)
_VOTER_WEIGHTS = np.array([0.14, 0.23, 0.26, 0.23, 0.14])


@dataclass(frozen=True)
class Shape:
    """An outline, ready to be labelled as any type."""

    points: Points
    segments: Segments
    features: Floats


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


def locate(shape: Shape, model: TypeModel) -> Layout:
    """Label the shape as a garment of the model's type, however badly it fits."""
    if model.votes is None:
        return _locate_at_extrema(shape, model)
    scores = model.crf.scores(shape.features)
    labels = model.crf.decode(shape.features)
    starts = run_starts(labels)
    starts = starts[labels[starts].argsort()]
    votes, spreads = _votes(shape, starts, model.votes)
    points, unit = shape.points, shape.segments.root_area
    near = _nearest(points, votes, shape.segments.places[starts].astype(np.intp))
    mended = _mended(points, near, unit)
    landmarks, errors, cuts = _sharpen(mended, near, votes, spreads, unit)
    own = scores[np.arange(len(labels)), labels]
    scores[np.arange(len(labels)), labels] = -np.inf
    margin = float((own - scores.max(axis=1)).mean())
    parts = _split(mended, cuts, landmarks)
    return Layout(model.type, landmarks, errors, parts, unit, labels, margin)


def _votes(shape: Shape, starts: Ints, head: Linear) -> tuple[Floats, Floats]:
    """Where the segments about each part's start place its landmark, as x + iy, and how surely."""
    segments, landmark = shape.segments, np.arange(len(starts))[:, None]
    voters = (starts[:, None] + _VOTERS) % len(segments.starts)
    ballots = head(shape.features).reshape(len(segments.starts), -1, 3)[voters, landmark]
    unit = VOTE_UNIT * segments.root_area
    offsets = (ballots[..., 0] + 1j * ballots[..., 1]) * (segments.tangents[voters] @ (1, 1j))
    places = _complex(segments.starts)[voters] + offsets * unit
    return places @ _VOTER_WEIGHTS, np.exp(ballots[..., 2] @ _VOTER_WEIGHTS) * unit


def _nearest(points: Points, votes: Floats, starts: Ints) -> Ints:
    """The outline's point nearest to each vote, near the part's start and in the parts' order."""
    count = len(points)
    reach = count // 50
    window = starts[:, None] + np.arange(-reach, reach + 1)
    nearest = starts - reach + np.abs(_complex(points)[window % count] - votes[:, None]).argmin(1)
    return _in_order(nearest, starts, count)


def _in_order(moved: Ints, before: Ints, count: int) -> Ints:
    """Keep each index less than half way to its neighbours, so that none can pass another."""
    gaps = (np.append(before[1:], before[0]) - before) % count
    room = np.maximum((gaps - 1) // 2, 0)
    shifts = (moved - before + count // 2) % count - count // 2
    ordered = (before + shifts) % count
    if ((np.append(ordered[1:], ordered[0]) - ordered - 1) % count + 1).sum() == count:
        return np.asarray(ordered)
    return np.asarray((before + np.clip(shifts, -np.roll(room, 1), room)) % count)


def _mended(points: Points, near: Ints, unit: float) -> Points:
    """Carry the edge straight across the bites that a print takes out of it."""
    kept = np.zeros(len(points), np.uint8)
    kept[near] = 1
    # A notch is itself a dent, so the points about it are kept too, as far as a bite could reach.
    x = _complex(points)
    turns = (x[(near + 6) % len(x)] - x[near]) / (x[near] - x[near - 6] + 1e-12)
    kept[(near[turns.imag < 0, None] + np.arange(-4, 5)) % len(x)] = 1
    bitten = find_bites(points, kept, _BITE_MOUTH * unit, _BITE_DEPTH * unit)
    if not bitten.any():
        return points
    whole, gone = np.flatnonzero(~bitten), np.flatnonzero(bitten)
    mended = x.copy()
    mended[gone] = np.interp(gone, whole, x[whole], period=len(x))
    return mended[:, None].view(float)


def _sharpen(
    points: Points, near: Ints, votes: Floats, spreads: Floats, unit: float
) -> tuple[Points, Floats, Ints]:
    """Weigh each vote against the corner that lines along the edge make there."""
    x, y, errors, turns, cuts = fit_corners(
        points, near, spreads / (_SPACING * unit), round(_ARM / _SPACING)
    ).T
    cuts = _in_order(cuts.astype(np.intp), near, len(points))
    edge = _complex(points)
    around = edge[(cuts[:, None] + np.arange(-3, 4)) % len(edge)]
    corners = x + 1j * y
    apexes = around[np.arange(len(cuts)), np.abs(around - corners[:, None]).argmin(axis=1)]
    overshoot = np.abs(corners - apexes) + 1e-12
    allowed = np.minimum(overshoot, np.where(turns > 0, _BEYOND_CORNER, _BEYOND_NOTCH) * unit)
    corners = apexes + (corners - apexes) * allowed / overshoot

    along = edge[(near + 1) % len(edge)] - edge[near - 1]
    along /= np.abs(along) + 1e-12
    offsets = (votes - edge[near]) * along.conj()
    on_edge = edge[near] + along * np.clip(offsets.real, *np.array([-0.5, 0.5]) * _SPACING * unit)
    # A corner far from the vote is as likely to be a crease as the landmark.
    strayed = np.maximum(np.abs(apexes - on_edge) - 3 * spreads - 0.01 * unit, 0)
    variances = errors**2 + strayed**2 + 1e-12
    # A vote is for a point of the outline, so it is out by as much as the corner is rounded.
    doubts = spreads**2 + (2 * allowed) ** 2
    trust = doubts / (doubts + variances)
    variances = trust * variances + (0.15 * allowed) ** 2 + (0.3 * (overshoot - allowed)) ** 2
    # The narrower a notch, the further a hair's breadth of cloth or shadow moves its tip.
    variances += (_HAIR * unit * np.tan(np.clip(-turns / 2, 0, 1.53))) ** 2
    landmarks = on_edge + trust * (corners - on_edge)
    covered = (np.abs(offsets) > _COVERED * unit) & (offsets.imag > 0)
    landmarks[covered] = votes[covered]
    errors = np.where(covered, spreads + np.abs(offsets) / 2, np.sqrt(variances))
    return landmarks[:, None].view(float), errors, np.where(trust > 0.5, cuts, near)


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

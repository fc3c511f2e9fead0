"""Checking an outline against what lies beside it: piping, trims, hard shadows and blur."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats, Image, Ints, Points
from hemlight.garment.background import Survey, Thumbnail, grain_of
from hemlight.native.rims import probe_rim

_SCOUTED = 5
"""One point in this many is tried first, since most outlines are plain."""
_FEWEST_POINTS, _LONGEST_BREAK = 6, 4
_WIDEST_PIPING, _NARROWEST_SHADOW = 3.5, 0.7
"""In the thumbnail's pixels."""
_SHORTEST = 0.012
"""As a share of the outline."""


@dataclass(frozen=True)
class Rim:
    """What was found across each point of an outline, in the frame's pixels, or 0."""

    points: Points
    normals: Points
    beyond: Floats
    """How far out there is another crisp edge."""
    within: Floats
    """How far in there is one, across what may be a shadow."""
    blur: Floats
    shady: Flags
    """Whether what lies beyond may be a shadow."""
    step: int

    @classmethod
    def of(cls, points: Points, frame: Image, small: Thumbnail, survey: Survey) -> Self | None:
        """None if the edge is plain all round."""
        ground, step = survey.ground, small.step
        if not probe_rim(frame, ground, step, points, _SCOUTED, 0):
            return None
        if not (probed := probe_rim(frame, ground, step, points, 1, grain_of(small, survey))):
            return None
        beyond, within, blur, shady = probed[1].T
        contour = points.astype(np.float32)
        for run in runs_of(beyond > 0):
            # Across a narrow gap there is more of the garment itself.
            at = run[len(run) // 2]
            across = points[at] + np.outer([0.5, 0.8, 1.1], probed[0][at] * (beyond[at] + step / 2))
            if any(cv2.pointPolygonTest(contour, spot, False) > 0 for spot in across.tolist()):
                beyond[run] = 0
        return cls(points, probed[0], beyond, within, blur, shady > 0, step)

    def outward(self, share: float) -> Points:
        return self.points + self.normals * (share * self.beyond[:, None])

    def with_piping(self) -> Points:
        """The outline, moved out over any band that is too narrow for a thumbnail to show."""
        points, outer = self.points.copy(), self.outward(1)
        kept = np.ones(len(points), bool)
        for run in self._long(self._piping):
            kept[run[0] : run[-1]], kept[run], points[run] = False, True, outer[run]
        return points[kept]

    def doubt(self) -> float:
        """By how much a length may be out, where the edge is blurred or there are two."""
        unsettled = (self.beyond > _NARROWEST_SHADOW * self.step) & ~self._piping
        doubts = (self.beyond * unsettled, self.within, 0.75 * self.blur)
        runs = [
            (run, np.median(widths[run])) for widths in doubts for run in self._long(widths > 0)
        ]
        if not runs:
            return 0.0
        # A length has two ends, but a shadow falls on one side.
        facing = np.vstack([self.normals[run].mean(axis=0) for run, _ in runs])
        ends = 2 if (facing @ facing.T).min() < -0.5 else 1
        return ends * float(max(width for _, width in runs))

    @property
    def _piping(self) -> Flags:
        return (self.beyond > 0) & (self.beyond < _WIDEST_PIPING * self.step) & ~self.shady

    def _long(self, found: Flags) -> list[Ints]:
        """Noise makes edges in a soft shadow too, but only here and there."""
        fewest = max(_SHORTEST * len(found), 2 * _FEWEST_POINTS)
        return [run for run in runs_of(found) if len(run) > max(fewest, 0.75 * np.ptp(run))]


def runs_of(found: Flags) -> list[Ints]:
    """The indices in each stretch of the outline where something was found, the longest last."""
    indices = np.flatnonzero(found)
    runs = np.split(indices, np.flatnonzero(np.diff(indices) > _LONGEST_BREAK) + 1)
    return sorted((run for run in runs if len(run) >= _FEWEST_POINTS), key=len)

"""The check that starts a shift: a rigid rectangle, through the edge finder that garments go by."""

import cv2
import numpy as np

from hemlight.arrays import Image, Points
from hemlight.garment.things import find_outlines
from hemlight.station.settings import Template
from hemlight.station.view import View

_MOST_MISFIT = 0.08
"""A thing that is further than this from the template's size or shape is something else."""


def template_errors_mm(picture: Image, view: View, template: Template) -> list[float] | None:
    """How much too long its long and its short side read, or None if it is not in view."""
    camera = view.calibration.with_edge_height(template.thickness_mm, 0)
    true_mm = np.sort(template.size_mm)[::-1]
    for thing in find_outlines(picture, view.empty):
        outline = camera.to_mm(thing.points).astype(np.float32)
        centre, sides, degrees = cv2.minAreaRect(outline)
        found = [*sorted(sides, reverse=True), cv2.contourArea(outline)]
        if np.allclose(found, [*true_mm, true_mm.prod()], rtol=_MOST_MISFIT):
            turned = (outline - centre) @ (1, 1j) * np.exp(-1j * np.radians(degrees))
            size_mm = _spans(np.column_stack([turned.real, turned.imag]), np.array(sides))
            return list((np.sort(size_mm)[::-1] - true_mm).round(2).tolist())
    return None


def _spans(outline: Points, sides: Points) -> list[float]:
    """Between the middles of opposite edges, since the bounding box rests on their noise."""
    spans = []
    for axis in (0, 1):
        edges = outline[np.abs(outline[:, 1 - axis]) < 0.4 * sides[1 - axis], axis]
        spans.append(float(np.median(edges[edges > 0]) - np.median(edges[edges < 0])))
    return spans

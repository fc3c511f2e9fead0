"""The whole path from a frame to a measurement."""

from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from os import PathLike
from pathlib import Path

import numpy as np

from hemlight.arrays import Image, Points
from hemlight.calibration.scale import Scale, UniformScale
from hemlight.errors import HemlightError
from hemlight.garment import faults
from hemlight.garment.background import EmptyTable, check_picture
from hemlight.garment.dimensions import Dimensions
from hemlight.garment.landmarks import Layout, Shape, as_seen_by, describe, locate
from hemlight.garment.mats import outlines_on
from hemlight.garment.measures import estimate
from hemlight.garment.model import GarmentModel, read_model, starter_model
from hemlight.garment.outline import Outline
from hemlight.garment.recognition import recognise
from hemlight.garment.records import Measurement, hundredths
from hemlight.garment.things import find_outlines
from hemlight.garment.tucks import tuck_slack

PIXELS = UniformScale(1.0)
REVISION = 3
"""Raise it when the same weights would give other lengths, which puts styles back in trial."""


@dataclass(frozen=True)
class Reading:
    """One thing on the table, read as a garment, in the units of the scale."""

    shape: Shape
    layout: Layout
    reasons: list[str]
    fit: float
    """The chance that it is a garment of the layout's type."""
    slack: float


def measure(
    image: Image,
    type: str | None = None,
    mm_per_px: float | None = None,
    *,
    calibration: Scale | None = None,
    model: GarmentModel | str | PathLike[str] | None = None,
    empty_table: EmptyTable | Image | None = None,
) -> Measurement:
    """Find, label and measure the garment in an 8-bit BGR or grey picture.

    Without `type` it is recognised. Without `mm_per_px` or a `calibration` there are landmarks
    and no measures. `model` is a bundle's path, or what `read_model` made of one. `empty_table`
    is the same view with no garment, and tells what else in the picture to ignore; for many
    frames, make an `EmptyTable` of it once.

    >>> measure(image, "tshirt", mm_per_px=0.5).measures["chest"]
    Measure(value_mm=521.4, low_mm=517.0, high_mm=525.8, sides=None)
    """
    if mm_per_px is not None and calibration is not None:
        raise HemlightError("give either millimetres per pixel or a calibration, not both")
    scale = calibration if mm_per_px is None else UniformScale(mm_per_px)
    if not isinstance(model, GarmentModel):
        model = starter_model() if model is None else read_model(Path(model))
    reading = read_garment(image, model, type, scale or PIXELS, empty_table)
    return measurement(reading, model, scale, type)


def read_garment(
    image: Image,
    model: GarmentModel,
    type_name: str | None = None,
    scale: Scale = PIXELS,
    empty_table: EmptyTable | Image | None = None,
) -> Reading | None:
    """Read the largest things in view, and return the one that is most like a garment."""
    check_picture(image)
    scale.check_frame(*image.shape[1::-1])
    type_name = None if type_name is None else model.type_named(type_name)
    outlines = find_outlines(image, empty_table)
    readings = [_read(outline, model, type_name, scale) for outline in outlines]
    if outlines and empty_table is None and all(reading.reasons for reading in readings):
        on_mat = outlines_on(outlines[0], image)
        readings = [_read(outline, model, type_name, scale) for outline in on_mat] or readings
    sound = [reading for reading in readings if not reading.reasons]
    if len(sound) > 1:
        return replace(sound[0], reasons=[faults.SEVERAL])
    return max(readings, key=lambda one: one.fit * one.layout.root_area, default=None)


def _read(outline: Outline, model: GarmentModel, told: str | None, scale: Scale) -> Reading:
    shape = describe(scale.to_mm(outline.points), model.shared.encoder, outline.blunt)
    reading = _read_as(recognise(shape, model, told), outline, shape, model)
    if told is None and faults.is_guesswork(reading.layout):
        # A long, straight skirt has the outline of trousers whose legs lie together.
        other = recognise(shape, model, None, ruled_out=reading.layout.type.name)
        second = _read_as(other, outline, shape, model)
        return reading if second.reasons else second
    return reading


def _read_as(
    recognised: tuple[str, float, list[str]], outline: Outline, shape: Shape, model: GarmentModel
) -> Reading:
    name, fit, doubts = recognised
    own = model.types[name]
    seen = as_seen_by(shape, own)
    layout = locate(seen, own)
    chances = faults.fault_chances(seen, (own.specialist or model.shared).faults)
    reasons = (
        faults.outline_faults(outline, chances)
        or doubts
        or faults.laying_faults(layout, shape, chances, fit)
    )
    slack = tuck_slack(layout, shape, own) + faults.suspected_slack(layout, chances)
    slack += outline.slack() * layout.root_area
    return Reading(shape, layout, reasons, fit, slack)


def measurement(
    reading: Reading | None, model: GarmentModel, scale: Scale | None, told: str | None
) -> Measurement:
    """What `measure` answers, for a caller that has the reading already."""
    if reading is None:
        return Measurement(told, "recheck", [faults.NOTHING_FOUND])
    layout, garment_type = reading.layout, reading.layout.type
    measures, lines_mm = {}, {}
    if scale is not None and not reading.reasons:
        dimensions = Dimensions(layout)
        type_model = model.types[garment_type.name]
        measures = estimate(dimensions, type_model, reading.slack, scale.relative_error)
        lines_mm = {run: taped.line for run, taped in dimensions.taped.items()}
    drawn = _to_pixels(layout.parts, list(lines_mm.values()), scale or PIXELS)
    parts = dict(zip(garment_type.parts, drawn, strict=False))
    lines: dict[str, list[Points]] = {}
    for (name, _), line in zip(lines_mm, drawn[len(parts) :], strict=True):
        lines.setdefault(name, []).append(line)
    return Measurement(
        type=None if faults.UNKNOWN_TYPE in reading.reasons and not told else garment_type.name,
        verdict="recheck" if reading.reasons else None,
        reasons=reading.reasons,
        landmarks={
            name: (hundredths(part.item(0)), hundredths(part.item(1)))
            for name, part in zip(garment_type.landmarks, drawn, strict=False)
        },
        measures=measures,
        parts=parts,
        lines=lines,
        slack_mm=reading.slack if measures else 0.0,
    )


def _to_pixels(edges: list[Points], taped: list[list[complex]], scale: Scale) -> list[Points]:
    """All in one call, which costs little more than one line would."""
    on_tapes = np.array([point for line in taped for point in line], complex)[:, None].view(float)
    pixels = scale.to_px(np.concatenate([*edges, on_tapes]))
    ends = accumulate([0, *map(len, edges), *map(len, taped)])
    return [pixels[start:end] for start, end in pairwise(ends)]

"""`hemlight train`: teach a type of garment, or the smoothness scale, from a data set."""

import argparse
import sys
from pathlib import Path
from typing import get_args

import numpy as np

from hemlight.cli.output import Status, print_json
from hemlight.cli.specimen_options import add_light_arguments
from hemlight.errors import HemlightError
from hemlight.garment.dimensions import Dimensions
from hemlight.garment.measures import estimate
from hemlight.garment.model import SECTION, GarmentModel, read_model
from hemlight.model import samples
from hemlight.model.bundle import Sections, write_bundle
from hemlight.smoothness import model as smoothness
from hemlight.smoothness.features import Method
from hemlight.training.bundles import holder_of, joined
from hemlight.training.data_sets import (
    add_data_set_arguments,
    data_set_folder,
    data_set_scale,
    holds_specimens,
    read_garments,
    with_own_lighting,
)
from hemlight.training.garment.teach import Lesson, teach
from hemlight.training.smoothness.lesson import teach_smoothness

_USUAL_MM = 550
"""The square root of a garment's area."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_set_arguments(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help="the bundle to write, or add to"
    )
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="the bundle to start from; default: --out"
    )
    add_light_arguments(parser)
    parser.add_argument(
        "--method", choices=get_args(Method), default="relief", help="of grading smoothness"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N")
    parser.add_argument("--json", action="store_true", help="print the result as a line of JSON")


def run(arguments: argparse.Namespace) -> Status:
    folder = data_set_folder(arguments)
    if arguments.seed < 0:
        raise HemlightError("--seed must be 0 or more")
    bundles = arguments.model, arguments.out if arguments.out.exists() else None
    sections = joined(*bundles)
    if holds_specimens(folder):
        earlier = holder_of(smoothness.SECTION, *bundles)
        return teach_smoothness(with_own_lighting(arguments), earlier, sections)
    return _teach_garment(arguments, read_model(holder_of(SECTION, *bundles)), sections)


def _teach_garment(arguments: argparse.Namespace, base: GarmentModel, sections: Sections) -> Status:
    scale = data_set_scale(arguments)
    data = read_garments(arguments.dataset, base.types, scale)
    lesson = teach(data, base, scale, arguments.seed, lambda step: print(step, file=sys.stderr))
    known = sections.get(samples.SECTION, {}) | _known_sample(lesson, data.type.name, bool(scale))
    members = sections.get(SECTION, {}) | lesson.model.members()
    write_bundle(arguments.out, sections | {SECTION: members, samples.SECTION: known})

    intervals = _usual_intervals(lesson, data.type.name) if scale else {}
    if arguments.json:
        print_json(
            {
                "model": str(arguments.out),
                "type": data.type.name,
                "photos": len(lesson.layouts),
                "intervals_mm": intervals,
                "suspects": lesson.suspects,
            }
        )
        return Status.OK
    print(
        f"Wrote {arguments.out}, with {data.type.name} learned from {len(lesson.layouts)} photos."
    )
    for name, half_mm in intervals.items():
        print(f"  {name.replace('_', ' '):<18}+/- {half_mm:.1f} mm")
    for suspect in lesson.suspects:
        print(f"Suspect, and left out: {suspect.photo}: {suspect.problem}")
    return Status.OK


def _known_sample(lesson: Lesson, type_name: str, has_scale: bool) -> dict[str, bytes]:
    """The shape of the garment that was labelled most surely, for a box to try the model on."""
    if not lesson.layouts:
        return {}
    layout = min(lesson.layouts.values(), key=lambda one: one.errors.max() / one.root_area)
    outline_mm = np.concatenate(layout.parts) * (1 if has_scale else _USUAL_MM / layout.root_area)
    return {samples.outline_member(type_name): samples.silhouette(outline_mm)}


def _usual_intervals(lesson: Lesson, type_name: str) -> dict[str, float]:
    own = lesson.model.types[type_name]
    readings = [estimate(Dimensions(layout), own, 0, 0) for layout in lesson.layouts.values()]
    return {
        name: round(
            float(np.median([one[name].high_mm - one[name].value_mm for one in readings])), 1
        )
        for name in (own.regressions if readings else ())
    }

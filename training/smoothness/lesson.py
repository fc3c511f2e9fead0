"""`hemlight train` on graded specimens: improve a smoothness model with them."""

import argparse
from pathlib import Path

from hemlight.cli.output import Status, print_json
from hemlight.cli.specimen_options import read_examples
from hemlight.errors import HemlightError
from hemlight.model.bundle import Sections, write_bundle
from hemlight.smoothness import Optics, load_model
from hemlight.smoothness.model import SECTION
from hemlight.training.smoothness.refine import refine


def teach_smoothness(
    arguments: argparse.Namespace, bundle: Path | None, sections: Sections
) -> Status:
    """Improve the scale in `bundle`, and write it with these other `sections`."""
    if arguments.mm_per_px is None:
        raise HemlightError("specimens need --mm-per-px")
    earlier = load_model(bundle) if bundle else None
    if earlier and not earlier.examples:
        raise HemlightError(f"{bundle} was not anchored at a site: leave out --model")
    optics = earlier.settings.optics if earlier else Optics()
    optics = optics.changed(arguments.light_elevation, arguments.tone)
    added = read_examples(
        arguments.dataset, arguments, optics, earlier.settings.habits if earlier else None
    )
    # A specimen that comes again, perhaps under a new grade, replaces what was known of it.
    names = {example.name for example in added}
    kept = [each for each in (earlier.examples if earlier else ()) if each.name not in names]
    model, suspects = refine(kept + added, optics, arguments.method)
    write_bundle(arguments.out, sections | {SECTION: model.members()})

    count = len({each.name for each in model.examples if not each.is_replica})
    margin = model.settings.margin
    if arguments.json:
        print_json(
            {
                "model": str(arguments.out),
                "specimens": count,
                "margin": margin,
                "suspects": suspects,
            }
        )
        return Status.OK
    print(f"Wrote {arguments.out}, from {count} specimens. Scores are good to +/-{margin:.2f}.")
    for each in suspects:
        print(
            f"Grade again: {each.specimen} is given SA-{each.given:g} "
            f"but looks like SA-{each.likely:g} (doubt {each.doubt:.0%})"
        )
    return Status.OK

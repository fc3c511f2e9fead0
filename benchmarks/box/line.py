"""The demo's line, read from the lamp pins. Everything here is simulated."""

import argparse
import contextlib
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from hemlight.garment.reading import read_garment
from hemlight.model.bundle import write_bundle
from hemlight.simulator.rig.box import TAPE_ERROR_MM, SimulatedBox
from hemlight.simulator.rig.line import EIGHT_MEASURES, Line, true_tapes_mm
from hemlight.simulator.rig.world import Scene
from hemlight.training.garment.tape import fit_to_tape

LINES = {
    "three": (Line(), 0),
    "eight": (Line(EIGHT_MEASURES, None), 0),
    "eight-trained": (Line(EIGHT_MEASURES, None), 100),
}
"""Each with the number of taped garments that its model learns from."""


def train(box: SimulatedBox, line: Line, count: int, rng: np.random.Generator) -> None:
    """Fit the starter model's measures to other garments of the line, laid on this box."""
    box.install()
    view, model = box.station.view, box.station.models.garment
    layouts, tapes = [], []
    for shirt in islice(line.shirts(rng, bad_share=0), count):
        box.world.lay(Scene(shirt))
        with box.station.rig.frame() as frame:
            reading = read_garment(
                frame.pixels.copy(), model, "tshirt", view.calibration, view.empty
            )
        if reading and not reading.reasons:
            true_mm = true_tapes_mm(shirt)
            labels = {name: name.replace("_", " ") for name in line.tolerances_mm}
            means = {
                name: true_mm.get(one) or true_mm[f"left {one}"] for name, one in labels.items()
            }
            layouts.append(reading.layout)
            tapes.append({name: round(rng.normal(mm, TAPE_ERROR_MM)) for name, mm in means.items()})
    types = model.types | {"tshirt": fit_to_tape(model.types["tshirt"], layouts, tapes)}
    sections = {"garment": replace(model, types=types).members()}
    write_bundle(box.station.folder.garment_model, sections)
    box.station.reload("models")
    box.worker.clear()


def run_line(name: str, count: int, seed: int, folder: Path) -> None:
    (line, taped), rng = LINES[name], np.random.default_rng(seed)
    lamps: Counter[tuple[bool, str | None]] = Counter()
    causes: Counter[str] = Counter()
    errors: dict[str, list[tuple[float, float]]] = {}
    with contextlib.closing(SimulatedBox(folder)) as box:
        if taped:
            train(box, line, taped, np.random.default_rng([seed, 1]))
        box.commission(line, rng)
        for shirt in islice(line.shirts(rng), count):
            lamp, inspection = box.inspect(Scene(shirt))
            box.worker.clear(1.3 if lamp == "amber" else 0.2)
            lamps[line.is_good(shirt), lamp] += 1
            if inspection is None:
                continue
            causes.update(inspection.ruling.causes if lamp == "amber" else ())
            for check in filter(lambda check: check.reading, inspection.checks):
                error = check.reading.value_mm - true_tapes_mm(shirt)[check.label]
                half = check.reading.high_mm - check.reading.value_mm
                errors.setdefault(check.measure, []).append((abs(error), half))

    def share(part: int, whole: int) -> str:
        return f"{part} of {whole} ({part / max(whole, 1):.1%})"

    good = sum(number for (is_good, _), number in lamps.items() if is_good)
    ambers = lamps[True, "amber"] + lamps[False, "amber"]
    unlit = sum(number for (_, lamp), number in lamps.items() if lamp in (None, "fault"))
    print(f"\nSimulated line '{name}', seed {seed}")
    print(f"  bad and green   {share(lamps[False, 'green'], count - good)}")
    print(f"  good and red    {share(lamps[True, 'red'], good)}")
    print(f"  amber           {share(ambers, count)}, {lamps[False, 'amber']} of them bad")
    print(f"  no verdict      {unlit}")
    print(f"  causes of amber {dict(causes.most_common())}")
    for measure, pairs in errors.items():
        error, half = np.transpose(pairs)
        print(
            f"  {measure:<16}mean error {error.mean():.2f} mm, usual interval "
            f"+/- {np.median(half):.1f} mm, covering {np.mean(error <= half):.1%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", nargs="+", choices=LINES, default=list(LINES))
    parser.add_argument("--count", type=int, default=1000, help="garments on each line")
    parser.add_argument("--seed", type=int, default=1000, help="tune on seeds below the default")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for name in arguments.lines:
        with tempfile.TemporaryDirectory() as folder:
            run_line(name, arguments.count, arguments.seed, Path(folder))


if __name__ == "__main__":
    main()

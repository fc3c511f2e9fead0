"""`record DIR` saves simulated pictures with this machine's readings; `compare DIR` reads again."""

import json
import platform
import sys
from pathlib import Path

import cv2
import numpy as np

import hemlight
from hemlight.calibration.camera import write_calibration
from hemlight.garment.types import starter_types
from hemlight.photos import read_photo, write_photo
from hemlight.simulator.cloth import Studio, make_cloth, wrinkle_heights
from hemlight.simulator.garments.laying import lay_garment
from hemlight.simulator.garments.scene import photograph

CLOTHS = {"white": 4.5, "navy": 3.5, "stripes": 2.5, "print": 1.5}
ANGLES = (0, 90, 180, 270)
MM_PER_PX = 0.6
# OpenCV's resizing differs between processors and versions by a grey level or so.
MOST_PX, MOST_MM, MOST_SCORE = 0.5, 0.5, 0.05


def make_samples(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for name in starter_types():
        scene = photograph(lay_garment(name, rng), rng)
        write_photo(folder / f"{name}.jpg", scene.frame)
        write_calibration(folder / f"{name}.json", scene.calibration)
    for dye, grade in CLOTHS.items():
        heights = wrinkle_heights(grade, "laundered", (400, 400), MM_PER_PX, rng)
        for angle, picture in Studio().sweep(make_cloth(heights, MM_PER_PX, rng, dye), rng).items():
            write_photo(folder / f"{dye}-{angle}.png", picture)


def readings(folder: Path) -> dict[str, dict[str, list]]:
    found = {}
    for name in starter_types():
        calibration = hemlight.read_calibration(folder / f"{name}.json")
        garment = hemlight.measure(read_photo(folder / f"{name}.jpg"), calibration=calibration)
        found[name] = {
            "exact": [garment.type, garment.reasons],
            "px": np.ravel(list(garment.landmarks.values())).tolist(),
            "mm": [measure.value_mm for measure in garment.measures.values()],
        }
    for dye in CLOTHS:
        pictures = {angle: read_photo(folder / f"{dye}-{angle}.png") for angle in ANGLES}
        cloth = hemlight.grade(pictures, MM_PER_PX)
        found[dye] = {"exact": [cloth.grade, list(cloth.reasons)], "score": [cloth.score]}
    return found


def compare(here: dict[str, dict[str, list]], there: dict[str, dict[str, list]]) -> bool:
    print(f"On {platform.machine()}, with numpy {np.__version__} and OpenCV {cv2.__version__}:")
    is_same = True
    for name in there:
        if here[name]["exact"] != there[name]["exact"]:
            print(f"  {name}: {here[name]['exact']}, against {there[name]['exact']}")
            is_same = False
    for unit, most in (("px", MOST_PX), ("mm", MOST_MM), ("score", MOST_SCORE)):
        ours, theirs = (
            [x for one in side.values() for x in one.get(unit, ())] for side in (here, there)
        )
        gap = np.abs(np.subtract(ours, theirs)).max()
        print(f"  largest difference of {len(ours)} values: {gap:.3f} {unit} (limit {most})")
        is_same &= bool(gap <= most)
    return is_same


if __name__ == "__main__":
    action, folder = sys.argv[1], Path(sys.argv[2])
    if action == "record":
        make_samples(folder)
        (folder / "readings.json").write_text(json.dumps(readings(folder)))
    else:
        sys.exit(not compare(readings(folder), json.loads((folder / "readings.json").read_text())))

"""A data set of simulated skirts, whose tape reads 8 mm more than their hems."""

import cv2
import numpy as np

from hemlight.garment.types import starter_types
from hemlight.photos import write_photo
from hemlight.simulator.garments.laying import lay_garment
from hemlight.training.garment.dataset import write_landmarks

MM_PER_PX, HABIT_MM = 2.5, 8
SCALE = f"--mm-per-px={MM_PER_PX}"


def write_skirts(folder, count, seed):
    rng, labels, rows = np.random.default_rng(seed), {}, ["photo,hem (mm),waist (mm),length (mm)"]
    for number in range(count):
        laid = lay_garment("skirt", rng)
        middle = np.reshape(laid.cloth.bounds, (2, 2)).mean(axis=0)
        outline = (np.array(laid.cloth.exterior.coords) - middle) / MM_PER_PX + 280
        picture = np.full((560, 560, 3), 200, np.uint8)
        cv2.fillPoly(picture, [(outline * 16).astype(np.int32)], (130, 60, 30), cv2.LINE_AA, 4)
        write_photo(path := folder / f"a&lt;{number}.png", picture)
        labels[path], truth = (laid.landmarks - middle) / MM_PER_PX + 280, laid.truth_mm
        rows.append(
            f"{path.name},{truth['hem'] + HABIT_MM:.0f},{truth['waist']:.0f},{truth['length']:.0f}"
        )
    write_landmarks(folder, starter_types()["skirt"], labels)
    (folder / "type.toml").write_text('name = "skirt"\n')
    (folder / "tape.csv").write_text("\n".join(rows) + "\n")
    return folder

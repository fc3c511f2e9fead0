"""Photometric stereo and wrinkle maps on real photos. The pictures to look at go into build/."""

from pathlib import Path

import cv2
import numpy as np

from hemlight.photos import read_photo, write_photo
from hemlight.smoothness import Optics, Sweep, grade
from hemlight.smoothness.optics import directions
from hemlight.smoothness.rectify import rectify
from hemlight.smoothness.stereo import stereo_slopes

OUT = Path("build/benchmarks")
LOW_DEGREES = (7, 25)  # lower lights leave these photos nearly black
# Neither set states its scale. These are guesses, and only set how much is smoothed.
RELIEF_MM_PER_PX, FACTORY_MM_PER_PX = 1.0, 0.5


def relighting_errors(folder):
    """Fit four low lights and predict the others, all rectified so that flat clay is 1.

    Returns the errors of the prediction and of a flat surface with the same colour, and rows
    of pictures: photographed, predicted and flat.
    """
    lights = {}
    for line in (folder / "dirs.lp").read_text().splitlines()[1:]:
        name, *vector = line.split()
        x, y, z = map(float, vector)
        if LOW_DEGREES[0] <= np.degrees(np.arcsin(z)) <= LOW_DEGREES[1]:
            lights[np.degrees(np.arctan2(y, x)) % 360] = name, z / np.hypot(x, y)
    sweep = Sweep(RELIEF_MM_PER_PX, Optics(tone="srgb"))
    sweep.filled({angle: read_photo(folder / name) for angle, (name, _) in lights.items()})
    rectified = rectify(sweep, sweep.cloth)
    angles, rises = np.array(rectified.angles), np.array([lights[a][1] for a in rectified.angles])

    used = [np.cos(np.radians(angles - wanted)).argmax() for wanted in (0, 90, 180, 270)]
    others = np.setdiff1d(range(len(angles)), used)
    slopes, colour = stereo_slopes(rectified.pictures[used], tuple(angles[used]), rises[used])
    tilts = np.tensordot(directions(tuple(angles[others])) / rises[others, None], slopes, axes=1)
    predicted, seen = colour * np.maximum(1 - tilts, 0), rectified.pictures[others]
    errors = [np.abs(guess - seen).mean(axis=(1, 2)) for guess in (predicted, colour)]
    return *errors, [seen, predicted, np.broadcast_to(colour, seen.shape)]


def run(data, seed):
    errors, flat_errors, rows = relighting_errors(data / "relief")
    print(
        f"Real clay relief: four low lights predict {len(errors)} others with a mean error of "
        f"{errors.mean():.1%} of the mean brightness (worst {errors.max():.1%}); "
        f"a flat surface gives {flat_errors.mean():.1%}"
    )
    sheet = np.vstack([np.hstack(row[::3]) for row in rows])
    write_photo(OUT / "relit.png", np.clip(170 * sheet ** (1 / 2.2), 0, 255).astype(np.uint8))

    pairs = []
    for path in sorted((data / "cloth" / "factory").glob("*.jpg")):
        photo = read_photo(path)
        if wrinkles := grade({0: photo}, FACTORY_MM_PER_PX).wrinkles:
            pairs.append(cv2.resize(np.hstack([photo, wrinkles.draw()]), (400, 200)))
    mapped = len(pairs)
    pairs += [np.zeros_like(pairs[0])] * (-mapped % 4)
    sheet = np.vstack([np.hstack(pairs[start : start + 4]) for start in range(0, len(pairs), 4)])
    write_photo(OUT / "factory.png", sheet)
    print(f"Real factory cloth: {mapped} photos mapped. See relit.png and factory.png in {OUT}")

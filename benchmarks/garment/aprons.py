"""Simulated aprons, a type that no starter model knows, written as a data set."""

import csv
from pathlib import Path

import numpy as np
import shapely
from numpy.random import Generator

from hemlight.calibration.camera import Calibration
from hemlight.garment.types import GarmentType
from hemlight.photos import write_photo
from hemlight.simulator.garments.laying import MIRROR, LaidGarment, unflatten
from hemlight.simulator.garments.pattern import arch, curve, length_of, width_at
from hemlight.simulator.garments.scene import Scene, photograph
from hemlight.training.garment.dataset import write_landmarks

LANDMARKS = ("hem_left", "tie_left", "bib_left", "bib_right", "tie_right", "hem_right")
APRON = GarmentType("apron", LANDMARKS)
TYPE_FILE = f'name = "apron"\nlandmarks = {list(LANDMARKS)}\n'
DRAWN = """
[measures]
bib = { between = ["bib_left", "bib_right"] }
waist = { between = ["tie_left", "tie_right"] }
hem = { between = ["hem_left", "hem_right"] }
armhole = { along = ["tie_left", "bib_left"] }
length = { at = ["bib"], down_to = ["hem"] }
hip = { across = ["hem_to_tie_left", "hem_to_tie_right"], at = ["tie"], down_mm = 150 }
"""
CAMERA = Calibration(
    image_size=(1920, 1080),
    camera_matrix=np.array([[1500, 0, 955], [0, 1500, 545], [0, 0, 1.0]]),
    distortion=np.array([-0.08, 0.02, 0, 0, 0]),
    rotation=np.array([0.03, -0.02, 0]),
    translation=np.array([0, 0, 2100.0]),
).with_edge_height(2, 0.5)


def apron(rng: Generator) -> LaidGarment:
    waist = rng.uniform(480, 700)
    bib, hem, armhole, length, drop = waist * rng.uniform(
        (0.36, 0.92, 0.36, 1.1, 0), (0.5, 1.15, 0.48, 1.4, 0.05)
    )
    tie = (waist / 2, armhole)
    scoop = curve((bib / 2, 0), (bib * rng.uniform(0.5, 0.65), 0.7 * armhole), tie)
    side = curve(tie, (waist * rng.uniform(0.5, 0.56), (armhole + length) / 2), (hem / 2, length))
    half = np.vstack([scoop, side, arch(side[-1], drop)[::-1]])
    right = np.array([scoop[0], tie, side[-1]])
    landmarks = np.vstack([right[::-1] * MIRROR, right])
    cloth = shapely.Polygon(np.vstack([half, half[::-1] * MIRROR])).buffer(-2).buffer(2)
    truth_mm = {"bib": bib, "waist": waist, "hem": hem, "length": length + drop}
    truth_mm |= {"armhole": length_of(scoop), "hip": width_at(side, armhole + 150)}
    laid = LaidGarment(APRON, cloth.segmentize(8), landmarks, landmarks, [], truth_mm, 2, [])
    return laid.moved(unflatten(rng, 1))


def scene_of(garment: LaidGarment, rng: Generator) -> Scene:
    return photograph(garment, rng, plain=True, camera=CAMERA)


def write_data_set(folder: Path, count: int, rng: Generator, *, drawn: bool) -> None:
    """Landmarks are clicked to about two pixels, and the tape is read to 5 mm."""
    labels, rows = {}, []
    for number in range(1, count + 1):
        garment, path = apron(rng), folder / f"{number:02}.jpg"
        scene = scene_of(garment, rng)
        write_photo(path, scene.frame)
        labels[path] = scene.landmarks_px + rng.normal(0, 1.5, scene.landmarks_px.shape)
        taped = {f"{name} (cm)": round(mm / 5) / 2 for name, mm in garment.truth_mm.items()}
        rows.append({"photo": path.name} | taped)
    write_landmarks(folder, APRON, labels)
    (folder / "type.toml").write_text(TYPE_FILE + DRAWN * drawn)
    with (folder / "tape.csv").open("w", newline="") as sheet:
        writer = csv.DictWriter(sheet, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)

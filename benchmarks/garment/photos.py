"""Real photos, each read by a model that was trained without any photo on its background."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.garment.folds import model_blind_to
from hemlight.arrays import Floats, Image
from hemlight.garment.model import GarmentModel
from hemlight.garment.overlay import draw_overlay
from hemlight.garment.reading import measure
from hemlight.garment.records import Measurement
from hemlight.garment.segments import root_area
from hemlight.garment.types import twin
from hemlight.photos import read_photo, write_photo
from hemlight.training.garment.photos import public_photos, read_marks

OVERLAYS = Path("build/overlays")
MARKED = ("marked.jsonl", "marked-for-tuning.jsonl")
"""Landmarks of 60 photos each, model-labelled by eye, less the seams that no outline shows."""


def run(data: Path) -> None:
    marks = {
        name: (file, landmarks)
        for file in MARKED
        for name, landmarks in read_marks(Path(__file__).with_name(file)).items()
    }
    outcomes: Counter[str] = Counter()
    moves: list[float] = []
    misses: dict[str, list[float]] = {file: [] for file in MARKED}
    photos = public_photos(data)
    for photo in (photo for photo in photos if photo.laid_flat):
        image, model = read_photo(photo.path), model_blind_to(data, photo.background)
        result = measure(image, model=model)
        write_photo(OVERLAYS / photo.type_name / photo.path.name, draw_overlay(image, result))
        wrong_type = [f"{photo.type_name} as {result.type}"] * (result.type != photo.type_name)
        outcomes[(result.reasons or wrong_type or ["measured, with the right type"])[0]] += 1
        told = measure(image, photo.type_name, model=model)
        moves += _moves(image, told, model)
        if marked := marks.get(photo.name):
            file, landmarks = marked
            misses[file] += [_apart(told, name, np.array(at)) for name, at in landmarks.items()]
    for outcome, count in outcomes.most_common():
        print(f"  {count:>4} ({count / outcomes.total():.1%})  {outcome}")
    print(f"  turned or mirrored, {np.mean(np.less(moves, 0.02)):.1%} of landmarks move under 2%")
    for file, apart in misses.items():
        print(f"  {np.mean(np.less(apart, 0.02)):.1%} of the {len(apart)} in {file} are within 2%")

    unmeasurable = [photo for photo in photos if photo.type_name == "unmeasurable"]
    measured = [
        photo.path.name
        for photo in unmeasurable
        if not measure(read_photo(photo.path), model=model_blind_to(data, photo.background)).reasons
    ]
    print(f"  {len(measured)} of {len(unmeasurable)} unmeasurable photos are measured", *measured)


def _moves(image: Image, result: Measurement, model: GarmentModel) -> Iterator[float]:
    for changed, warp, mirrored in _changes(image):
        landmarks = measure(changed, result.type, model=model).landmarks
        back = cv2.invertAffineTransform(warp)
        for name in result.landmarks:
            point = landmarks.get(twin(name) if mirrored else name, (np.inf, np.inf))
            yield _apart(result, name, back @ (*point, 1))


def _changes(image: Image) -> Iterator[tuple[Image, Floats, bool]]:
    """A mirror, a quarter turn, a half turn, and a turn of 37 degrees onto a larger canvas."""
    height, width = image.shape[:2]
    yield cv2.flip(image, 1), np.array([[-1.0, 0, width - 1], [0, 1, 0]]), True
    for degrees in (90, 180, 37):
        warp = cv2.getRotationMatrix2D((0, 0), degrees, 1)
        corners = (
            np.array([[0, 0], [width - 1, 0], [0, height - 1], [width - 1, height - 1]])
            @ warp[:, :2].T
        )
        warp[:, 2] = -corners.min(axis=0)
        size = (np.ptp(corners, axis=0).round() + 1).astype(int).tolist()
        yield cv2.warpAffine(image, warp, size, borderMode=cv2.BORDER_REPLICATE), warp, False


def _apart(result: Measurement, name: str, point: Floats) -> float:
    """As a share of the square root of the garment's area."""
    if name not in result.landmarks:
        return np.inf
    unit = root_area(np.concatenate(list(result.parts.values())))
    return float(np.linalg.norm(point - result.landmarks[name])) / unit

"""Simulated garments: 100 of each type taped to 5 mm, and 200 others scored against the truth."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import LinearRegression, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from hemlight.arrays import Image
from hemlight.garment.dimensions import Dimensions, distances
from hemlight.garment.landmarks import Layout, describe, locate
from hemlight.garment.measures import estimate
from hemlight.garment.model import TypeModel, starter_model
from hemlight.garment.reading import Reading, read_garment
from hemlight.simulator.garments.laying import lay_garment
from hemlight.simulator.garments.scene import photograph
from hemlight.training.garment.examples import Example
from hemlight.training.garment.labeller import fit_published
from hemlight.training.garment.real import real_weaves
from hemlight.training.garment.tape import fit_to_tape

TAPED, SCORED = 100, 200
RIVALS = {
    "least squares": LinearRegression(),
    "ridge": RidgeCV(np.geomspace(1e-3, 1e2, 12)),
    "SVR": GridSearchCV(SVR(kernel="linear", epsilon=2), {"C": [3, 30]}, cv=3),
}

Results = dict[tuple[str, bool], list[tuple[float, float]]]
"""By method and by whether the measure is hidden: each error, and its interval's half-width."""


@dataclass(frozen=True)
class Sample:
    reading: Reading
    scale_error: float
    truth_mm: dict[str, float]
    upright: Example
    """The same outline turned upright, as the published method needs, with the true landmarks."""
    printed_like_mat: bool


def run(data: Path) -> None:
    results: Results = defaultdict(list)
    rng, weaves, rechecked = np.random.default_rng(2045), real_weaves(data), 0
    for name, model in starter_model().types.items():
        samples = simulate(name, rng, weaves)
        taped = list(itertools.islice(filter(None, samples), TAPED))
        scored = list(filter(None, itertools.islice(samples, SCORED)))
        rechecked += SCORED - len(scored)
        compare(model, taped, scored, results, rng)
    report(results)
    print(f"  rechecked, and so not scored: {rechecked} of {SCORED * len(starter_model().types)}")


def simulate(name: str, rng: Generator, weaves: Sequence[Image]) -> Iterator[Sample | None]:
    while True:
        garment = lay_garment(name, rng)
        scene = photograph(garment, rng, weaves=weaves)
        camera = scene.calibration
        reading = read_garment(scene.frame, starter_model(), name, camera, scene.empty_table)
        if reading is None or reading.reasons:
            yield None
            continue
        cos, sin = np.cos(scene.angle), np.sin(scene.angle)
        back = np.array([[cos, -sin], [sin, cos]])
        landmarks = camera.to_mm(scene.landmarks_px) @ back
        upright = Example(reading.shape.points @ back, garment.type, landmarks)
        yield Sample(
            reading, camera.relative_error, garment.truth_mm, upright, scene.printed_like_mat
        )


def compare(
    model: TypeModel, taped: list[Sample], scored: list[Sample], results: Results, rng: Generator
) -> None:
    tapes = [{name: 5 * round(mm / 5) for name, mm in one.truth_mm.items()} for one in taped]
    extrema = 40 if len(model.type.landmarks) > 7 else 30
    published = fit_published(model.type, [one.upright for one in taped], extrema, rng)

    def as_published(sample: Sample) -> Layout:
        return locate(describe(sample.upright.outline, starter_model().shared.encoder), published)

    published_taped, published_scored = ([*map(as_published, part)] for part in (taped, scored))
    layouts = [one.reading.layout for one in scored]
    for method, fitted, own_layouts in (
        ("default", fit_to_tape(model, [one.reading.layout for one in taped], tapes), layouts),
        ("default, with no tape", model, layouts),
        ("published", fit_to_tape(published, published_taped, tapes), published_scored),
    ):
        for sample, layout in zip(scored, own_layouts, strict=True):
            slack = 0 if fitted.published else sample.reading.slack
            for name, one in estimate(
                Dimensions(layout), fitted, slack, sample.scale_error
            ).items():
                outcome = one.value_mm - sample.truth_mm[name], one.high_mm - one.value_mm
                hidden = model.type.measures[name].hidden
                results[method, hidden].append(outcome)
                if method == "default":
                    cloth = (
                        "print in the mat's colour" if sample.printed_like_mat else "other cloth"
                    )
                    results[f"  {cloth}", hidden].append(outcome)

    known, unknown = (
        [[one[name] for name in distances(model.type)] for one in map(Dimensions, part)]
        for part in (published_taped, published_scored)
    )
    for (method, rival), name in itertools.product(RIVALS.items(), model.type.measures):
        regressor = make_pipeline(StandardScaler(), rival).fit(
            known, [tape[name] for tape in tapes]
        )
        errors = regressor.predict(unknown) - [one.truth_mm[name] for one in scored]
        key = f"published, with {method}", model.type.measures[name].hidden
        results[key] += [(error, np.nan) for error in errors]


def report(results: Results) -> None:
    print(f"  {'':<32}{'measures':<9}{'mean error':>11}{'covered':>9}{'median interval':>17}")
    for (method, hidden), outcomes in sorted(results.items(), key=lambda item: item[0][1]):
        errors, halves = np.abs(outcomes).T
        row = f"  {method:<32}{'hidden' if hidden else 'visible':<9}{errors.mean():>8.2f} mm"
        if not np.isnan(halves).any():
            row += f"{(errors <= halves).mean():>9.1%}{f'+/- {np.median(halves):.1f} mm':>17}"
        print(row)

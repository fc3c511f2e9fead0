"""The report on a garment data set."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from msgspec.structs import replace

from hemlight.errors import HemlightError
from hemlight.garment.dimensions import Dimensions
from hemlight.garment.model import GarmentModel, TypeModel, read_model, starter_model
from hemlight.garment.overlay import draw_overlay
from hemlight.garment.reading import PIXELS
from hemlight.garment.records import Measurement
from hemlight.photos import read_photo
from hemlight.spec import Chart
from hemlight.training.evaluate import contenders as who
from hemlight.training.evaluate.contenders import Contender, Difference, difference
from hemlight.training.evaluate.errors import (
    Errors,
    errors_by_measure,
    errors_by_photo,
    tolerance_use,
)
from hemlight.training.evaluate.garment_trials import GarmentTrials
from hemlight.training.evaluate.labels import Agreement, agreement
from hemlight.training.evaluate.page import MOST_WORST, Report, embedded, heatmap, render
from hemlight.training.evaluate.published import cross_validate_published
from hemlight.training.evaluate.weights import crf_pictures, lasso_picture
from hemlight.training.garment.examples import Example
from hemlight.training.garment.suspects import misplaced, mistaped
from hemlight.training.garment.teach import FEWEST_LABELLED

_MAGENTA = (255, 0, 255)
_MARGIN = 0.15
_ROOM_FOR_LABELS = 150  # in thousandths of the photo


@dataclass(frozen=True)
class Entry:
    """A contender, and its figures."""

    contender: Contender[Measurement]
    model: TypeModel
    weights_of: str
    measured: int
    rechecks: Counter[str]
    errors: dict[str, Errors]
    mean: Errors | None
    agreement: Agreement | None


def choose_entries(
    trials: GarmentTrials, bundle: Path | None, in_service: Path | None, published: bool
) -> list[Entry]:
    """The new model first. Unless it is a bundle new to these photos, it is cross-validated."""
    name = trials.data.type.name
    new = _as_it_stands(trials, who.NEW, bundle) if bundle else None
    if new is None or trials.has_taught(new.model):
        base, remark = _base_of_folds(trials, bundle or in_service)
        results, last = trials.cross_validate(base)
        basis = who.set_aside(bundle, "garments")
        basis += who.cross_validated(len(trials.folds), "garments") + remark
        shown = (new.model, new.weights_of) if new else (last, "the last fold's model")
        new = _entry(trials, Contender(who.NEW, basis, results), *shown)
    entries = [new]
    if name in read_model(in_service).types:
        entries.append(_as_it_stands(trials, who.IN_SERVICE, in_service))
    if published:
        results, last = cross_validate_published(trials)
        basis = who.cross_validated(len(trials.folds), "garments")
        basis += " It refuses nothing, and is given each garment already turned upright."
        contender = Contender(who.PUBLISHED, basis, results)
        entries.append(_entry(trials, contender, last, "the published method, in the last fold"))
    return entries


def _base_of_folds(trials: GarmentTrials, bundle: Path | None) -> tuple[GarmentModel, str]:
    """The starter, unless the photos can teach no labeller and the bundle has one, with a remark.

    So it is with a box's taped garments. Their tape may have taught the bundle's measures.
    """
    model, name = read_model(bundle), trials.data.type.name
    if not bundle or name not in model.types or len(trials.data.landmarks) >= FEWEST_LABELLED:
        return starter_model(), ""
    own = model.types[name]
    own = replace(own, regressions={}) if trials.has_taught(own) else own
    remark = f" Each finds the landmarks as {bundle.name} does."
    return replace(model, types=model.types | {name: own}), remark


def _as_it_stands(trials: GarmentTrials, title: str, bundle: Path | None) -> Entry:
    model, name = read_model(bundle), trials.data.type.name
    if name not in model.types:
        raise HemlightError(f"{bundle} has no type {name}; it has {', '.join(model.types)}")
    own, results = model.types[name], trials.score(model)
    basis, cautions = who.as_it_stands(bundle, trials.has_taught(own))
    if bundle and not cautions:
        basis += " Its figures hold only if none of these garments taught it."
    return _entry(trials, Contender(title, basis, results, cautions), own, who.name_of(bundle))


def _entry(
    trials: GarmentTrials, contender: Contender[Measurement], model: TypeModel, weights_of: str
) -> Entry:
    results = contender.results
    errors = errors_by_measure(results, trials.data.tapes)
    return Entry(
        contender,
        model,
        weights_of,
        measured=sum(not result.reasons for result in results.values()),
        rechecks=Counter(result.reasons[0] for result in results.values() if result.reasons),
        errors=errors,
        mean=Errors.mean([*errors.values()]) if errors else None,
        agreement=agreement(results, trials),
    )


def garment_report(
    trials: GarmentTrials, entries: list[Entry], chart: Chart | None, heading: dict[str, Any]
) -> Report:
    new, data = entries[0], trials.data
    old = next((one for one in entries if one.contender.title == who.IN_SERVICE), None)
    gap = _difference(new, old, trials) if old else None
    uses, suspects = tolerance_use(new.errors, chart), list(_suspects(trials))
    taped = dict.fromkeys(name for tape in data.tapes.values() for name in tape)
    parts = data.type.parts
    page = render(
        "garments.html",
        **heading,
        title=data.type.name,
        type=data.type,
        photos=len(trials.photos),
        miss_unit="mm" if trials.scale else "% of the garment's size",
        entries=entries,
        old=old,
        difference=gap,
        unscored=[name for name in taped if name not in new.errors],
        uses=uses,
        suspects=suspects,
        confusion=new.agreement and heatmap(new.agreement.confusion, parts, parts, by_row=True),
        weights=[
            (one, crf_pictures(one.model), lasso_picture(one.model))
            for one in entries
            if one is not old
        ],
        worst=list(_worst(new, trials)),
        refused=list(_refused(new, trials)),
    )
    figures = {
        "type": data.type.name,
        "photos": len(trials.photos),
        "models": {one.contender.title: _figures(one) for one in entries},
        "difference": gap,
        "tolerance": uses,
        "suspects": suspects,
    }
    summary = [line for one in entries for line in _summary(one, trials)]
    return Report(page, summary + ([gap.in_words()] if gap else []), figures)


def _difference(new: Entry, old: Entry, trials: GarmentTrials) -> Difference | None:
    """In the measures that both give."""
    common = new.errors.keys() & old.errors.keys()
    tapes = {
        photo: {name: tape[name] for name in common & tape.keys()}
        for photo, tape in trials.data.tapes.items()
    }
    ours, theirs = (
        {
            photo: float(np.abs([*errors.values()]).mean())
            for photo, errors in errors_by_photo(one.contender.results, tapes).items()
        }
        for one in (new, old)
    )
    return difference(ours, theirs)


def _suspects(trials: GarmentTrials) -> Iterator[str]:
    """Labels that look like slips. They stay in the figures, since only their owner can tell."""
    data, scale = trials.data, trials.scale or PIXELS
    sound = {photo: one for photo, one in trials.readings.items() if not one.reasons}
    for photo in filter(sound.__contains__, data.landmarks):
        landmarks = scale.to_mm(data.landmarks[photo])
        if problem := misplaced(Example.labelled(sound[photo].shape.points, data.type, landmarks)):
            yield f"{_name(photo, trials)}: {problem}"
    dimensions = {photo: Dimensions(one.layout) for photo, one in sound.items()}
    for name in dict.fromkeys(name for photo in sound for name in data.tapes.get(photo, ())):
        photos = [photo for photo in sound if name in data.tapes.get(photo, ())]
        tape_mm = np.array([data.tapes[photo][name] for photo in photos])
        try:
            for index, problem in mistaped(name, [dimensions[one] for one in photos], tape_mm):
                yield f"{_name(photos[index], trials)}: {problem}"
        except HemlightError as error:
            yield str(error)


def _worst(entry: Entry, trials: GarmentTrials) -> Iterator[tuple[str, str, str]]:
    """By the tape, or where there is none, by the landmarks."""
    results, data = entry.contender.results, trials.data
    ranked: list[tuple[float, Path, str]] = []
    for photo, errors in errors_by_photo(results, data.tapes).items():
        name = max(errors, key=lambda name: abs(errors[name]))
        tape_mm = data.tapes[photo][name]
        caption = f"{name} reads {tape_mm + errors[name]:.1f} mm, and was taped as {tape_mm:.1f}"
        ranked.append((abs(errors[name]), photo, caption))
    if not ranked and entry.agreement:
        unit = " mm" if trials.scale else "% of the garment's size"
        for photo, misses in entry.agreement.misses.items():
            name = data.type.landmarks[misses.argmax()]
            ranked.append((misses.max(), photo, f"{name} is out by {misses.max():.1f}{unit}"))
    for _, photo, caption in sorted(ranked, reverse=True)[:MOST_WORST]:
        yield _name(photo, trials), caption.replace("_", " "), _overlay(photo, entry, trials)


def _refused(entry: Entry, trials: GarmentTrials) -> Iterator[tuple[str, str, str]]:
    refused = [(photo, one) for photo, one in entry.contender.results.items() if one.reasons]
    for photo, result in refused[:MOST_WORST]:
        yield _name(photo, trials), "; ".join(result.reasons), _overlay(photo, entry, trials)


def _overlay(photo: Path, entry: Entry, trials: GarmentTrials) -> str:
    """Cut to the garment, with a cross on each labelled landmark."""
    image, result = read_photo(photo), entry.contender.results[photo]
    picture = draw_overlay(image, result, caption=False)
    zoom, unit = len(picture) / len(image), max(picture.shape[:2]) / 1000
    labelled = trials.data.landmarks.get(photo, np.empty((0, 2)))
    for x, y in ((labelled + 0.5) * zoom).astype(int).tolist():
        size, width = round(14 * unit), round(2 * unit)
        cv2.drawMarker(picture, (x, y), _MAGENTA, cv2.MARKER_TILTED_CROSS, size, width)
    if result.parts:
        points = np.vstack([labelled, *result.parts.values()]) * zoom
        margin = max(_MARGIN * np.ptp(points, axis=0).max(), _ROOM_FOR_LABELS * unit)
        left, top = np.maximum(points.min(axis=0) - margin, 0).astype(int)
        right, bottom = (points.max(axis=0) + margin).astype(int)
        picture = picture[top:bottom, left:right]
    return embedded(picture)


def _name(photo: Path, trials: GarmentTrials) -> str:
    return photo.relative_to(trials.data.folder).as_posix()


def _figures(entry: Entry) -> dict[str, Any]:
    return {
        "basis": entry.contender.basis,
        "cautions": entry.contender.cautions,
        "measured": entry.measured,
        "rechecks": dict(entry.rechecks),
        "measures": entry.errors,
        "mean": entry.mean,
        "segments_right": entry.agreement and entry.agreement.segments_right,
    }


def _summary(entry: Entry, trials: GarmentTrials) -> Iterator[str]:
    yield from entry.contender.in_words()
    figures = [f"{entry.measured} of {len(trials.photos)} read"]
    if entry.mean:
        figures.append(f"mean error {entry.mean.mean_error_mm:.1f} mm")
        figures.append(f"{entry.mean.covered:.0%} of tape values inside their intervals")
    if entry.agreement:
        figures.append(f"{entry.agreement.segments_right:.1%} of segments right")
    yield f"  {', '.join(figures)}"

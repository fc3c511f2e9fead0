"""The report on a smoothness data set."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hemlight.photos import read_photo
from hemlight.smoothness import Grading, Optics, load_model
from hemlight.smoothness.grades import GRADES
from hemlight.specimens import find_laying
from hemlight.training.evaluate import contenders as who
from hemlight.training.evaluate.contenders import Contender, difference
from hemlight.training.evaluate.grade_figures import (
    LIMITS,
    Accuracy,
    accuracy,
    at_limit,
    grade_errors,
)
from hemlight.training.evaluate.page import MOST_WORST, Report, embedded, heatmap, render
from hemlight.training.evaluate.smoothness_trials import Judges, SmoothnessTrials

_BY_REPLICAS = (
    "There are too few specimens to learn from with some held out, so the scale is anchored on "
    "the replicas alone, and scored on the specimens."
)


@dataclass(frozen=True)
class _Plan:
    """How a contender is to be scored."""

    title: str
    basis: str
    cautions: list[str]
    judges: Judges


@dataclass(frozen=True)
class Entry:
    """A contender, and its figures."""

    contender: Contender[Grading]
    judges: Judges
    rechecks: Counter[str]
    accuracy: Accuracy | None


def choose_entries(
    trials: SmoothnessTrials,
    bundle: Path | None,
    in_service: Path | None,
    published: bool,
    folds: int,
    seed: int,
) -> list[Entry]:
    """The new model first. With no bundle, or one that knows these specimens, it is held out."""
    model = load_model(bundle) if bundle else None
    optics = model.settings.optics if model else Optics()
    if model and not trials.has_taught(model):
        plans = [_as_it_stands(trials, who.NEW, bundle)]
    else:
        method = model.settings.method if model else "relief"
        judges, count = trials.held_out(optics, folds, seed, method)
        basis = who.cross_validated(count, "specimens") if count else _BY_REPLICAS
        plans = [_Plan(who.NEW, who.set_aside(bundle, "specimens") + basis, [], judges)]
    plans.append(_as_it_stands(trials, who.IN_SERVICE, in_service))
    if published:
        judges, count = trials.held_out(optics, folds, seed, "paper")
        plans.append(_Plan(who.PUBLISHED, who.cross_validated(count, "specimens"), [], judges))
    return [
        Entry(
            Contender(plan.title, plan.basis, results, plan.cautions),
            plan.judges,
            Counter(one.reasons[0] for one in results.values() if one.reasons),
            accuracy(results, trials.grades),
        )
        for plan, results in zip(plans, trials.score([one.judges for one in plans]), strict=True)
    ]


def _as_it_stands(trials: SmoothnessTrials, title: str, bundle: Path | None) -> _Plan:
    model = load_model(bundle)
    basis, cautions = who.as_it_stands(bundle, trials.has_taught(model))
    if not cautions and trials.shares_names(model):
        cautions.append(
            f"{who.name_of(bundle)} was trained on other pictures of specimens with these names. "
            "If they are the same specimens, its figures flatter it."
        )
    return _Plan(title, basis, cautions, dict.fromkeys(trials.specimens, model))


def smoothness_report(
    trials: SmoothnessTrials, entries: list[Entry], heading: dict[str, Any]
) -> Report:
    new, old = entries[:2]
    results = new.contender.results
    gap = difference(_errors_by_specimen(new, trials), _errors_by_specimen(old, trials))
    limits = [at_limit(results, trials.grades, limit) for limit in LIMITS]
    names = [f"SA-{grade:g}" for grade in GRADES]
    page = render(
        "smoothness.html",
        **heading,
        title="smoothness",
        layings=len(results),
        specimens=len({one.folder for one in trials.specimens.values()}),
        entries=entries,
        old=old,
        difference=gap,
        limits=limits,
        is_provisional=any(one.provisional for one in results.values()),
        grades=GRADES,
        confusion=new.accuracy and heatmap(new.accuracy.confusion, names, names, by_row=True),
        scores=[(trials.grades[key], one.score) for key, one in results.items() if one.score],
        worst=list(_worst(new, trials)),
    )
    figures = {
        "layings": len(results),
        "models": {one.contender.title: _figures(one) for one in entries},
        "difference": gap,
        "limits": limits,
    }
    summary = [line for one in entries for line in _summary(one)]
    return Report(page, summary + ([gap.in_words()] if gap else []), figures)


def _errors_by_specimen(entry: Entry, trials: SmoothnessTrials) -> dict[Path, float]:
    """A specimen's layings are not so many samples."""
    sizes: dict[Path, list[float]] = {}
    for laying, error in grade_errors(entry.contender.results, trials.grades).items():
        sizes.setdefault(trials.specimens[laying].folder, []).append(abs(error))
    return {specimen: float(np.mean(own)) for specimen, own in sizes.items()}


def _worst(entry: Entry, trials: SmoothnessTrials) -> Iterator[tuple[str, str, list[str]]]:
    results = entry.contender.results
    misses = {key: abs(one.score - trials.grades[key]) for key, one in results.items() if one.score}
    for laying in sorted(misses, key=misses.__getitem__, reverse=True)[:MOST_WORST]:
        one, lights = results[laying], find_laying(laying).lights
        wrinkles = trials.gradings(laying, [entry.judges[laying]])[0].wrinkles
        pictures = [read_photo(lights[min(lights)]), *([wrinkles.draw()] if wrinkles else [])]
        yield (
            laying.relative_to(trials.folder).as_posix(),
            f"given SA-{trials.grades[laying]:g}, graded SA-{one.grade:g} (score {one.score:.2f})",
            list(map(embedded, pictures)),
        )


def _figures(entry: Entry) -> dict[str, Any]:
    return {
        "basis": entry.contender.basis,
        "cautions": entry.contender.cautions,
        "rechecks": dict(entry.rechecks),
        "accuracy": entry.accuracy,
    }


def _summary(entry: Entry) -> Iterator[str]:
    yield from entry.contender.in_words()
    if found := entry.accuracy:
        exact, half, whole = found.within
        yield (
            f"  {found.graded} of {len(entry.contender.results)} graded: {exact:.1%} exactly, "
            f"{half:.1%} within half a grade, {whole:.1%} within one"
        )
    else:
        yield "  none could be graded"

"""Training the chain CRF on 72 real jackets, in CPU time on one core.

Each learner makes the fewest passes that label 99.4% of segments right in 7-fold cross-validation.
All get the same five whitened features. Only CRFsuite's `train` is timed, and not its input.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pycrfsuite

from benchmarks.garment.jackets import PARTS, Labeller, errors
from benchmarks.speed.timing import Bench, Row, peak_mb
from hemlight.arrays import Floats
from hemlight.garment.segments import five_features
from hemlight.training.garment.real import outline_records
from hemlight.training.garment.structured_svm import Chain, fit_new_crf

ACCURACY = 0.994
FOLDS = 7
PASSES = range(5, 205, 5)
# The best settings of its default algorithm, and the fastest here of its five algorithms.
RIVALS = {"L-BFGS": ("lbfgs", {"c2": 0.003}), "passive-aggressive": ("pa", {})}

TimedLearner = Callable[[Sequence[Chain], int, list[float]], Labeller]
"""Learns from the chains in so many passes, and adds its seconds to the list."""


def rows(bench: Bench) -> Iterator[Row]:
    if not (bench.data / "outlines").is_dir():
        yield Row("Not run", None, note="needs the real jackets: give `--data`")
        return
    chains = [
        (
            five_features(np.array(one["outline"], float)),
            np.array([*map(PARTS.index, one["parts"])]),
        )
        for one in outline_records(bench.data, "jacket")
    ]
    passes, seconds = _least_work(_ours, chains)
    peak = peak_mb(partial(_ours, chains, passes, []))
    for name, (algorithm, settings) in RIVALS.items():
        rival = partial(_crfsuite, algorithm, settings, bench.scratch / "model")
        its_passes, its_seconds = _least_work(rival, chains)
        note = f"{passes} passes against {its_passes}"
        yield Row("Structured SVM", seconds, peak, f"CRFsuite, {name}", its_seconds, note)


def _least_work(learner: TimedLearner, chains: Sequence[Chain]) -> tuple[int, float]:
    segments = sum(len(labels) for _, labels in chains)
    for passes in PASSES:
        seconds: list[float] = []
        wrong = errors(chains, partial(learner, passes=passes, seconds=seconds), FOLDS)
        if 1 - wrong / segments >= ACCURACY:
            return passes, median(seconds)
    raise RuntimeError(f"{learner} never reached {ACCURACY:.1%}")


def _ours(chains: Sequence[Chain], passes: int, seconds: list[float]) -> Labeller:
    start, rng = time.process_time(), np.random.default_rng(0)
    crf = fit_new_crf(chains, len(PARTS), rng, closed=False, c=100, epochs=passes)
    seconds.append(time.process_time() - start)
    return crf.decode


def _crfsuite(
    algorithm: str,
    settings: dict[str, float],
    model: Path,
    chains: Sequence[Chain],
    passes: int,
    seconds: list[float],
) -> Labeller:
    stacked = np.concatenate([features for features, _ in chains])
    variances, axes = np.linalg.eigh(np.cov(stacked.T))

    def items(features: Floats) -> list[dict[str, float]]:
        white = (features - stacked.mean(axis=0)) @ axes / np.sqrt(variances)
        return [dict(zip("abcde", row, strict=True), bias=1.0) for row in white.tolist()]

    every_weight = {"possible_states": True, "possible_transitions": True, "minfreq": -1e9}
    trainer = pycrfsuite.Trainer(algorithm, settings | {"max_iterations": passes}, verbose=False)
    trainer.set_params({f"feature.{name}": value for name, value in every_weight.items()})
    for features, labels in chains:
        trainer.append(items(features), labels.astype(str).tolist())
    start = time.process_time()
    trainer.train(str(model))
    seconds.append(time.process_time() - start)
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    return lambda features: np.array(tagger.tag(items(features)), int)

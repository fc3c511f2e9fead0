"""Kernels against plain statements of the same sums, at sizes on each side of their tiles."""

import cv2
import numpy as np
import pytest

from benchmarks.speed import baselines
from hemlight.native.curves import curvature
from hemlight.native.frank_wolfe import descend
from hemlight.native.photometric import solve
from hemlight.native.regrid import light_on_grid
from hemlight.native.viterbi import decode_chain, decode_loop


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(("count", "sigma"), [(5, 1), (14, 0.5), (15, 3), (1024, 3), (50_000, 9)])
def test_curvature(rng, count, sigma):
    points = rng.normal(size=(count, 2)).cumsum(axis=0)
    assert curvature(points, sigma) == pytest.approx(baselines.curvature(points, sigma), rel=1e-5)


@pytest.mark.parametrize(("count", "classes"), [(2, 2), (40, 12), (40, 16), (50, 17), (3000, 35)])
def test_decoding(rng, count, classes):
    unary, entry = rng.normal(size=(2, count, classes))
    pairwise = rng.normal(size=(classes, classes))
    assert (decode_chain(unary, pairwise) == baselines.decode_chain(unary, pairwise)).all()
    assert (decode_loop(unary, entry) == baselines.decode_loop(unary, entry)).all()


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("classes", [3, 17])
def test_frank_wolfe(rng, closed, classes):
    count, length, c = 4, 2 * classes + 1, 5.0
    features = rng.normal(size=(3, length, count))
    truth = np.arange(length) * classes // length
    prior = rng.normal(size=(count + (count if closed else classes), classes))
    order = rng.integers(3, size=12)

    def joint(rows, labels):
        chosen = np.eye(classes)[labels]
        starts = chosen * (labels != np.roll(labels, 1))[:, None]
        return np.vstack(
            [rows.T @ chosen, rows.T @ starts if closed else chosen[:-1].T @ chosen[1:]]
        )

    weights, average, blocks, losses = prior.copy(), 0, np.zeros((3, *prior.shape)), np.zeros(3)
    for step, at in enumerate(order):
        rows, pairs = features[at], weights[count:]
        unary = rows @ weights[:count] + (1 - np.eye(classes)[truth]) / length
        rival = decode_loop(unary, rows @ pairs) if closed else decode_chain(unary, pairs)
        change = c / 3 * (joint(rows, truth) - joint(rows, rival)) - blocks[at]
        gain = c / 3 * np.mean(rival != truth) - losses[at]
        pace = np.clip((gain - np.vdot(change, weights)) / np.vdot(change, change), 0, 1)
        blocks[at] += pace * change
        losses[at] += pace * gain
        weights += pace * change
        average += 2 / (step + 2) * (weights - average)

    chains = features.reshape(-1, count), np.tile(truth, 3), np.arange(4) * length
    assert descend(*chains, order, prior, closed, c) == pytest.approx(average)


@pytest.mark.parametrize("taps", [1, 5, 17])
@pytest.mark.parametrize(
    ("shape", "cells"),
    [((1, 1, 1), (2, 3)), ((7, 64, 3), (20, 63)), ((200, 129, 3), (37, 50)), ((90, 90, 1), (3, 3))],
)
def test_light_on_a_grid(rng, shape, cells, taps):
    picture, lights = rng.integers(0, 256, shape, np.uint8), rng.random(256, np.float32)
    kernel, grid = cv2.getGaussianKernel(taps, 0, cv2.CV_32F), np.empty(cells, np.float32)
    light_on_grid(picture, lights, kernel.ravel(), grid)
    blurred = cv2.sepFilter2D(lights[picture.max(axis=2)], -1, kernel, kernel)
    assert grid == pytest.approx(cv2.resize(blurred, cells[::-1]), abs=1e-4)


@pytest.mark.parametrize("pixels", [1, 256, 700])
def test_photometric_stereo_ignores_the_light_that_it_does_not_trust(rng, pixels):
    leans = np.float32([[2, 0], [0, 2], [-2, 0], [0, -2], [1.4, 1.4]])
    slopes, colour = rng.uniform(-0.1, 0.1, (2, pixels)), rng.uniform(0.1, 2, pixels)
    pictures = np.float32(colour * (1 + leans @ slopes))
    trust = np.ones(pictures.shape, np.uint8)
    assert solve(pictures, trust, leans) == pytest.approx(np.vstack([slopes, colour]), abs=1e-5)
    pictures[0] *= 0.7
    assert np.abs(solve(pictures, trust, leans)[0] - slopes[0]).min() > 0.02
    trust[0] = 0
    assert solve(pictures, trust, leans)[:2] == pytest.approx(slopes, abs=0.01)

from itertools import islice

import numpy as np
import pytest
import shapely

from hemlight.garment.dimensions import Dimensions
from hemlight.garment.landmarks import describe, locate
from hemlight.garment.measures import estimate
from hemlight.garment.model import starter_model
from hemlight.garment.types import starter_types
from hemlight.simulator.garments.laying import lay_garment
from hemlight.training.garment import network
from hemlight.training.garment.augment import vary
from hemlight.training.garment.examples import Example
from hemlight.training.garment.labeller import fit_published
from hemlight.training.garment.simulated import simulate_examples
from hemlight.training.garment.structured_svm import fit_new_crf
from hemlight.training.garment.tape import fit_to_tape, reach_of


@pytest.fixture(scope="module")
def shorts():
    rng = np.random.default_rng(0)
    garments = [lay_garment("shorts", rng) for _ in range(90)]
    return [
        Example.labelled(shapely.get_coordinates(one.cloth.exterior)[:-1], one.type, one.landmarks)
        for one in garments
    ]


def laid_out(example, model):
    return locate(describe(example.outline, starter_model().shared.encoder), model)


@pytest.mark.parametrize("closed", [False, True])
def test_the_chain_labels_what_the_segments_alone_cannot(closed):
    rng = np.random.default_rng(0)
    labels = [np.repeat([0, 1, 2, 3], rng.integers(2, 6, 4)) for _ in range(40)]
    looks = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 0]])  # parts 1 and 3 look alike
    chains = [(looks[one] + rng.normal(0, 0.1, (len(one), 3)), one) for one in labels]
    crf = fit_new_crf(chains[:30], 4, rng, closed=closed, c=100, shrinkage=0.1)
    assert all(crf.decode(features).tolist() == truth.tolist() for features, truth in chains[30:])


def test_the_published_method_finds_the_landmarks_of_upright_garments(shorts):
    model = fit_published(shorts[0].type, shorts[:60], 30, np.random.default_rng(0))
    misses = [laid_out(one, model).landmarks - one.landmarks for one in shorts[60:]]
    assert (np.linalg.norm(misses, axis=2) < 12).mean() > 0.9


def test_the_lasso_learns_a_bias_and_a_measure_with_no_definition(shorts):
    own = starter_model().types["shorts"]
    layouts = [laid_out(one, own) for one in shorts]
    waists = [np.linalg.norm(one.landmarks[2] - one.landmarks[3]) for one in shorts]
    truths = [{"waist": waist + 12, "belt": 2 * waist + 100} for waist in waists]
    tapes = [{name: 5 * round(mm / 5) for name, mm in truth.items()} for truth in truths]
    fitted = fit_to_tape(own, layouts[:60], tapes[:60])
    for layout, truth in zip(layouts[60:], truths[60:], strict=True):
        measures = estimate(Dimensions(layout), fitted, 0, 0)
        for name, mm in truth.items():
            assert measures[name].low_mm < mm < measures[name].high_mm
            assert measures[name].value_mm == pytest.approx(mm, abs=5)  # one step of the tape


def test_one_misread_garment_does_not_shift_the_measures_of_the_rest(shorts):
    own = starter_model().types["shorts"]
    layouts = [laid_out(one, own) for one in shorts[:20]]
    tapes = [{"waist": Dimensions(layout)["waist"] + 4} for layout in layouts]
    tapes[7]["waist"] += 40
    fitted = fit_to_tape(own, layouts, tapes)
    found = estimate(Dimensions(layouts[0]), fitted, 0, 0)["waist"]
    assert found.value_mm == pytest.approx(tapes[0]["waist"], abs=0.2)


def test_a_rumpled_outline_and_its_mirror_image_get_mirrored_landmarks(shorts):
    own = starter_model().types["shorts"]
    outline = shorts[0].outline + np.random.default_rng(0).normal(0, 1.5, shorts[0].outline.shape)
    one, other = (
        locate(describe(points, starter_model().shared.encoder), own).landmarks
        for points in (outline, outline[::-1] * (-1, 1))
    )
    assert other[own.type.twins] * (-1, 1) == pytest.approx(one, abs=4)


@pytest.mark.parametrize("count", [3, 10, 100])
def test_a_reach_covers_the_next_error_however_few_it_was_set_from(count):
    scores = np.random.default_rng(0).normal(size=(600, count + 1))
    assert 0.95 < np.mean([abs(row[0]) <= reach_of(row[1:]) for row in scores]) < 0.995


def test_a_mirrored_example_keeps_its_landmarks_on_their_anchors_and_in_order(shorts):
    rng = np.random.default_rng(0)
    for example in (vary(shorts[0], rng) for _ in range(12)):
        assert np.median(np.abs(example.outline[example.anchors] - example.landmarks)) < 0.01
        assert (np.roll(example.anchors, -1) < example.anchors).sum() == 1


def test_the_gradient_is_the_slope_of_the_loss():
    rng = np.random.default_rng(0)
    net = network.new_network(list(starter_types().values()), rng)
    batch = list(islice(network.draw([(1, simulate_examples(8, rng))], rng), 6))
    # The last two outputs of a ballot are trained aside from the loss, so must not feed back here.
    for garment_type in net.types:
        net.segment_head.weights[:, net.columns(garment_type)[:, -2:]] = 0
    _, slopes = network.gradients(net, batch)
    for array, slope in zip(net.parameters()[:-4:3], slopes[:-4:3], strict=True):
        step = 0.003 * slope / np.linalg.norm(slope)
        array += step
        above = network.gradients(net, batch)[0]
        array -= 2 * step
        below = network.gradients(net, batch)[0]
        array += step
        assert (above - below) / 2 == pytest.approx(np.vdot(slope, step), rel=0.05)

from itertools import combinations, product

import numpy as np
import pytest

from hemlight.native.viterbi import decode_chain, decode_loop


def loop_labellings(segments, parts):
    for starts, first in product(combinations(range(segments), parts), range(parts)):
        runs = np.searchsorted(starts, np.arange(segments), side="right")
        yield (runs + first) % parts


@pytest.mark.parametrize(("segments", "parts"), [(1, 3), (2, 1), (5, 3), (6, 4)])
@pytest.mark.parametrize("seed", range(4))
def test_open_chain_is_as_good_as_brute_force(segments, parts, seed):
    rng = np.random.default_rng(seed)
    unary, pairwise = rng.normal(size=(segments, parts)), rng.normal(size=(parts, parts))

    def score(labels):
        return unary[range(segments), labels].sum() + pairwise[labels[:-1], labels[1:]].sum()

    best = max(map(list, product(range(parts), repeat=segments)), key=score)
    assert decode_chain(unary, pairwise).tolist() == best


@pytest.mark.parametrize(("segments", "parts"), [(2, 2), (4, 4), (7, 3), (9, 5)])
@pytest.mark.parametrize("seed", range(6))
def test_closed_loop_is_as_good_as_brute_force(segments, parts, seed):
    unary, entry = np.random.default_rng(seed).normal(size=(2, segments, parts))

    def score(labels):
        return (unary + entry * (labels != np.roll(labels, 1))[:, None])[
            range(segments), labels
        ].sum()

    best = max(loop_labellings(segments, parts), key=score)
    assert decode_loop(unary, entry).tolist() == best.tolist()


def test_closed_loop_keeps_a_part_that_no_segment_wants():
    unary = np.tile([0.0, 5.0, -50.0], (12, 1))
    assert np.bincount(decode_loop(unary, np.zeros_like(unary))).tolist() == [1, 10, 1]


def test_a_loop_with_fewer_segments_than_parts_is_refused():
    with pytest.raises(ValueError, match="a segment for each"):
        decode_loop(np.zeros((2, 3)), np.zeros((2, 3)))

"""Block-coordinate Frank-Wolfe for a chain CRF. Compiled because its many steps are tiny."""

import numpy as np

include "decoding.pxi"


def descend(
    const double[:, ::1] features, const Py_ssize_t[::1] truths, const Py_ssize_t[::1] starts,
    const Py_ssize_t[::1] order, const double[:, ::1] prior, bint closed, double c,
):
    """Take a step on each chain of `order`, and return the weighted average of the weights.

    Chain k is the rows from starts[k] to starts[k + 1] of `features` and `truths`. `prior` has a
    column for each class: a row of unary weights for each feature, and then the pairwise rows.
    """
    cdef Py_ssize_t count = features.shape[1], classes = prior.shape[1], width = tiled(classes)
    cdef Py_ssize_t longest = _longest(features, truths, starts, order, prior, closed)
    cdef Py_ssize_t chains = starts.shape[0] - 1, size = prior.shape[0] * width
    cdef Py_ssize_t step, chain, first, n, i, wrong
    padded = np.zeros((3, prior.shape[0], width))
    padded[:2, :, :classes] = prior
    cdef double[:, ::1] tables = padded.reshape(3, size), blocks = np.zeros((chains, size))
    cdef double[::1] losses = np.zeros(chains), room = np.empty(loop_room(longest, classes))
    cdef double[::1] unary = np.empty((longest + GROUP) * width), entry = unary.copy()
    cdef Py_ssize_t[::1] rival = np.empty(longest, np.intp)
    cdef double* weights = &tables[0, 0]
    cdef double* average = &tables[1, 0]
    cdef double* corner = &tables[2, 0]
    cdef double* pairwise = weights + count * width
    cdef const double* rows
    cdef double share = c / chains
    with nogil:
        for step in range(order.shape[0]):
            chain = order[step]
            first, n = starts[chain], starts[chain + 1] - starts[chain]
            rows = &features[first, 0]
            _score(n, count, width, rows, weights, &unary[0])
            for i in range(n):  # the Hamming loss, less a constant
                unary[i * width + truths[first + i]] -= 1.0 / n
            if closed:
                _score(n, count, width, rows, pairwise, &entry[0])
                best_loop(n, classes, width, &unary[0], &entry[0], &room[0], &rival[0])
            else:
                best_chain(n, classes, width, &unary[0], pairwise, &rival[0])
            wrong = _add_advantage(
                n, count, width, rows, &truths[first], &rival[0], closed, share, corner
            )
            _move(
                size, corner, share * wrong / n, &blocks[chain, 0], &losses[chain],
                weights, average, 2.0 / (step + 2),
            )
    return padded[1, :, :classes].copy()


def _longest(features, truths, starts, order, prior, closed):
    """The longest chain's length, once it is sure that no index leads out of its array."""
    count, classes, lengths = features.shape[1], prior.shape[1], np.diff(starts)
    if not (
        count > 0 and classes > closed and len(lengths) > 0
        and prior.shape[0] == count + (count if closed else classes)
        and starts[0] == 0 and starts[len(lengths)] == len(features) == len(truths)
        and lengths.min() >= (classes if closed else 1)
        and 0 <= np.min(truths) <= np.max(truths) < classes
        and 0 <= np.min(order, initial=0) <= np.max(order, initial=0) < len(lengths)
    ):
        raise ValueError("the chains, their labels and the weights do not fit together")
    return lengths.max()


cdef tiled_void _score(
    Py_ssize_t n, Py_ssize_t count, Py_ssize_t width, const double* features,
    const double* weights, double* scores,
) noexcept nogil:
    """`scores` must have room for whole groups of rows."""
    cdef Py_ssize_t i, tile, feature, lane, k
    cdef double sums[GROUP][TILE]
    cdef const double* rows[GROUP]
    cdef const double* row
    for i in range((n + GROUP - 1) // GROUP):
        for k in range(GROUP):
            rows[k] = features + min(i * GROUP + k, n - 1) * count
        for tile in range(width // TILE):
            for k in range(GROUP):
                for lane in range(TILE):
                    sums[k][lane] = 0
            for feature in range(count):
                row = weights + feature * width + tile * TILE
                for lane in range(TILE):
                    for k in range(GROUP):
                        sums[k][lane] += rows[k][feature] * row[lane]
            for k in range(GROUP):
                for lane in range(TILE):
                    scores[(i * GROUP + k) * width + tile * TILE + lane] = sums[k][lane]


cdef Py_ssize_t _add_advantage(
    Py_ssize_t n, Py_ssize_t count, Py_ssize_t width, const double* features,
    const Py_ssize_t* truth, const Py_ssize_t* rival, bint closed, double share, double* corner,
) noexcept nogil:
    """Add the joint features of the true labels less the rival's. Return how many differ."""
    cdef Py_ssize_t i, before, wrong = 0
    cdef double* pairs = corner + count * width
    cdef const double* row
    for i in range(n):
        before, row = i - 1 if i else n - 1, features + i * count
        if truth[i] != rival[i]:
            wrong += 1
            _add_column(count, width, share, row, corner + truth[i])
            _add_column(count, width, -share, row, corner + rival[i])
        elif truth[before] == rival[before]:
            continue
        if closed:
            if truth[i] != truth[before]:
                _add_column(count, width, share, row, pairs + truth[i])
            if rival[i] != rival[before]:
                _add_column(count, width, -share, row, pairs + rival[i])
        elif i:
            pairs[truth[before] * width + truth[i]] += share
            pairs[rival[before] * width + rival[i]] -= share
    return wrong


cdef inline void _add_column(
    Py_ssize_t count, Py_ssize_t width, double share, const double* row, double* column
) noexcept nogil:
    cdef Py_ssize_t feature
    for feature in range(count):
        column[feature * width] += share * row[feature]


cdef tiled_void _move(
    Py_ssize_t size, double* corner, double corner_loss, double* block, double* block_loss,
    double* weights, double* average, double novelty,
) noexcept nogil:
    """Move a chain's block towards the corner by the best pace, and clear the corner."""
    cdef Py_ssize_t tile, lane, k
    cdef double[TILE] slopes, squares  # a single sum could not be vectorised
    cdef double gap = corner_loss - block_loss[0], square = 1e-30, pace, change
    for lane in range(TILE):
        slopes[lane] = squares[lane] = 0
    for tile in range(size // TILE):
        for lane in range(TILE):
            change = corner[tile * TILE + lane] - block[tile * TILE + lane]
            slopes[lane] += change * weights[tile * TILE + lane]
            squares[lane] += change * change
    for lane in range(TILE):
        gap -= slopes[lane]
        square += squares[lane]
    pace = min(max(gap / square, 0), 1)
    block_loss[0] += pace * (corner_loss - block_loss[0])
    for k in range(size):
        change = pace * (corner[k] - block[k])
        corner[k] = 0
        block[k] += change
        weights[k] += change
        average[k] += novelty * (weights[k] - average[k])

"""From the segments' scores to votes for landmarks, the edge of each part, and signs of faults.

Compiled because each step is a handful of numbers, which NumPy would spend its time unwrapping.
"""

import numpy as np

from libc.math cimport INFINITY, exp, expf

cdef enum:
    BALLOT = 4
    VOTERS = 5

cdef float[VOTERS] SAY = [0.14, 0.23, 0.26, 0.23, 0.14]
cdef double ROUNDING = 0.12  # in vote units: how buried any corner seems, merely for being rounded


def count_votes(
    const float[:, ::1] features, const Py_ssize_t[::1] labels, const float[:, ::1] weights,
    const float[::1] bias, const double[:, ::1] starts, const float[:, :] tangents, double unit,
):
    """Let the segments about each part's start vote for its landmark, in steps of `unit`.

    Returns the first segment of each part, the votes, their standard errors, and how far each
    seam may be buried beyond its vote.
    """
    cdef Py_ssize_t n = labels.shape[0], count = bias.shape[0] // BALLOT, k, voter, at, i, j
    if not (
        n == features.shape[0] == starts.shape[0] == tangents.shape[0] > 1
        and starts.shape[1] == tangents.shape[1] == 2
        and (weights.shape[0], weights.shape[1]) == (features.shape[1], BALLOT * count)
    ):
        raise ValueError("the segments and the weights do not fit together")
    results = np.zeros(count, np.intp), np.zeros((count, 2)), np.zeros(count), np.zeros(count)
    cdef Py_ssize_t[::1] firsts = results[0]
    cdef double[:, ::1] votes = results[1]
    cdef double[::1] spreads = results[2], buried = results[3]
    cdef float ballots[VOTERS][BALLOT]
    cdef const float* seen[VOTERS]
    cdef double along, inward
    with nogil:
        for i in range(n):
            if labels[i] != labels[i - 1 if i else n - 1] and 0 <= labels[i] < count:
                firsts[labels[i]] = i
        for k in range(count):
            for voter in range(VOTERS):
                seen[voter] = &features[(firsts[k] + voter - VOTERS // 2 + n) % n, 0]
                for j in range(BALLOT):
                    ballots[voter][j] = bias[BALLOT * k + j]
            for i in range(features.shape[1]):
                for voter in range(VOTERS):
                    for j in range(BALLOT):
                        ballots[voter][j] += seen[voter][i] * weights[i, BALLOT * k + j]
            for voter in range(VOTERS):
                at = (firsts[k] + voter - VOTERS // 2 + n) % n
                along, inward = unit * ballots[voter][0], unit * ballots[voter][1]
                votes[k, 0] += SAY[voter] * (
                    starts[at, 0] + along * tangents[at, 0] - inward * tangents[at, 1]
                )
                votes[k, 1] += SAY[voter] * (
                    starts[at, 1] + along * tangents[at, 1] + inward * tangents[at, 0]
                )
                spreads[k] += SAY[voter] * ballots[voter][2]
                buried[k] += SAY[voter] * ballots[voter][3]
            spreads[k], buried[k] = exp(spreads[k]) * unit, max(buried[k] - ROUNDING, 0) * unit
    return results


def mean_margin(const double[:, ::1] scores, const Py_ssize_t[::1] labels):
    """Return by how much the rows of scores, on average, prefer their labels to the next best."""
    cdef Py_ssize_t i, label
    cdef double total = 0, rival
    if not scores.shape[0] == labels.shape[0] > 0:
        raise ValueError("each row of scores needs a label")
    with nogil:
        for i in range(scores.shape[0]):
            rival = -INFINITY
            for label in range(scores.shape[1]):
                if label == labels[i]:
                    total += scores[i, label]
                else:
                    rival = max(rival, scores[i, label])
            total -= rival
    return total / scores.shape[0]


def nearest_points(
    const double[:, ::1] outline, const double[:, ::1] votes, const Py_ssize_t[::1] starts
):
    """Return the outline's point nearest to each vote, of those about its part's start."""
    cdef Py_ssize_t n = outline.shape[0], k, i, at
    if not (n and outline.shape[1] == votes.shape[1] == 2 and votes.shape[0] == starts.shape[0]):
        raise ValueError("each vote needs a start on an outline of [x, y]")
    result = np.array(starts)
    cdef Py_ssize_t[::1] nearest = result
    cdef double least, distance
    with nogil:
        for k in range(starts.shape[0]):
            least = INFINITY
            for i in range(-(n // 50), n // 50 + 1):
                at = (starts[k] % n + i + 2 * n) % n
                distance = (outline[at, 0] - votes[k, 0]) ** 2 + (outline[at, 1] - votes[k, 1]) ** 2
                if distance < least:
                    least, nearest[k] = distance, at
    return result


def split(
    const double[:, ::1] outline, const Py_ssize_t[::1] cuts, const double[:, ::1] landmarks
):
    """Return each part's edge, from its landmark to the next, less the rounding of corners."""
    cdef Py_ssize_t n = outline.shape[0], count = cuts.shape[0], k, i, first, after, end = 0
    if not (n and outline.shape[1] == landmarks.shape[1] == 2 and landmarks.shape[0] == count):
        raise ValueError("each landmark needs a cut on an outline of [x, y]")
    cdef Py_ssize_t total = 2 * count
    for k in range(count):
        total += _between(cuts[k], cuts[(k + 1) % count], n)
    joined, parts = np.empty((total, 2)), []
    cdef double[:, ::1] edge = joined
    for k in range(count):
        first, after = end, (k + 1) % count
        end += _between(cuts[k], cuts[after], n) + 2
        edge[first, 0], edge[first, 1] = landmarks[k, 0], landmarks[k, 1]
        edge[end - 1, 0], edge[end - 1, 1] = landmarks[after, 0], landmarks[after, 1]
        after = (cuts[k] % n + n + 1) % n
        for i in range(first + 1, end - 1):
            after = after + 1 if after + 1 < n else 0
            edge[i, 0], edge[i, 1] = outline[after, 0], outline[after, 1]
        parts.append(joined[first:end])
    return parts


cdef inline Py_ssize_t _between(Py_ssize_t cut, Py_ssize_t following, Py_ssize_t n) noexcept:
    return max((following % n - cut % n + 2 * n) % n - 3, 0)


def peak_chances(const float[:, ::1] scores):
    """Return, for each column of a loop's scores, its lowest and highest chance, and where that is.

    Chances are a softmax of each row, averaged over three rows.
    """
    cdef Py_ssize_t n = scores.shape[0], count = scores.shape[1], i, k, place
    if not (n and count):
        raise ValueError("the scores must not be empty")
    cdef float[:, ::1] chances = np.empty((n + 2, count), np.float32)
    cdef float top, total, chance, lowest, highest
    with nogil:
        for i in range(n):
            top, total = scores[i, 0], 0
            for k in range(count):
                top = max(top, scores[i, k])
            for k in range(count):
                chances[i + 1, k] = expf(max(scores[i, k] - top, <float>-25))
                total += chances[i + 1, k]
            for k in range(count):
                chances[i + 1, k] /= total
        for k in range(count):
            chances[0, k], chances[n + 1, k] = chances[n, k], chances[1, k]
    peaks = []
    for k in range(count):
        lowest, highest, place = 1, 0, 0
        for i in range(n):
            chance = (chances[i, k] + chances[i + 1, k] + chances[i + 2, k]) / 3
            place = i if chance > highest else place
            lowest, highest = min(lowest, chance), max(highest, chance)
        peaks.append((lowest, highest, place))
    return peaks

"""Signs of a tuck that leaves a clean edge. Compiled because each takes only a few points."""

import numpy as np

from libc.math cimport INFINITY, fabs, sqrt

cdef enum:
    STRETCHES = 12


def skews(const double[:, ::1] landmarks, const Py_ssize_t[::1] twins, double unit):
    """Return how much each distance between two landmarks differs from its mirror image.

    `twins[k]` is the mirror image of landmark k. The results are shares of `unit`.
    """
    cdef Py_ssize_t count = landmarks.shape[0], i, j, a, b
    if landmarks.shape[1] != 2 or twins.shape[0] != count:
        raise ValueError("each landmark needs to be [x, y], and to have a twin")
    for i in range(count):
        if not 0 <= twins[i] < count:
            raise ValueError("a twin must be one of the landmarks")
    result = np.zeros((count, count))
    cdef double[:, ::1] skew = result
    for i in range(count):
        for j in range(i):
            a, b = twins[i], twins[j]
            skew[i, j] = skew[j, i] = fabs(
                _length(landmarks[i, 0] - landmarks[j, 0], landmarks[i, 1] - landmarks[j, 1])
                - _length(landmarks[a, 0] - landmarks[b, 0], landmarks[a, 1] - landmarks[b, 1])
            ) / unit
    return result


def waviness(const double[:, ::1] edge):
    """Return the spread of an evenly spaced edge about its best line, leaving out its ends.

    It is taken on the means of a few stretches, so that the noise of single points drops out.
    """
    cdef Py_ssize_t n = edge.shape[0], stretch = n // (STRETCHES + 2), k, i
    if n < 2 or edge.shape[1] != 2:
        raise ValueError("an edge needs two or more points of [x, y]")
    if not stretch:
        return INFINITY
    cdef double dx = edge[n - 1, 0] - edge[0, 0], dy = edge[n - 1, 1] - edge[0, 1]
    cdef double chord = _length(dx, dy) + 1e-12, aside, total = 0, squares = 0, moment = 0
    cdef Py_ssize_t first = (n - STRETCHES * stretch) // 2
    for k in range(STRETCHES):
        aside = 0
        for i in range(first + k * stretch, first + (k + 1) * stretch):
            aside += (edge[i, 1] - edge[0, 1]) * dx - (edge[i, 0] - edge[0, 0]) * dy
        aside /= chord * stretch
        total, squares = total + aside, squares + aside * aside
        moment += aside * (k - (STRETCHES - 1) / 2.0)
    squares -= (total * total + 12 * moment * moment / (STRETCHES * STRETCHES - 1)) / STRETCHES
    return sqrt(max(squares / STRETCHES, 0))


cdef inline double _length(double x, double y) noexcept:
    return sqrt(x * x + y * y)

"""Closed curves: even resampling, curvature and its extrema. Compiled for the sequential loops."""

import numpy as np

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.math cimport ceil, exp, fabs, isfinite, sqrt
from libc.string cimport memcpy

include "vectors.pxi"

cdef enum:
    TILE = 32  # coordinates whose sums stay in vector registers


def resample(const double[:, ::1] points, Py_ssize_t count):
    """Return `count` points evenly spaced round a closed curve, and where each lies on it.

    The place is a fractional index into `points`.
    """
    cdef Py_ssize_t n = points.shape[0], i, j = 0, after
    if n < 2 or points.shape[1] != 2 or count < 1:
        raise ValueError("resampling needs two or more points of [x, y], and a count above 0")
    even_array, places_array = np.empty((count, 2)), np.empty(count)
    cdef double[:, ::1] even = even_array
    cdef double[::1] places = places_array, reach = np.empty(n + 1)
    cdef double target, share, dx, dy
    with nogil:
        reach[0] = 0
        for i in range(n):
            after = i + 1 if i + 1 < n else 0
            dx, dy = points[after, 0] - points[i, 0], points[after, 1] - points[i, 1]
            reach[i + 1] = reach[i] + sqrt(dx * dx + dy * dy)
        for i in range(count):
            target = reach[n] * i / count
            while j < n - 1 and reach[j + 1] <= target:
                j += 1
            after = j + 1 if j + 1 < n else 0
            share = (target - reach[j]) / max(reach[j + 1] - reach[j], 1e-300)
            even[i, 0] = points[j, 0] + share * (points[after, 0] - points[j, 0])
            even[i, 1] = points[j, 1] + share * (points[after, 1] - points[j, 1])
            places[i] = j + share
    return even_array, places_array


def curvature(const double[:, ::1] points, double sigma):
    """Return the curvature at each point of a closed curve, from Gaussian derivatives.

    `sigma` is in points. A clockwise circle on the screen, y down, has curvature 1 / radius.
    """
    cdef Py_ssize_t n = points.shape[0], i, run, source
    if n < 3 or points.shape[1] != 2 or not (isfinite(sigma) and 0 < sigma <= n):
        raise ValueError("curvature needs three or more points of [x, y], and 0 < sigma <= n")
    cdef Py_ssize_t radius = <Py_ssize_t>ceil(4 * sigma), taps = 2 * radius + 1
    cdef Py_ssize_t tiles = (2 * (n + 2) + TILE - 1) // TILE, padded = tiles * TILE // 2 + taps
    result = np.empty(n)
    cdef double[::1] bend = result
    cdef double* weights = <double*>PyMem_Malloc((taps + 2 * padded) * sizeof(double))
    if weights == NULL:
        raise MemoryError
    cdef double* wrapped = weights + taps
    cdef double total = 0
    with nogil:
        for i in range(radius + 1):
            weights[radius - i] = weights[radius + i] = exp(-0.5 * (i / sigma) * (i / sigma))
            total += weights[radius + i] * (2 if i else 1)
        i, source = 0, (5 * n - radius - 1) % n
        while i < padded:
            run = min(n - source, padded - i)
            memcpy(wrapped + 2 * i, &points[source, 0], 2 * run * sizeof(double))
            i, source = i + run, 0
        # Differences of the smoothed curve equal convolution with differences of the Gaussian.
        _smooth(tiles, taps, weights, wrapped)
        _bend(n, wrapped, total, &bend[0])
    PyMem_Free(weights)
    return result


cdef tiled_void _smooth(
    Py_ssize_t tiles, Py_ssize_t taps, const double* weights, double* points
) noexcept nogil:
    """Replace each point by a weighted sum of itself and those after it."""
    cdef Py_ssize_t tile, tap, lane
    cdef double[TILE] sums
    for tile in range(tiles):
        for lane in range(TILE):
            sums[lane] = 0
        for tap in range(taps):
            for lane in range(TILE):
                sums[lane] += weights[tap] * points[tile * TILE + 2 * tap + lane]
        for lane in range(TILE):
            points[tile * TILE + lane] = sums[lane]


cdef wide_void _bend(Py_ssize_t n, const double* points, double gain, double* bend) noexcept nogil:
    cdef Py_ssize_t i
    cdef const double* near
    cdef double dx, dy, ddx, ddy, speed
    for i in range(n):
        near = points + 2 * i
        dx, dy = (near[4] - near[0]) / 2, (near[5] - near[1]) / 2
        ddx, ddy = near[4] - 2 * near[2] + near[0], near[5] - 2 * near[3] + near[1]
        speed = dx * dx + dy * dy
        bend[i] = gain * (dx * ddy - ddx * dy) / max(speed * sqrt(speed), 1e-300)


def extrema(const double[::1] values, Py_ssize_t count):
    """Return, in order, the indices of the `count` largest local extrema of a periodic signal."""
    cdef Py_ssize_t n = values.shape[0], i, found = 0
    places_array, sizes_array = np.empty(n, np.intp), np.empty(n)
    cdef Py_ssize_t[::1] places = places_array
    cdef double[::1] sizes = sizes_array
    cdef double before, after
    with nogil:
        for i in range(n):
            before, after = values[i - 1 if i else n - 1], values[i + 1 if i + 1 < n else 0]
            if before < values[i] >= after or before > values[i] <= after:
                places[found], sizes[found] = i, -fabs(values[i])
                found += 1
    return np.sort(places_array[np.argsort(sizes_array[:found], kind="stable")[:count]])

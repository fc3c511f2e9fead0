"""Closed curves: even resampling, curvature and its extrema. Compiled for the sequential loops."""

import numpy as np

from libc.math cimport ceil, exp, fabs, isfinite, sqrt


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
    cdef Py_ssize_t n = points.shape[0], i, k, source
    if n < 3 or points.shape[1] != 2 or not (isfinite(sigma) and 0 < sigma <= n):
        raise ValueError("curvature needs three or more points of [x, y], and 0 < sigma <= n")
    cdef Py_ssize_t radius = <Py_ssize_t>ceil(4 * sigma), padded = n + 2 * radius + 2
    result = np.empty(n)
    cdef double[::1] bend = result
    cdef double[:, ::1] wrapped = np.empty((2, padded)), smooth = np.zeros((2, n + 2))
    cdef double weight, total = 0, dx, dy, ddx, ddy, speed
    with nogil:
        for i in range(padded):
            source = (i + 6 * n - radius - 1) % n
            wrapped[0, i], wrapped[1, i] = points[source, 0], points[source, 1]
        # Differences of the smoothed curve equal convolution with differences of the Gaussian.
        for k in range(2 * radius + 1):
            weight = exp(-0.5 * ((k - radius) / sigma) ** 2)
            total += weight
            for i in range(n + 2):
                smooth[0, i] += weight * wrapped[0, i + k]
                smooth[1, i] += weight * wrapped[1, i + k]
        for i in range(n):
            dx, dy = (smooth[0, i + 2] - smooth[0, i]) / 2, (smooth[1, i + 2] - smooth[1, i]) / 2
            ddx = smooth[0, i + 2] - 2 * smooth[0, i + 1] + smooth[0, i]
            ddy = smooth[1, i + 2] - 2 * smooth[1, i + 1] + smooth[1, i]
            speed = dx * dx + dy * dy
            bend[i] = total * (dx * ddy - ddx * dy) / max(speed * sqrt(speed), 1e-300)
    return result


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

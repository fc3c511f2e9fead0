"""Lens distortion, in OpenCV's five-coefficient model. Compiled because each frame needs it.

A ray is the [x, y] at which it meets the plane one unit before the lens.
"""

import numpy as np


def bend(const double[:, ::1] rays, const double[::1] distortion, double squared_reach):
    """Return the rays as the lens bends them. Beyond its reach, their gain stays as it is there."""
    _check(rays, distortion)
    result = np.empty((rays.shape[0], 2))
    cdef double[:, ::1] bent = result
    cdef double k1 = distortion[0], k2 = distortion[1], k3 = distortion[4]
    cdef double p1 = distortion[2], p2 = distortion[3], x, y, squared, gain
    cdef Py_ssize_t i
    with nogil:
        for i in range(rays.shape[0]):
            x, y = rays[i, 0], rays[i, 1]
            squared = min(x * x + y * y, squared_reach)
            gain = 1 + squared * (k1 + squared * (k2 + squared * k3))
            bent[i, 0] = x * gain + _decentring(x, y, p1, p2)
            bent[i, 1] = y * gain + _decentring(y, x, p2, p1)
    return result


def straighten(
    const double[:, ::1] bent, const double[::1] distortion, const double[::1] inverse_gains,
    double squared_field,
):
    """Undo `bend`. `inverse_gains` are for even steps of squared radius, out to `squared_field`."""
    _check(bent, distortion)
    if inverse_gains.shape[0] < 2 or not squared_field > 0:
        raise ValueError("the table of gains needs two entries, over a field above 0")
    result = np.zeros((bent.shape[0], 2))
    cdef double[:, ::1] rays = result
    cdef double p1 = distortion[2], p2 = distortion[3], x, y, place, gain
    cdef Py_ssize_t last = inverse_gains.shape[0] - 1, i, at
    cdef double steps = last / squared_field
    with nogil:
        for _ in range(3):  # each round leaves about a hundredth of the error before it
            for i in range(bent.shape[0]):
                x = bent[i, 0] - _decentring(rays[i, 0], rays[i, 1], p1, p2)
                y = bent[i, 1] - _decentring(rays[i, 1], rays[i, 0], p2, p1)
                place = (x * x + y * y) * steps
                place = place if place < last else last
                at = min(<Py_ssize_t>place, last - 1)
                gain = inverse_gains[at] * (at + 1 - place) + inverse_gains[at + 1] * (place - at)
                rays[i, 0], rays[i, 1] = x * gain, y * gain
    return result


cdef _check(const double[:, ::1] rays, const double[::1] distortion):
    if rays.shape[1] != 2 or distortion.shape[0] != 5:
        raise ValueError("a lens has five coefficients, and bends rays of [x, y]")


cdef inline double _decentring(double x, double y, double p1, double p2) noexcept nogil:
    return 2 * p1 * x * y + p2 * (3 * x * x + y * y)

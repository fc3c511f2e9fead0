"""Photometric stereo: a small weighted fit at each pixel. NumPy needs thirty arrays for it."""

import numpy as np

from libc.string cimport memset

include "vectors.pxi"

cdef enum:
    RUN = 256  # pixels whose sums stay in the nearest cache

cdef struct Sums:
    # Of the normal equations, whose terms are 1, x and y and whose values are v.
    float[RUN] w, x, y, xx, xy, yy, v, xv, yv

cdef float SHADOW = 0.1, LIT = 0.5, SHINING = 1.25  # shares of a pixel's mean brightness
cdef float LEAST_TRUST = 0.02, DARKEST = 0.3, STEEPEST = 1.5, TINY = 1e-12


def solve(
    const float[:, ::1] pictures, const unsigned char[:, ::1] trust, const float[:, ::1] leans
):
    """Fit `colour * (1 + slope . lean)` to each pixel of (lights, pixels) `pictures`.

    A light counts for less where it leaves the pixel in shadow, where it is so bright that it may
    be shining, and where `trust` is 0. Returns three rows: slope along x, along y, and colour.
    """
    cdef Py_ssize_t lights = pictures.shape[0], size = pictures.shape[1], run
    if not (
        lights == trust.shape[0] == leans.shape[0] > 0
        and size == trust.shape[1] and leans.shape[1] == 2
    ):
        raise ValueError("each light needs a picture, its trust, and a lean of [x, y]")
    result = np.empty((3, size), np.float32)
    cdef float[:, ::1] out = result
    with nogil:
        for run in range((size + RUN - 1) // RUN):
            _solve_run(
                lights, size, min(RUN, size - run * RUN),
                &pictures[0, run * RUN], &trust[0, run * RUN], &leans[0, 0], &out[0, run * RUN],
            )
    return result


cdef wide_void _solve_run(
    Py_ssize_t lights, Py_ssize_t size, Py_ssize_t count, const float* pictures,
    const unsigned char* trust, const float* leans, float* out,
) noexcept nogil:
    cdef Py_ssize_t light, i
    cdef Sums sums
    cdef float[RUN] means
    cdef float x, y, value, shine, weight, xx, xy, yy, xv, yv, determinant, along, down, colour
    cdef float zero = 0, one = 1, four = 4
    memset(&sums, 0, sizeof(sums))
    for i in range(count):
        means[i] = TINY
    for light in range(lights):
        for i in range(count):
            means[i] += pictures[light * size + i] * (one / lights)
    for light in range(lights):
        x, y = leans[2 * light], leans[2 * light + 1]
        for i in range(count):
            value = pictures[light * size + i] / means[i]
            shine = max(value - SHINING, zero)
            weight = min(max((value - SHADOW) * (one / (LIT - SHADOW)), zero), one)
            weight *= <float>(trust[light * size + i] != 0) / (one + four * shine * shine)
            weight += LEAST_TRUST
            sums.w[i] += weight
            sums.x[i] += weight * x
            sums.y[i] += weight * y
            sums.xx[i] += weight * (x * x)
            sums.xy[i] += weight * (x * y)
            sums.yy[i] += weight * (y * y)
            sums.v[i] += weight * value
            sums.xv[i] += weight * value * x
            sums.yv[i] += weight * value * y
    for i in range(count):  # by elimination
        x, y = sums.x[i] / sums.w[i], sums.y[i] / sums.w[i]
        xx, xy = sums.xx[i] - sums.x[i] * x, sums.xy[i] - sums.x[i] * y
        yy = sums.yy[i] - sums.y[i] * y
        xv, yv = sums.xv[i] - sums.v[i] * x, sums.yv[i] - sums.v[i] * y
        determinant = max(xx * yy - xy * xy, TINY)
        along, down = (yy * xv - xy * yv) / determinant, (xx * yv - xy * xv) / determinant
        colour = max(sums.v[i] / sums.w[i] - along * x - down * y, DARKEST)
        out[i] = min(max(along / colour, -STEEPEST), STEEPEST)
        out[size + i] = min(max(down / colour, -STEEPEST), STEEPEST)
        out[2 * size + i] = colour * means[i]

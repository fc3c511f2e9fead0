"""The garment's edge to a fraction of a pixel. Compiled because it reads only a narrow band."""

import numpy as np

from libc.math cimport sqrt, sqrtf

include "sampling.pxi"

cdef extern from "vectors.h":
    ctypedef void wide_void

cdef enum:
    MARGIN = 4  # samples that only serve their neighbours

cdef float PLAIN_STEP = 45  # grey levels; a stronger step is no likelier to be the edge


def find_edges(
    const uint8_t[:, :, :] frame, const uint8_t[:, ::1] clothness, const double[:, ::1] rough,
    double stride, int inward, int outward,
):
    """Move each point of a rough, clockwise outline along its normal to the cloth's edge.

    `clothness` is a coarse map of the frame, from 0 (mat) to 255 (cloth). The search takes
    `inward` and `outward` samples, `stride` pixels apart. Returns the points, and the step in
    colour across the edge at each, in grey levels.
    """
    cdef Py_ssize_t n = rough.shape[0]
    cdef int count = inward + outward + 1 + 2 * MARGIN
    if min(inward, outward) < 1 or count > MOST_SAMPLES or rough.shape[1] != 2:
        raise ValueError("the search is too short or too long, or the points are not [x, y]")
    check_frame(frame)
    if not clothness.shape[0] * clothness.shape[1]:
        raise ValueError("the map of the cloth is empty")
    results = np.empty((n, 2)), np.empty(n)
    cdef double[:, ::1] points = results[0]
    cdef double[::1] steps = results[1]
    with nogil:
        _search(frame, clothness, rough, stride, inward, count, points, steps)
    return results


cdef wide_void _search(
    const uint8_t[:, :, :] frame, const uint8_t[:, ::1] clothness, const double[:, ::1] rough,
    double stride, int inward, int count, double[:, ::1] points, double[::1] steps,
) noexcept nogil:
    cdef Py_ssize_t n = rough.shape[0], i, before, after
    cdef int centre = inward + MARGIN, k
    cdef float map_x = clothness.shape[1] / <float>frame.shape[1]
    cdef float map_y = clothness.shape[0] / <float>frame.shape[0]
    cdef float cloth[MOST_SAMPLES]
    cdef double x, y, nx, ny, length, offset
    cdef Line line
    for i in range(n):
        before, after = (i + 2 * n - 2) % n, (i + 2) % n
        nx, ny = rough[after, 1] - rough[before, 1], rough[before, 0] - rough[after, 0]
        length = max(sqrt(nx * nx + ny * ny), 1e-9)
        nx, ny = nx * stride / length, ny * stride / length
        x, y = rough[i, 0] - centre * nx, rough[i, 1] - centre * ny
        read_line(frame, x, y, nx, ny, count, &line)
        for k in range(count):
            cloth[k] = clothness[<int>(line.y[k] * map_y), <int>(line.x[k] * map_x)]
        k = _likeliest(line.colours, cloth, count, centre, inward)
        offset = k - centre + _centroid(line.colours, k, &steps[i])
        points[i, 0], points[i, 1] = rough[i, 0] + offset * nx, rough[i, 1] + offset * ny


cdef inline int _likeliest(
    float[3][MOST_SAMPLES] profile, const float* cloth, int count, int centre, int reach
) noexcept nogil:
    """A shadow's edge is soft and a print's has cloth beyond it; the garment's is neither."""
    cdef float slope[MOST_SAMPLES]
    cdef float scores[MOST_SAMPLES]
    cdef float b, g, r, sharp, away, beyond, score, best = -1
    cdef float third = 1.0 / 3, steady = 0.8, shy = 1.3, bold = 0.3, pull = 1.5, full = 255
    cdef int k, winner = centre
    for k in range(1, count - 1):
        b, g = profile[0][k + 1] - profile[0][k - 1], profile[1][k + 1] - profile[1][k - 1]
        r = profile[2][k + 1] - profile[2][k - 1]
        slope[k] = sqrtf((b * b + g * g + r * r) * third)
    for k in range(MARGIN, count - MARGIN):  # with no branches, which noise would make random
        sharp = slope[k] - min(slope[k - 3], slope[k + 3]) * steady
        away, beyond = (k - centre) / <float>reach, cloth[k + MARGIN] / full
        score = sharp / (sharp + PLAIN_STEP) * (shy - beyond) * (bold + cloth[k - MARGIN] / full)
        score /= <float>1 + pull * away * away
        scores[k] = score if (slope[k] >= slope[k - 1]) & (slope[k] >= slope[k + 1]) else best
    for k in range(MARGIN, count - MARGIN):
        winner, best = k if scores[k] > best else winner, max(scores[k], best)
    return winner


cdef inline double _centroid(float[3][MOST_SAMPLES] profile, int k, double* step) noexcept nogil:
    """Where the colour changes near sample k, less any steady slope such as a shadow's."""
    cdef float change[6]
    cdef float towards, across, size = 0, total = 0, moment = 0, steady
    cdef int channel, j
    for j in range(6):
        change[j] = 0
    for channel in range(3):
        towards = profile[channel][k + 1] - profile[channel][k - 1]
        across = profile[channel][k + 2] - profile[channel][k - 2]
        size += across * across
        for j in range(6):
            change[j] += towards * (profile[channel][k + j - 2] - profile[channel][k + j - 3])
    step[0] = sqrtf(size / 3)
    steady = max(change[0], change[5], 0)
    for j in range(1, 5):
        total += max(change[j] - steady, 0)
        moment += max(change[j] - steady, 0) * (j - 2.5)
    return moment / total if total > 0 else 0

"""The garment's edge to a fraction of a pixel. Compiled because it reads only a narrow band."""

import numpy as np

from libc.math cimport sqrt, sqrtf

include "sampling.pxi"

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
    cdef Py_ssize_t n = rough.shape[0], height = frame.shape[0], width = frame.shape[1], i
    cdef int count = inward + outward + 1 + 2 * MARGIN, centre = inward + MARGIN, k
    if min(inward, outward) < 1 or count > MOST_SAMPLES or rough.shape[1] != 2:
        raise ValueError("the search is too short or too long, or the points are not [x, y]")
    check_frame(frame)
    if not clothness.shape[0] * clothness.shape[1]:
        raise ValueError("the map of the cloth is empty")
    points_array, steps_array = np.empty((n, 2)), np.empty(n)
    cdef double[:, ::1] points = points_array
    cdef double[::1] steps = steps_array
    cdef float cloth[MOST_SAMPLES]
    cdef double x, y, nx, ny, length, offset
    cdef float map_x = clothness.shape[1] / <float>width, map_y = clothness.shape[0] / <float>height
    cdef Line line
    with nogil:
        for i in range(n):
            nx = rough[(i + 2) % n, 1] - rough[(i + 2 * n - 2) % n, 1]
            ny = rough[(i + 2 * n - 2) % n, 0] - rough[(i + 2) % n, 0]
            length = max(sqrt(nx * nx + ny * ny), 1e-9)
            nx, ny = nx * stride / length, ny * stride / length
            x, y = rough[i, 0] - centre * nx, rough[i, 1] - centre * ny
            read_line(frame, x, y, nx, ny, count, &line)
            for k in range(count):
                cloth[k] = clothness[<int>(line.y[k] * map_y), <int>(line.x[k] * map_x)]
            k = _likeliest(line.colours, cloth, count, centre, inward)
            offset = k - centre + _centroid(line.colours, k, &steps[i])
            points[i, 0], points[i, 1] = rough[i, 0] + offset * nx, rough[i, 1] + offset * ny
    return points_array, steps_array


cdef int _likeliest(
    float[3][MOST_SAMPLES] profile, const float* cloth, int count, int centre, int reach
) noexcept nogil:
    """A shadow's edge is soft and a print's has cloth beyond it; the garment's is neither."""
    cdef float slope[MOST_SAMPLES]
    cdef float b, g, r, sharp, away, beyond, score, best = -1
    cdef int k, winner = centre
    for k in range(1, count - 1):
        b, g = profile[0][k + 1] - profile[0][k - 1], profile[1][k + 1] - profile[1][k - 1]
        r = profile[2][k + 1] - profile[2][k - 1]
        slope[k] = sqrtf((b * b + g * g + r * r) / 3)
    for k in range(MARGIN, count - MARGIN):
        if slope[k] < slope[k - 1] or slope[k] < slope[k + 1]:
            continue
        sharp = slope[k] - min(slope[k - 3], slope[k + 3]) * 0.8
        away, beyond = (k - centre) / <float>reach, cloth[k + MARGIN] / 255
        score = sharp / (sharp + PLAIN_STEP) * (1.3 - beyond) * (0.3 + cloth[k - MARGIN] / 255)
        score /= 1 + 1.5 * away * away
        if score > best:
            best, winner = score, k
    return winner


cdef double _centroid(float[3][MOST_SAMPLES] profile, int k, double* step) noexcept nogil:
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

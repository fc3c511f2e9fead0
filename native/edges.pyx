"""The garment's edge to a fraction of a pixel. Compiled because it reads only a narrow band.

Points are searched 32 at a time, one to a vector lane.
"""

import numpy as np

from libc.math cimport sqrtf

include "sampling.pxi"
include "vectors.pxi"

cdef enum:
    MARGIN = 4  # samples that only serve their neighbours
    MOST_SAMPLES = 40

cdef struct Normals:
    float x[LANES]
    float y[LANES]
    float dx[LANES]
    float dy[LANES]

cdef struct Band:
    Samples samples[MOST_SAMPLES]  # along each normal, from the inside out
    float slopes[MOST_SAMPLES][LANES]
    float cloth[MOST_SAMPLES][LANES]
    int winners[LANES]
    int count, centre

cdef float PLAIN_STEP = 45  # grey levels; a stronger step is no likelier to be the edge


def enlarged(const int[:, :, ::1] contour, int step):
    """Return a thumbnail's anticlockwise contour as a smooth, clockwise outline of the frame."""
    cdef Py_ssize_t n = contour.shape[0], i, axis
    cdef double total
    if contour.shape[1] != 1 or contour.shape[2] != 2:
        raise ValueError("a contour is (points, 1, 2)")
    result = np.empty((n, 2))
    cdef double[:, ::1] points = result
    for i in range(n):
        for axis in range(2):
            total = <double>contour[i - 1 if i else n - 1, 0, axis] + contour[i, 0, axis]
            total += contour[i + 1 if i + 1 < n else 0, 0, axis]
            points[n - 1 - i, axis] = (total / 3 + 0.5) * step - 0.5
    return result


def find_edges(
    const uint8_t[:, :, :] array, const uint8_t[:, ::1] clothness, int step,
    const double[:, ::1] rough, float stride, int inward, int outward,
):
    """Move each point of a rough, clockwise outline along its normal to the cloth's edge.

    `clothness` has a pixel for each `step` of the frame's, from 0 (mat) to 255 (cloth). The search
    takes `inward` and `outward` samples, `stride` pixels apart. Returns the points, the step in
    colour across the edge at each, in grey levels, and for each level how many are no stronger.
    """
    cdef Frame frame = as_frame(array)
    cdef Py_ssize_t n = rough.shape[0], i
    cdef Band band
    if not (0 < min(inward, outward) and <long long>inward + outward < MOST_SAMPLES - 2 * MARGIN):
        raise ValueError("the search is too short or too long")
    if rough.shape[1] != 2 or step < 1 or not clothness.shape[0] * clothness.shape[1]:
        raise ValueError("the search needs points of [x, y], and a map of the cloth")
    band.count, band.centre = inward + outward + 1 + 2 * MARGIN, inward + MARGIN
    results = np.empty((n, 2)), np.empty(n, np.uint8), np.zeros(256, np.intp)
    cdef double[:, ::1] points = results[0]
    cdef uint8_t[::1] steps = results[1]
    cdef Py_ssize_t[::1] fainter = results[2]
    with nogil:
        _search(frame, clothness, step, rough, stride, &band, points, steps)
        for i in range(n):
            fainter[steps[i]] += 1
        for i in range(255):
            fainter[i + 1] += fainter[i]
    return results


cdef wide_void _search(
    Frame frame, const uint8_t[:, ::1] clothness, int step, const double[:, ::1] rough,
    float stride, Band* band, double[:, ::1] points, uint8_t[::1] steps,
) noexcept nogil:
    cdef Py_ssize_t n = rough.shape[0], block, first, i
    cdef Normals now, following
    cdef float offset, size
    cdef int lane, k
    for block in range((n + LANES - 1) // LANES):
        first = block * LANES
        _aim(rough, first, stride, &now)
        _aim(rough, first + LANES, stride, &following)
        for k in range(band.count):
            _fetch(frame, &following, k - band.centre)
            for lane in range(LANES):
                band.samples[k].x[lane] = now.x[lane] + (k - band.centre) * now.dx[lane]
                band.samples[k].y[lane] = now.y[lane] + (k - band.centre) * now.dy[lane]
            read_samples(frame, &band.samples[k])
            _look_up(clothness, step, &band.samples[k], band.cloth[k])
        _choose(band)
        for lane in range(min(LANES, n - first)):
            i, k = first + lane, band.winners[lane]
            offset = k - band.centre + _centroid(&band.samples[k - 3], lane, &size)
            points[i, 0] = rough[i, 0] + offset * now.dx[lane]
            points[i, 1] = rough[i, 1] + offset * now.dy[lane]
            steps[i] = <int>size if size < 255 else 255


cdef inline void _aim(
    const double[:, ::1] rough, Py_ssize_t first, float stride, Normals* normals
) noexcept nogil:
    cdef Py_ssize_t n = rough.shape[0], i, before, after
    cdef float length
    cdef int lane
    for lane in range(LANES):
        i = min(first + lane, n - 1)
        before = i - 2 if i > 1 else (i - 2 + 2 * n) % n
        after = i + 2 if i + 2 < n else (i + 2) % n
        normals.x[lane], normals.y[lane] = rough[i, 0], rough[i, 1]
        normals.dx[lane] = rough[after, 1] - rough[before, 1]
        normals.dy[lane] = rough[before, 0] - rough[after, 0]
    for lane in range(LANES):
        length = sqrtf(normals.dx[lane] * normals.dx[lane] + normals.dy[lane] * normals.dy[lane])
        normals.dx[lane] *= stride / (length + <float>1e-9)
        normals.dy[lane] *= stride / (length + <float>1e-9)


cdef inline void _fetch(Frame frame, const Normals* normals, int k) noexcept nogil:
    """Have memory send for pixels that will soon be read. Each sample takes one of its two rows."""
    cdef int columns[LANES]
    cdef int rows[LANES]
    cdef float x, y, last_x = frame.width - 1, last_y = frame.height - 2, zero = 0
    cdef int lane
    for lane in range(LANES):
        x, y = normals.x[lane] + k * normals.dx[lane], normals.y[lane] + k * normals.dy[lane]
        columns[lane] = <int>(min(x, last_x) if x > zero else zero) * frame.channels
        rows[lane] = <int>(min(y, last_y) if y > zero else zero) + (k & 1)
    for lane in range(LANES):
        prefetch(frame.pixels + rows[lane] * frame.row_bytes + columns[lane])


cdef inline void _look_up(
    const uint8_t[:, ::1] clothness, int step, const Samples* samples, float* cloth
) noexcept nogil:
    cdef int last_x = clothness.shape[1] - 1, last_y = clothness.shape[0] - 1, lane
    cdef int places[LANES]
    cdef float shrink = <float>1 / step, half = 0.5
    for lane in range(LANES):
        places[lane] = min(<int>((samples.y[lane] + half) * shrink), last_y) * (last_x + 1) + min(
            <int>((samples.x[lane] + half) * shrink), last_x
        )
    for lane in range(LANES):
        places[lane] = (&clothness[0, 0])[places[lane]]
    for lane in range(LANES):
        cloth[lane] = places[lane] * <float>(1 / 255.0)


cdef inline void _choose(Band* band) noexcept nogil:
    """A shadow's edge is soft and a print's has cloth beyond it; the garment's is neither."""
    cdef float best[LANES]
    cdef float change, total, slope, sharp, away, near, score
    cdef float third = 1.0 / 3, steady = 0.8, shy = 1.1, bold = 0.3, pull = 1.5
    cdef int k, lane, channel
    cdef bint wins
    for k in range(1, band.count - 1):
        for lane in range(LANES):
            total = 0
            for channel in range(3):
                change = band.samples[k + 1].colours[channel][lane]
                change -= band.samples[k - 1].colours[channel][lane]
                total += change * change
            band.slopes[k][lane] = sqrtf(total * third)
    for lane in range(LANES):
        best[lane], band.winners[lane] = -1, band.centre
    for k in range(MARGIN, band.count - MARGIN):
        away = (k - band.centre) / <float>(band.centre - MARGIN)
        near = 1 / (1 + pull * away * away)
        for lane in range(LANES):
            slope = band.slopes[k][lane]
            sharp = slope - min(band.slopes[k - 3][lane], band.slopes[k + 3][lane]) * steady
            score = near * sharp / (sharp + PLAIN_STEP) * (shy - band.cloth[k + MARGIN][lane])
            score *= bold + band.cloth[k - MARGIN][lane]
            wins = (slope >= band.slopes[k - 1][lane]) & (slope >= band.slopes[k + 1][lane])
            wins &= score > best[lane]
            band.winners[lane] = k if wins else band.winners[lane]
            best[lane] = score if wins else best[lane]


cdef inline float _centroid(const Samples* at, int lane, float* size) noexcept nogil:
    """Where the colour changes among seven samples, less any steady slope such as a shadow's."""
    cdef float change[6]
    cdef float towards, across, squares = 0, total = 0, moment = 0, steady, zero = 0
    cdef int channel, j
    for j in range(6):
        change[j] = 0
    for channel in range(3):
        towards = at[4].colours[channel][lane] - at[2].colours[channel][lane]
        across = at[5].colours[channel][lane] - at[1].colours[channel][lane]
        squares += across * across
        for j in range(6):
            across = at[j + 1].colours[channel][lane] - at[j].colours[channel][lane]
            change[j] += towards * across
    size[0] = sqrtf(squares / 3)
    steady = max(change[0], change[5], zero)
    for j in range(1, 5):
        total += max(change[j] - steady, zero)
        moment += max(change[j] - steady, zero) * (j - <float>2.5)
    return moment / total if total > 0 else 0

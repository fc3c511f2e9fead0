"""Corners and bites on a dense, clockwise outline. Compiled for the many small line fits."""

import numpy as np

from libc.math cimport INFINITY, atan2, fabs, hypot, log, sqrt
from libc.stdint cimport uint8_t

cdef struct Line:
    double x, y, dx, dy
    double misfit  # the sum of the points' squared distances from it


def fit_corners(
    const double[:, ::1] outline, const Py_ssize_t[::1] near, const double[::1] spread,
    Py_ssize_t arm,
):
    """Find the corner near each of some points, where lines along the edge on either side meet.

    `near` are indices in order round the outline, each within about `spread` points of its
    corner; `arm` is the usual length of a line, in points. Each row of the result is the meeting
    point's x and y, its standard error, the turn in radians (convex above 0), and the index.
    """
    cdef Py_ssize_t n = outline.shape[0], count = near.shape[0], k, before, after, reach
    if n < 16 or outline.shape[1] != 2 or spread.shape[0] != count or not 4 <= arm <= n:
        raise ValueError("corners need an outline of 16 points or more, and an arm that fits it")
    result = np.empty((count, 5))
    cdef double[:, ::1] corners = result, sums = np.empty((2 * n + 2, 6))
    cdef double doubt
    with nogil:
        for k in range(count):
            doubt = min(spread[k], arm) if spread[k] > 1 else 1
            reach = <Py_ssize_t>(3 * doubt) + 1
            before = ((near[k] - near[(k + count - 1) % count] - 1) % n + n) % n
            after = ((near[(k + 1) % count] - near[k] - 1) % n + n) % n
            before = max(3, min(before * 4 // 5, 2 * arm + reach))
            after = max(3, min(after * 4 // 5, 2 * arm + reach))
            _accumulate(outline, near[k], before, after, sums)
            _fit(sums, before, after, reach, doubt, arm, &corners[k, 0])
            before = (near[k] % n + n) % n
            corners[k, 0] += outline[before, 0]
            corners[k, 1] += outline[before, 1]
            corners[k, 4] = (before + <Py_ssize_t>corners[k, 4] + n) % n
    return result


cdef void _accumulate(
    const double[:, ::1] outline, Py_ssize_t centre, Py_ssize_t before, Py_ssize_t after,
    double[:, ::1] sums,
) noexcept nogil:
    """Running sums of x, y, their products and their roughness, so that any fit costs the same."""
    cdef Py_ssize_t n = outline.shape[0], i, at, last, following
    cdef double x, y, dx, dy
    centre = (centre % n + n) % n
    for i in range(6):
        sums[0, i] = 0
    for i in range(before + after + 1):
        at = (centre - before + i + n) % n
        last, following = at - 1 if at else n - 1, at + 1 if at + 1 < n else 0
        x, y = outline[at, 0] - outline[centre, 0], outline[at, 1] - outline[centre, 1]
        sums[i + 1, 0], sums[i + 1, 1] = sums[i, 0] + x, sums[i, 1] + y
        sums[i + 1, 2], sums[i + 1, 3] = sums[i, 2] + x * x, sums[i, 3] + x * y
        sums[i + 1, 4] = sums[i, 4] + y * y
        dx, dy = outline[following, 0] - outline[last, 0], outline[following, 1] - outline[last, 1]
        x, y = outline[at, 0] - outline[last, 0], outline[at, 1] - outline[last, 1]
        sums[i + 1, 5] = sums[i, 5] + (x * dy - y * dx) ** 2 / (1.5 * (dx * dx + dy * dy) + 1e-12)


cdef Line _line(const double[:, ::1] sums, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    """The total-least-squares line through points `first` to `last`, pointing towards `last`."""
    cdef Line line
    cdef double count = last - first + 1, xx, xy, yy, largest, length
    line.x = (sums[last + 1, 0] - sums[first, 0]) / count
    line.y = (sums[last + 1, 1] - sums[first, 1]) / count
    xx = sums[last + 1, 2] - sums[first, 2] - count * line.x * line.x
    xy = sums[last + 1, 3] - sums[first, 3] - count * line.x * line.y
    yy = sums[last + 1, 4] - sums[first, 4] - count * line.y * line.y
    largest = (xx + yy) / 2 + sqrt((xx - yy) ** 2 / 4 + xy * xy)
    line.misfit = max(xx + yy - largest, 0)
    line.dx, line.dy = (largest - yy, xy) if xx > yy else (xy, largest - xx)
    length = sqrt(line.dx * line.dx + line.dy * line.dy) + 1e-300
    xx, yy = sums[last + 1, 0] - sums[last, 0], sums[last + 1, 1] - sums[last, 1]
    if (xx - line.x) * line.dx + (yy - line.y) * line.dy < 0:
        length = -length
    line.dx, line.dy = line.dx / length, line.dy / length
    return line


cdef void _fit(
    const double[:, ::1] sums, Py_ssize_t before, Py_ssize_t after, Py_ssize_t reach, double doubt,
    Py_ssize_t arm, double* corner,
) noexcept nogil:
    cdef Py_ssize_t first = max(0, before - reach - arm // 2), hinge = before, i
    cdef Py_ssize_t last = before + min(after, reach + arm // 2)
    cdef double cost, least = INFINITY, error_in, error_out, sine, cosine, run
    for i in range(max(first + 2, before - reach), min(last - 2, before + reach) + 1):
        cost = 6 * log(_line(sums, first, i).misfit + _line(sums, i, last).misfit + 1e-6)
        cost += ((i - before) / doubt) ** 2
        if cost < least:
            least, hinge = cost, i
    cdef Line inward = _arm(sums, hinge, -1, hinge, arm, &error_in)
    cdef Line onward = _arm(sums, hinge, 1, before + after - hinge, arm, &error_out)
    sine = inward.dx * onward.dy - inward.dy * onward.dx
    cosine = inward.dx * onward.dx + inward.dy * onward.dy
    if not fabs(sine) > 1e-4:
        sine = 1e-4
    run = ((onward.x - inward.x) * onward.dy - (onward.y - inward.y) * onward.dx) / sine
    corner[0], corner[1] = inward.x + run * inward.dx, inward.y + run * inward.dy
    corner[2], corner[3] = sqrt(error_in + error_out) / fabs(sine), atan2(sine, cosine)
    corner[4] = hinge - before


cdef Line _arm(
    const double[:, ::1] sums, Py_ssize_t hinge, int direction, Py_ssize_t room, Py_ssize_t arm,
    double* variance,
) noexcept nogil:
    """The line on one side of a hinge, of the length that best trades noise against bending."""
    cdef Py_ssize_t gap = min(max(arm // 5, 1), (room - 1) // 3), length, first, last, size
    cdef double noise, bending, guess
    cdef Line line, best = _line(sums, hinge, hinge)
    variance[0] = INFINITY
    for size in range(2, 9):
        length = min(max(size * arm // 4, 4), room - gap)
        first = hinge + gap if direction > 0 else hinge - gap - length
        last = first + length
        line = _line(sums, first, last)
        noise = (sums[last + 1, 5] - sums[first, 5]) / (length + 1) + 1e-4
        bending = max(line.misfit / max(length - 1, 1) - 0.7 * noise, 0)
        guess = (6 * bending + 6 * noise / length) * (1 + 2.0 * gap / length) ** 2
        guess *= 1 + 4.0 / length  # a few points can look straight by luck
        if guess < variance[0]:
            variance[0], best = guess, line
    return best


def find_bites(
    const double[:, ::1] outline, const uint8_t[::1] kept, double mouth, double depth
):
    """Mark the points inside bites: dents under `mouth` wide and over `depth` deep.

    A dent is also at least a seventh as deep as it is wide, and holds no `kept` point.
    """
    cdef Py_ssize_t n = outline.shape[0], i = 0, j, at, far
    if outline.shape[1] != 2 or kept.shape[0] != n:
        raise ValueError("bites need points of [x, y], and a flag for each")
    result = np.zeros(n, np.uint8)
    cdef uint8_t[::1] bitten = result
    cdef double dx, dy, far_x, far_y, chord, deepest, distance
    with nogil:
        while i < n:
            far, far_x, far_y = 0, 0, 0
            for j in range(1, n // 4):
                at = i + j if i + j < n else i + j - n
                dx, dy = outline[at, 0] - outline[i, 0], outline[at, 1] - outline[i, 1]
                distance = dx * dx + dy * dy
                if distance < mouth * mouth and far_x * dy - far_y * dx <= 0:
                    far, far_x, far_y = j, dx, dy  # the outermost point in reach so far
                if kept[at] or distance > 9 * mouth * mouth:
                    break
            chord, deepest = hypot(far_x, far_y) + 1e-12, 0
            for j in range(1, far):
                at = i + j if i + j < n else i + j - n
                dx, dy = outline[at, 0] - outline[i, 0], outline[at, 1] - outline[i, 1]
                deepest = max(deepest, far_x * dy - far_y * dx)
            if deepest / chord > max(depth, chord / 7):
                for j in range(1, far):
                    bitten[(i + j) % n] = 1
                i += far
            else:
                i += 1
    return result.view(bool)

"""Following the gap between two legs, or under an arm, to where it ends.

The thumbnail loses a gap once it is a few pixels wide, which can be well short of the crotch.
Compiled because it walks along the gap, and stops where that does.
"""

import numpy as np

from libc.math cimport hypot, sqrtf

include "sampling.pxi"

cdef enum:
    NEAR = 5  # points from a notch's tip, between which its walls are taken to be straight
    FAR = 14
    SAMPLES_IN_STEP = 4
    ACROSS = 4 * SAMPLES_IN_STEP + 1
    DEEPEST = 110 * SAMPLES_IN_STEP

cdef double STEERING = 0.08  # a long gap bends, and the walk must follow it
cdef double WIDEST = 1.2  # the tangent of 50 degrees
cdef float FAINTEST_SHARE = 0.3, FAINTEST_LEVELS = 12


def deepen_notches(const uint8_t[:, :, :] array, const double[:, ::1] outline, double step):
    """Move the tip of each narrow notch to the end of its gap. `step` is a thumbnail's pixel."""
    cdef Frame frame = as_frame(array)
    cdef Py_ssize_t n = outline.shape[0], i, k, at, count = 0, tip = -1
    if outline.shape[1] != 2:
        raise ValueError("an outline needs points of [x, y]")
    moved, flags = np.array(outline), np.zeros(n, np.uint8)
    cdef double[:, ::1] points = moved
    cdef uint8_t[::1] dropped = flags
    cdef double depth, deepest = 0
    with nogil:
        for i in range(n + FAR if n > 2 * FAR else 0):
            at = i if i < n else i - n
            depth = _narrow_depth(outline, at)
            if depth > deepest:
                tip, deepest = at, depth
            elif not depth and tip >= 0:
                if _follow(frame, outline, tip, step, &points[tip, 0]):
                    for k in range(-3, 4):
                        dropped[(tip + k + n) % n] = k != 0
                tip, deepest = -1, 0
        for i in range(n):
            points[count, 0], points[count, 1] = points[i, 0], points[i, 1]
            count += not dropped[i]
    return moved[:count]


cdef double _narrow_depth(const double[:, ::1] outline, Py_ssize_t i) noexcept nogil:
    """How deep a point lies in a narrow notch, or 0 if it lies in none."""
    cdef Py_ssize_t n = outline.shape[0]
    cdef Py_ssize_t before = i - FAR + n * (i < FAR), after = i + FAR - n * (i + FAR >= n)
    cdef double ax = outline[before, 0] - outline[i, 0], ay = outline[before, 1] - outline[i, 1]
    cdef double bx = outline[after, 0] - outline[i, 0], by = outline[after, 1] - outline[i, 1]
    cdef double sine = ax * by - ay * bx, cosine = ax * bx + ay * by
    return hypot(ax + bx, ay + by) if -0.05 * cosine < sine < WIDEST * cosine else 0


cdef bint _follow(
    Frame frame, const double[:, ::1] outline, Py_ssize_t tip, double step,
    double* end,
) noexcept nogil:
    """Walk up the middle of a notch, for as long as a line shows that is unlike both its sides."""
    cdef Py_ssize_t n = outline.shape[0], taken
    cdef double x = (outline[(tip + NEAR) % n, 0] + outline[(tip - NEAR + n) % n, 0]) / 2
    cdef double y = (outline[(tip + NEAR) % n, 1] + outline[(tip - NEAR + n) % n, 1]) / 2
    cdef double dx = x - (outline[(tip + FAR) % n, 0] + outline[(tip - FAR + n) % n, 0]) / 2
    cdef double dy = y - (outline[(tip + FAR) % n, 1] + outline[(tip - FAR + n) % n, 1]) / 2
    cdef double length = hypot(dx, dy) + 1e-9, stride = step / SAMPLES_IN_STEP
    cdef double run = ((outline[tip, 0] - x) * dx + (outline[tip, 1] - y) * dy) / length - step
    # Walls that close quickly cannot have a long gap beyond them: such a line is a stripe.
    cdef double width = _apart(outline, tip, NEAR), closing = _apart(outline, tip, FAR) - width
    cdef double farthest = 2 * width * length / closing + 4 * step if closing > length / 4 else 1e9
    x, y = x + run * dx / length, y + run * dy / length
    dx, dy = dx * stride / length, dy * stride / length
    cdef int aside = 0
    cdef float ridge = _ridge(frame, x, y, dx, dy, &aside)
    cdef float faintest = max(FAINTEST_SHARE * ridge, FAINTEST_LEVELS)
    for taken in range(DEEPEST):
        ridge = (ridge + _ridge(frame, x + taken * dx, y + taken * dy, dx, dy, &aside)) / 2
        if ridge < faintest:
            break
        if taken > 10 * SAMPLES_IN_STEP:
            x, y = x + STEERING * aside * dy, y - STEERING * aside * dx
    if taken <= 1.5 * SAMPLES_IN_STEP or taken == DEEPEST - 1 or taken * stride > farthest:
        return False
    end[0], end[1] = x + (taken - 1) * dx, y + (taken - 1) * dy
    return True


cdef inline double _apart(
    const double[:, ::1] outline, Py_ssize_t tip, Py_ssize_t points
) noexcept nogil:
    cdef Py_ssize_t n = outline.shape[0], one = (tip + points) % n, other = (tip - points + n) % n
    return hypot(outline[one, 0] - outline[other, 0], outline[one, 1] - outline[other, 1])


cdef float _ridge(
    Frame frame, float x, float y, float dx, float dy, int* aside
) noexcept nogil:
    """How much the middle of a line across the gap differs from both its ends, in grey levels.

    Also writes by how many samples it is off the middle.
    """
    cdef Samples line
    cdef int middle = ACROSS // 2, k, channel
    cdef float product, largest = 0
    cdef float* colours
    for k in range(LANES):
        line.x[k], line.y[k] = x + (middle - k) * dy, y - (middle - k) * dx
    read_samples(frame, &line)
    for k in range(middle - 2, middle + 3):
        product = 0
        for channel in range(3):
            colours = line.colours[channel]
            product += (colours[k] - colours[0]) * (colours[k] - colours[ACROSS - 1])
        if product > largest:
            largest, aside[0] = product, middle - k
    return sqrtf(largest)

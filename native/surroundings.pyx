"""How an outline looks from each of its points. Compiled because each point visits all others."""

import numpy as np

from libc.math cimport atan2, fabs, sqrt

include "vectors.pxi"

cdef enum:
    REACHES = 7  # neighbours 1, 2, 4 ... 64 points away, on either side
    EXTENTS = 4
    RAYS = 2
    VIEWS = 4 * REACHES + 3 + EXTENTS + RAYS

cdef float FAR = 2  # a ray that meets nothing, in units of the root of the area


def centred(const double[:, ::1] outline):
    """Return a clockwise outline with unit area and its centroid at the origin, and its scale."""
    cdef Py_ssize_t n = outline.shape[0], i, after
    if n < 3 or outline.shape[1] != 2:
        raise ValueError("an outline needs three or more points of [x, y]")
    result = np.empty((n, 2))
    cdef double[:, ::1] moved = result
    cdef double area = 0, x = 0, y = 0, wedge, root
    with nogil:
        for i in range(n):
            after = i + 1 if i + 1 < n else 0
            wedge = (outline[i, 0] * outline[after, 1] - outline[after, 0] * outline[i, 1]) / 2
            area += wedge
            x += wedge * (outline[i, 0] + outline[after, 0]) / 3
            y += wedge * (outline[i, 1] + outline[after, 1]) / 3
        area = area if fabs(area) > 1e-9 else 1e-9
        root = sqrt(fabs(area))
        for i in range(n):
            moved[i, 0] = (outline[i, 0] - x / area) / root
            moved[i, 1] = (outline[i, 1] - y / area) / root
    return result, root


def unevenness(const double[:, ::1] outline):
    """Return the median change, in radians, between the outline's turn at a point and the next."""
    cdef Py_ssize_t n = outline.shape[0], i
    if n < 5 or outline.shape[1] != 2:
        raise ValueError("an outline needs five or more points of [x, y]")
    result = np.empty(n - 2)
    cdef double[::1] turns = result
    cdef double ax, ay, bx, by
    with nogil:
        for i in range(n - 2):
            ax, ay = outline[i + 1, 0] - outline[i, 0], outline[i + 1, 1] - outline[i, 1]
            bx, by = outline[i + 2, 0] - outline[i + 1, 0], outline[i + 2, 1] - outline[i + 1, 1]
            turns[i] = atan2(ax * by - ay * bx, ax * bx + ay * by)
        for i in range(n - 3):
            turns[i] = fabs(turns[i + 1] - turns[i])
    result[: n - 3].sort()
    return turns[(n - 3) // 2]


def look_around(const double[:, ::1] points):
    """Describe an evenly spaced, clockwise outline of unit area, centred on the origin.

    Returns each point's features and unit tangent. The features are taken along the tangent and
    the inward normal, so they do not change when the outline turns.
    """
    cdef Py_ssize_t n = points.shape[0], i, reach, side, other, view = 0
    if n < 5 or points.shape[1] != 2:
        raise ValueError("an outline needs five or more points of [x, y]")
    views_array, frame_array = np.empty((VIEWS, n), np.float32), np.empty((4, n), np.float32)
    cdef float[:, ::1] views = views_array, frame = frame_array
    cdef float dx, dy, length, spacing = 0
    cdef float* x = &frame[0, 0]
    cdef float* y = &frame[1, 0]
    cdef float* tx = &frame[2, 0]
    cdef float* ty = &frame[3, 0]
    with nogil:
        for i in range(n):
            x[i], y[i] = points[i, 0], points[i, 1]
        for i in range(n):
            dx, dy = x[(i + 1) % n] - x[i], y[(i + 1) % n] - y[i]
            spacing += sqrt(dx * dx + dy * dy) / n
            dx = x[(i + 1) % n] - x[(i + n - 1) % n] + (x[(i + 2) % n] - x[(i + n - 2) % n]) / 2
            dy = y[(i + 1) % n] - y[(i + n - 1) % n] + (y[(i + 2) % n] - y[(i + n - 2) % n]) / 2
            length = max(sqrt(dx * dx + dy * dy), 1e-12)
            tx[i], ty[i] = dx / length, dy / length
        for reach in range(REACHES):
            length = max(spacing * (1 << reach), 1e-12)
            for side in range(-1, 2, 2):
                other = (side * (1 << reach) % n + n) % n
                for i in range(n):
                    dx, dy = x[other] - x[i], y[other] - y[i]
                    views[view, i] = (dx * tx[i] + dy * ty[i]) / length
                    views[view + 1, i] = (dy * tx[i] - dx * ty[i]) / length
                    other = other + 1 if other + 1 < n else 0
                view += 2
        for i in range(n):
            views[view, i] = x[i] * tx[i] + y[i] * ty[i]
            views[view + 1, i] = y[i] * tx[i] - x[i] * ty[i]
            views[view + 2, i] = spacing * n
        _survey(n, x, y, tx, ty, &views[view + 3, 0])
    return views_array.T, frame_array[2:].T


cdef wide_void _survey(
    Py_ssize_t n, const float* x, const float* y, const float* tx, const float* ty, float* out,
) noexcept nogil:
    """Write the outline's extent in four directions, then how far each normal runs to meet it."""
    cdef Py_ssize_t i, j, k
    cdef float along, inward, along_next, inward_next, meets, xj, yj, xk, yk
    for i in range((EXTENTS + RAYS) * n):
        out[i] = 0 if i < EXTENTS * n else FAR
    for j in range(n):
        k = (j + 1) % n
        xj, yj, xk, yk = x[j], y[j], x[k], y[k]
        for i in range(n):
            along = (xj - x[i]) * tx[i] + (yj - y[i]) * ty[i]
            out[i] = max(out[i], along)
            out[n + i] = max(out[n + i], -along)
        for i in range(n):
            inward = (yj - y[i]) * tx[i] - (xj - x[i]) * ty[i]
            out[2 * n + i] = max(out[2 * n + i], inward)
            out[3 * n + i] = max(out[3 * n + i], -inward)
        for i in range(n):
            along = (xj - x[i]) * tx[i] + (yj - y[i]) * ty[i]
            inward = (yj - y[i]) * tx[i] - (xj - x[i]) * ty[i]
            along_next = (xk - x[i]) * tx[i] + (yk - y[i]) * ty[i]
            inward_next = (yk - y[i]) * tx[i] - (xk - x[i]) * ty[i]
            meets = inward + (inward_next - inward) * along / (along - along_next)
            meets = meets if along * along_next < 0 else 0
            out[4 * n + i] = min(out[4 * n + i], meets if meets > 0 else FAR)
            out[5 * n + i] = min(out[5 * n + i], -meets if meets < 0 else FAR)

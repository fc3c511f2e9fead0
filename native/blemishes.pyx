"""Taking out of a clockwise outline what is not the garment's shape. Compiled for its walks."""

import numpy as np

from libc.math cimport fabs, sqrt
from libc.stdint cimport uint8_t


def without_strays(const double[:, ::1] outline):
    """Drop the single points that caught on a print, a thread or a shadow, and keep corners."""
    cdef Py_ssize_t n = outline.shape[0], i
    if n < 9 or outline.shape[1] != 2:
        raise ValueError("an outline needs nine or more points of [x, y]")
    asides, flags = np.empty(n), np.empty(n, np.uint8)
    cdef double[::1] aside = asides
    cdef uint8_t[::1] kept = flags
    with nogil:
        for i in range(n):
            aside[i] = fabs(_cross(outline, i - 2, i, i - 2, i + 2)) / (
                sqrt(_dot(outline, i - 2, i + 2, i - 2, i + 2)) + 1e-9
            )
    cdef double most = 5 * np.partition(asides, n // 2)[n // 2] + 0.7
    with nogil:
        for i in range(n):
            kept[i] = not (
                aside[i] > most
                and aside[i] >= max(aside[_wrapped(i - 2, n)], aside[_wrapped(i + 2, n)])
                and _dot(outline, i - 4, i - 2, i + 2, i + 4)
                > fabs(_cross(outline, i - 4, i - 2, i + 2, i + 4))
            )
    return np.asarray(outline)[flags.view(bool)]


def mend_bites(
    const double[:, ::1] outline, const Py_ssize_t[::1] landmarks, double mouth, double depth
):
    """Carry the edge straight across bites: dents under `mouth` wide and over `depth` deep.

    A bite is also at least a seventh as deep as it is wide, and holds none of the `landmarks`.
    """
    cdef Py_ssize_t n = outline.shape[0], i = 0, j, at, far, axis
    if n < 9 or outline.shape[1] != 2:
        raise ValueError("an outline needs nine or more points of [x, y]")
    result = np.array(outline)
    cdef double[:, ::1] mended = result
    cdef uint8_t[::1] kept = np.zeros(n, np.uint8)
    cdef double chord, deepest, distance
    with nogil:
        for j in range(landmarks.shape[0]):
            at = (landmarks[j] % n + n) % n
            # A notch is itself a dent, so the points about it are kept too.
            far = 4 if _cross(outline, at - 6, at, at, at + 6) < 0 else 0
            for at in range(at - far, at + far + 1):
                kept[_wrapped(at, n)] = True
        while i < n:
            far = i
            for j in range(i + 1, i + n // 4 if _dips(outline, i, depth / 2) else 0):
                distance = _dot(outline, i, j, i, j)
                if distance < mouth * mouth and _cross(outline, i, far, i, j) <= 0:
                    far = j  # the outermost point in reach so far
                if kept[_wrapped(j, n)] or distance > 4 * mouth * mouth:
                    break
            chord, deepest = sqrt(_dot(outline, i, far, i, far)) + 1e-12, 0
            for j in range(i + 1, far):
                deepest = max(deepest, _cross(outline, i, far, i, j))
            if not deepest / chord > max(depth, chord / 7):
                i += 1
                continue
            for j in range(i + 1, far):
                for axis in range(2):
                    mended[_wrapped(j, n), axis] = outline[i, axis] + (
                        _step(outline, i, far, axis) * (j - i) / (far - i)
                    )
            i = far
    return result


cdef inline bint _dips(const double[:, ::1] outline, Py_ssize_t i, double depth) noexcept nogil:
    """Whether the edge after a point sinks under any of a few chords: a quick test for a bite."""
    cdef Py_ssize_t half = 2
    cdef double sunk
    while half <= min(8, outline.shape[0] // 4):
        sunk = _cross(outline, i, i + 2 * half, i, i + half)
        if sunk * fabs(sunk) > depth * depth * _dot(outline, i, i + 2 * half, i, i + 2 * half):
            return True
        half *= 2
    return False


cdef inline Py_ssize_t _wrapped(Py_ssize_t i, Py_ssize_t n) noexcept nogil:
    return i + n if i < 0 else i - n if i >= n else i


cdef inline double _step(
    const double[:, ::1] outline, Py_ssize_t start, Py_ssize_t end, Py_ssize_t axis
) noexcept nogil:
    cdef Py_ssize_t n = outline.shape[0]
    return outline[_wrapped(end, n), axis] - outline[_wrapped(start, n), axis]


cdef inline double _dot(
    const double[:, ::1] points, Py_ssize_t a, Py_ssize_t b, Py_ssize_t c, Py_ssize_t d
) noexcept nogil:
    """The dot product of the chords from a to b and from c to d."""
    return (
        _step(points, a, b, 0) * _step(points, c, d, 0)
        + _step(points, a, b, 1) * _step(points, c, d, 1)
    )


cdef inline double _cross(
    const double[:, ::1] points, Py_ssize_t a, Py_ssize_t b, Py_ssize_t c, Py_ssize_t d
) noexcept nogil:
    """Their cross product, which is above 0 where the second turns clockwise from the first."""
    return (
        _step(points, a, b, 0) * _step(points, c, d, 1)
        - _step(points, a, b, 1) * _step(points, c, d, 0)
    )

"""Taking out of a clockwise outline what is not the garment's shape. Compiled for its walks."""

import numpy as np

from libc.math cimport fabs, sqrt
from libc.stdint cimport uint8_t

cdef double LEVEL = 0.1, RISING = 0.3  # slopes


def without_strays(const double[:, ::1] found, const uint8_t[::1] steps, int faintest):
    """Keep the points whose step is not faint, less single ones that caught on a print or thread.

    Corners stay.
    """
    cdef Py_ssize_t n = 0, i, count = 0, below = 0
    if found.shape[1] != 2 or steps.shape[0] != found.shape[0]:
        raise ValueError("an outline needs points of [x, y], and a step for each")
    result = np.empty((found.shape[0], 2))
    cdef double[:, ::1] kept = result, outline = np.empty((found.shape[0], 2))
    cdef double[::1] aside = np.empty(found.shape[0])
    cdef int[256] histogram = [0] * 256
    for i in range(found.shape[0]):
        outline[n, 0], outline[n, 1] = found[i, 0], found[i, 1]
        n += steps[i] >= faintest
    if n < 9:
        raise ValueError("an outline needs nine or more points that are not faint")
    outline = outline[:n]
    cdef double most
    with nogil:
        for i in range(n):
            aside[i] = fabs(_cross(outline, i - 2, i, i - 2, i + 2)) / (
                sqrt(_dot(outline, i - 2, i + 2, i - 2, i + 2)) + 1e-9
            )
            histogram[<int>(100 * aside[i]) if aside[i] < 2.55 else 255] += 1
        for i in range(256):
            below += histogram[i]
            if 2 * below > n:
                break
        most = 5 * (i + 0.5) / 100 + 0.7
        for i in range(n):
            kept[count, 0], kept[count, 1] = outline[i, 0], outline[i, 1]
            count += not (
                aside[i] > most
                and aside[i] >= max(aside[_wrapped(i - 2, n)], aside[_wrapped(i + 2, n)])
                and _dot(outline, i - 4, i - 2, i + 2, i + 4)
                > fabs(_cross(outline, i - 4, i - 2, i + 2, i + 4))
            )
    return result[:count]


def mend_bites(
    const double[:, ::1] outline, const Py_ssize_t[::1] landmarks, double mouth, double depth,
    double steepness,
):
    """Carry the edge straight across bites: dents under `mouth` wide and over `depth` deep.

    A bite is also at least a seventh as deep as it is wide, and holds none of the `landmarks`.
    One of its walls has a slope of `steepness` or more, which the waist of a ribbed hem has not.
    """
    cdef Py_ssize_t n = outline.shape[0], i = 0, j, at, far, axis
    if n < 9 or outline.shape[1] != 2:
        raise ValueError("an outline needs nine or more points of [x, y]")
    result = np.array(outline)
    cdef double[:, ::1] mended = result
    cdef uint8_t[::1] kept = np.zeros(n, np.uint8)
    cdef double chord, deepest, distance
    cdef bint steep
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
            steep = False
            for j in range(i + 1, far):
                deepest = max(deepest, _cross(outline, i, far, i, j))
                steep |= fabs(_cross(outline, i, far, j - 1, j + 1)) >= steepness * _dot(
                    outline, i, far, j - 1, j + 1
                )
            # An edge that goes on rising past the chord is one long curve, such as a neckline.
            steep &= -_cross(outline, i, far, far, far + 2) < RISING * _dot(
                outline, i, far, far, far + 2
            )
            if not (steep and deepest / chord > max(depth, chord / 7)):
                i += 1
                continue
            for j in range(i + 1, far):
                for axis in range(2):
                    mended[_wrapped(j, n), axis] = outline[i, axis] + (
                        _step(outline, i, far, axis) * (j - i) / (far - i)
                    )
            i = far
    return result


def bridge_prints(const double[:, ::1] outline, double mouth, double depth):
    """Drop the points that a chord, under `mouth` long, passes over within `depth`.

    That spans the dents of a pattern in the mat's colour. A notch is left, since the outline goes
    on rising beyond both ends of a chord across it.
    """
    cdef Py_ssize_t n = outline.shape[0], i, j, k, far, outermost, count = 0, first = 0
    if n < 9 or outline.shape[1] != 2:
        raise ValueError("an outline needs nine or more points of [x, y]")
    result = np.empty((n, 2))
    cdef double[:, ::1] kept = result
    cdef double chord, deepest, rise
    with nogil:
        for i in range(n):  # the leftmost point lies in no dent
            first = i if outline[i, 0] < outline[first, 0] else first
        i = first
        while i < first + n:
            kept[count, 0], kept[count, 1] = outline[_wrapped(i, n), 0], outline[_wrapped(i, n), 1]
            count, far, outermost = count + 1, i + 1, i + 1
            for j in range(i + 2, min(i + n // 4, first + n + 1)):
                chord = sqrt(_dot(outline, i, j, i, j))
                if not chord < mouth:
                    break
                if _cross(outline, i, outermost, i, j) <= 0:
                    outermost, deepest = j, 0
                    for k in range(i + 1, j):
                        deepest = max(deepest, _beyond(outline, i, j, k, chord))
                    if deepest > depth:
                        break
                    rise = min(_rise(outline, i, j, -1, mouth), _rise(outline, i, j, 1, mouth))
                    if rise < LEVEL * mouth * chord:
                        far = j
            i = far
    return result[:count]


cdef inline double _rise(
    const double[:, ::1] points, Py_ssize_t start, Py_ssize_t end, int direction, double reach
) noexcept nogil:
    """How far the outline rises above a chord beyond one of its ends, times the chord's length."""
    cdef Py_ssize_t first = end if direction > 0 else start, i, at
    cdef double highest = 0
    for i in range(1, points.shape[0] // 4):
        at = first + direction * i
        highest = max(highest, -_cross(points, start, end, start, at))
        if not _dot(points, first, at, first, at) < reach * reach:
            break
    return highest


cdef inline double _beyond(
    const double[:, ::1] points, Py_ssize_t start, Py_ssize_t end, Py_ssize_t at, double chord
) noexcept nogil:
    """A point's distance from a chord of a given length."""
    cdef double along = _dot(points, start, end, start, at) / (chord + 1e-12)
    cdef double aside = _cross(points, start, end, start, at) / (chord + 1e-12)
    return sqrt(aside * aside + max(along - chord, -along, 0) ** 2)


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
    return i + n if i < 0 else i if i < n else i - n if i < 2 * n else i - 2 * n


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

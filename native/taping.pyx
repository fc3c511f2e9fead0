"""Laying a tape along and across an edge. Compiled because each job touches only a few points.

An edge is (n, 2). A single point or direction is a complex number, x + iy.
"""

from libc.math cimport INFINITY, fabs, hypot

cdef enum:
    CHORD_POINTS = 8  # a tape spans small ripples, so it runs in chords of this many points


def chords(const double[:, ::1] edge):
    """Return the points at which a tape laid along the edge bends, with both its ends."""
    _check(edge)
    cdef Py_ssize_t n = edge.shape[0], count = max((n + CHORD_POINTS // 2) // CHORD_POINTS, 1)
    return [_point(edge, i * (n - 1) // count) for i in range(count + 1)]


def length_of(list line):
    """Return the length of a line through points."""
    cdef double length = 0
    cdef double complex step
    for i in range(1, len(line)):
        step = <double complex>line[i] - <double complex>line[i - 1]
        length += hypot(step.real, step.imag)
    return length


def point_at(const double[:, ::1] edge, double share):
    """Return the place that is a share of the way through the edge's points."""
    _check(edge)
    if not 0 <= share <= 1:
        raise ValueError("the share must be from 0 to 1")
    cdef double place = share * (edge.shape[0] - 1)
    cdef Py_ssize_t i = min(<Py_ssize_t>place, edge.shape[0] - 2)
    return _point(edge, i) + (_point(edge, i + 1) - _point(edge, i)) * (place - i)


def heading(const double[:, ::1] edge, double complex beside, double reach):
    """Return a chord of the edge, about `reach` long, where it passes nearest to a point."""
    _check(edge)
    cdef Py_ssize_t n = edge.shape[0], nearest = 0, i
    cdef double least = INFINITY, distance
    for i in range(n):
        distance = (edge[i, 0] - beside.real) ** 2 + (edge[i, 1] - beside.imag) ** 2
        if distance < least:
            least, nearest = distance, i
    reach *= n / (2 * hypot(edge[n - 1, 0] - edge[0, 0], edge[n - 1, 1] - edge[0, 1]) + 2)
    i = <Py_ssize_t>min(reach + 0.5, n) if reach > 1 else 1
    return _point(edge, min(nearest + i, n - 1)) - _point(edge, max(nearest - i, 0))


def crossing(const double[:, ::1] edge, double complex origin, double complex normal):
    """Return where the edge crosses the line through `origin` that is square to a unit `normal`.

    Also the edge's slope there, and how far it had to be extended to reach the line.
    """
    _check(edge)
    cdef Py_ssize_t n = edge.shape[0], nearest = 0, i
    cdef double least = INFINITY, distance, slope = 0
    for i in range(n):
        distance = fabs(
            (edge[i, 0] - origin.real) * normal.real + (edge[i, 1] - origin.imag) * normal.imag
        )
        if distance < least:
            least, nearest = distance, i
    cdef Py_ssize_t first = max(nearest - 2, 0), last = min(nearest + 2, n - 1)
    cdef double complex run = (_point(edge, last) - _point(edge, first)) * normal.conjugate()
    if fabs(run.real) > 0.3 * fabs(run.imag):
        slope = run.imag / run.real
    cdef bint at_end = nearest in (0, n - 1)
    if at_end:
        first = last = nearest
    cdef double complex middle = 0
    for i in range(first, last + 1):
        middle += (_point(edge, i) - origin) * normal.conjugate() * (1.0 / (last - first + 1))
    cdef double aside = middle.imag - slope * max(min(middle.real, 10), -10)
    return origin + 1j * aside * normal, slope, fabs(middle.real) if at_end else 0.0


cdef _check(const double[:, ::1] edge):
    if edge.shape[0] < 2 or edge.shape[1] != 2:
        raise ValueError("an edge needs two or more points of [x, y]")


cdef inline double complex _point(const double[:, ::1] edge, Py_ssize_t i) noexcept:
    cdef double complex point
    point.real, point.imag = edge[i, 0], edge[i, 1]
    return point

"""Looking across an outline for a second edge, of a trim or a hard shadow, and for a blurred one.

Compiled because it walks outwards, and stops where the table starts.
"""

import numpy as np

from libc.math cimport hypot, sqrtf

include "sampling.pxi"
include "squares.pxi"
include "vectors.pxi"

cdef enum:
    EDGE = 12  # the sample that lies on the outline
    FARTHEST = 3 * LANES
    CLEAR = 64  # samples out, where no trim has tinted the colour of the table

cdef enum:
    BEYOND, WITHIN, BLUR, SHADY

cdef struct Ray:
    float x, y, dx, dy
    float colours[FARTHEST][3]
    const float* table
    float faintest  # difference from the table that is not its grain

cdef float FAINTEST = 10  # grey levels
cdef float CRISP = 0.3  # the share of a change in colour that must come at once


def probe_rim(
    const uint8_t[:, :, :] array, const float[:, :, ::1] ground, int step,
    const double[:, ::1] outline, Py_ssize_t every, float grain,
):
    """Look across one in `every` points of a clockwise outline. Return None if all is plain.

    Otherwise return each one's outward normal, and a row of: the pixels to a crisp edge beyond it;
    to one within it, across what may be shadow; the width of its blur; and 1 if what lies beyond
    it may be shadow. Each is 0 if there is none, or if no neighbour agrees. `ground` is the table's
    colour in squares of a thumbnail, whose pixels are `step` of the frame's. The table itself
    strays from that by `grain`.
    """
    cdef Frame frame = as_frame(array)
    cdef Py_ssize_t n = outline.shape[0], count, i, at, before, after, row, column
    if not (ground.shape[0] * ground.shape[1] and ground.shape[2] >= 3 and outline.shape[1] == 2):
        raise ValueError("the search needs the table's colours, and an outline of [x, y]")
    if min(step, every) < 1 or n // every < 3:
        raise ValueError("the search needs steps of 1 or more, and three points")
    count = n // every
    results = np.empty((count, 2)), np.zeros((count, 4))
    cdef double[:, ::1] normals = results[0], found = results[1]
    cdef double stride = max(step / 4.0, 1), dx, dy, length, x, y
    cdef Ray ray
    ray.faintest = max(FAINTEST, grain)
    cdef bint agreed
    with nogil:
        for i in range(count):
            at = i * every
            before, after = (at + n - 2) % n, (at + 2) % n
            dx, dy = outline[after, 1] - outline[before, 1], outline[before, 0] - outline[after, 0]
            length = hypot(dx, dy) + 1e-9
            normals[i, 0], normals[i, 1] = dx / length, dy / length
            ray.x, ray.y = outline[at, 0], outline[at, 1]
            ray.dx, ray.dy = stride * normals[i, 0], stride * normals[i, 1]
            x, y = (ray.x + CLEAR * ray.dx) / step, (ray.y + CLEAR * ray.dy) / step
            column = <Py_ssize_t>min(x / SQUARE, ground.shape[1] - 1) if x > 0 else 0
            row = <Py_ssize_t>min(y / SQUARE, ground.shape[0] - 1) if y > 0 else 0
            ray.table = &ground[row, column, 0]
            _probe(frame, &ray, stride, &found[i, 0])
        agreed = _keep_agreed(found, (1 + 0.3 * every) * stride)
    return results if agreed else None


cdef void _probe(Frame frame, Ray* ray, double stride, double* found) noexcept nogil:
    cdef int k
    _read(frame, ray, 0)
    if _change(ray, EDGE, 4) > max(_change(ray, EDGE, 1) / 0.4, 0.65 * FAINTEST):
        found[BLUR] = 2 * stride * _change(ray, EDGE, 11) / (_change(ray, EDGE, 1) + 1)
    if _apart(ray.colours[EDGE - 2], ray.colours[1]) > FAINTEST and _is_shady(ray, EDGE - 2):
        # Any nearer, it is more likely the light on a rolled edge.
        for k in range(EDGE - 8, EDGE - 3):
            if _is_edge(ray, k, -1) and _is_flat_band(ray, k):
                found[WITHIN] = stride * (EDGE - k)
    k = _last_edge(frame, ray)
    if k:
        found[BEYOND] = stride * (k - EDGE + _peak(ray, k))
        found[SHADY] = _is_shady(ray, _before(k))


cdef int _last_edge(Frame frame, Ray* ray) noexcept nogil:
    """The last crisp edge between the outline and the table, or 0."""
    cdef int k, last = 0
    cdef float odd
    for k in range(EDGE + 2, FARTHEST - 4):
        if (k + 4) % LANES == 0:
            _read(frame, ray, k + 4)
        odd = _apart(ray.colours[_before(k)], ray.table)
        if odd < ray.faintest and k > EDGE + 4:
            return last
        # A camera's sharpening leaves a narrow halo.
        if odd > ray.faintest + (0 if k > EDGE + 4 else 0.2 * _change(ray, EDGE, 2)):
            last = k if _is_edge(ray, k, 1) else last
    return 0


cdef inline int _before(int k) noexcept nogil:
    return max(k - 3, (EDGE + k + 1) // 2)


cdef inline bint _is_edge(const Ray* ray, int k, int away) noexcept nogil:
    """Whether the colour changes at once. Towards the outline, its own edge may follow closely."""
    cdef float change = _change(ray, k, 1), beside
    if change < FAINTEST / 3 or change < max(_change(ray, k - 1, 1), _change(ray, k + 1, 1)):
        return False
    beside = min(_change(ray, k - away, 1), _change(ray, k - 2 * away, 1))
    beside = max(min(beside, _change(ray, k - 3 * away, 1)), _change(ray, k + 3 * away, 1))
    return change - beside > CRISP * max(
        _apart(ray.colours[k - away], ray.colours[k + 3 * away]), 1.3 * FAINTEST
    )


cdef inline bint _is_flat_band(const Ray* ray, int k) noexcept nogil:
    """Whether one colour lies between a sample and the outline, and another inside it."""
    cdef float step = _apart(ray.colours[k - 3], ray.colours[k + 2])
    cdef float slope = _apart(ray.colours[k + 2], ray.colours[EDGE - 2])
    return step > max(1.2 * FAINTEST, 3 * slope, 3 * _apart(ray.colours[k - 4], ray.colours[k - 2]))


cdef inline double _peak(const Ray* ray, int k) noexcept nogil:
    cdef float before = _change(ray, k - 1, 1), after = _change(ray, k + 1, 1)
    return (after - before) / (2 * (2 * _change(ray, k, 1) - before - after) + 1e-3)


cdef inline bint _is_shady(const Ray* ray, int k) noexcept nogil:
    """Whether a sample is the table's colour under less light."""
    cdef float along = 0, level = 1, light
    cdef float shaded[3]
    cdef int channel
    for channel in range(3):
        along += ray.colours[k][channel] * ray.table[channel]
        level += ray.table[channel] * ray.table[channel]
    light = along / level
    for channel in range(3):
        shaded[channel] = light * ray.table[channel]
    return 0.25 < light < 1 and _apart(ray.colours[k], shaded) < 6 + 15 * (1 - light)


cdef bint _keep_agreed(double[:, ::1] found, double within) noexcept nogil:
    """Clear what no neighbour agrees with, and tell whether three in a row agree."""
    cdef Py_ssize_t count = found.shape[0], i
    cdef double own
    cdef bint before, after, any_long = False
    cdef int kind
    for kind in range(SHADY):
        for i in range(count):
            own = found[i, kind]
            if own:
                before = _agree(own, found[(i or count) - 1, kind], within, kind)
                after = _agree(own, found[i + 1 if i + 1 < count else 0, kind], within, kind)
                found[i, kind] = own * (before or after)
                any_long |= before and after
    return any_long


cdef inline bint _agree(double one, double other, double within, int kind) noexcept nogil:
    return other > 0 and (kind == BLUR or -within < one - other < within)


cdef wide_void _read(Frame frame, Ray* ray, int first) noexcept nogil:
    cdef Samples line
    cdef int k, channel
    for k in range(LANES):
        line.x[k] = ray.x + (first + k - EDGE) * ray.dx
        line.y[k] = ray.y + (first + k - EDGE) * ray.dy
    read_samples(frame, &line)
    for k in range(LANES):
        for channel in range(3):
            ray.colours[first + k][channel] = line.colours[channel][k]


cdef inline float _change(const Ray* ray, int k, int reach) noexcept nogil:
    return _apart(ray.colours[k - reach], ray.colours[k + reach])


cdef inline float _apart(const float* one, const float* other) noexcept nogil:
    cdef float blue = one[0] - other[0], green = one[1] - other[1], red = one[2] - other[2]
    return sqrtf((blue * blue + green * green + red * red) / 3)

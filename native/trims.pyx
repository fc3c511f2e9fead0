"""Looking beyond an outline for a cuff or a band that was taken for its shadow.

Both lie between the garment and the table, but only cloth ends as crisply as the garment does.
Compiled because it walks outwards, and stops where the table starts.
"""

import numpy as np

from libc.math cimport hypot, sqrtf

include "sampling.pxi"

cdef enum:
    INSIDE = 4  # samples before the outline
    NARROWEST = INSIDE + 6
    FARTHEST = 3 * LANES
    SQUARE = 8  # pixels of a thumbnail that share the table's colour

cdef struct Ray:
    float x, y, dx, dy
    float colours[FARTHEST][3]

cdef float FAINTEST = 13  # grey levels
cdef float CRISP = 0.6  # as a share of how crisp the outline's own edge is


def find_trims(
    const uint8_t[:, :, :] array, const float[:, :, ::1] ground, int step,
    const double[:, ::1] outline, Py_ssize_t every,
):
    """Return, for one in `every` points of a clockwise outline, the step to a crisp edge beyond it.

    That is [0, 0] where the table starts at once or by degrees. `ground` is the table's colour in
    squares of a thumbnail, whose pixels are `step` of the frame's.
    """
    cdef Frame frame = as_frame(array)
    cdef Py_ssize_t n = outline.shape[0], i, at, before, after
    cdef Py_ssize_t rows = ground.shape[0], columns = ground.shape[1], row, column
    if not (rows * columns and ground.shape[2] >= 3 and outline.shape[1] == 2 and n > 2):
        raise ValueError("the search needs the table's colours, and an outline of [x, y]")
    if min(step, every) < 1:
        raise ValueError("the steps must be 1 or more")
    result = np.zeros((n // every, 2))
    cdef double[:, ::1] beyond = result
    cdef Ray ray
    cdef double stride = max(step / 4.0, 1), dx, dy, length, x, y
    cdef int width
    with nogil:
        for i in range(n // every):
            at = i * every
            before, after = (at + n - 2) % n, (at + 2) % n
            dx, dy = outline[after, 1] - outline[before, 1], outline[before, 0] - outline[after, 0]
            length = (hypot(dx, dy) + 1e-9) / stride
            ray.x, ray.y, ray.dx, ray.dy = outline[at, 0], outline[at, 1], dx / length, dy / length
            x, y = (ray.x + LANES * ray.dx) / step / SQUARE, (ray.y + LANES * ray.dy) / step / SQUARE
            column = <Py_ssize_t>min(x, columns - 1) if x > 0 else 0
            row = <Py_ssize_t>min(y, rows - 1) if y > 0 else 0
            width = _width(frame, &ray, &ground[row, column, 0])
            beyond[i, 0], beyond[i, 1] = width * ray.dx, width * ray.dy
    return result


cdef int _width(Frame frame, Ray* ray, const float* table) noexcept nogil:
    """How many samples lie between the outline and the last crisp edge before the table."""
    cdef int k, last = 0
    cdef float crisp, sharp
    _read(frame, ray, 0)
    if _apart(ray.colours[NARROWEST - 3], table) < FAINTEST:
        return 0
    crisp = CRISP * _sharpness(ray, INSIDE) / (_change(ray, INSIDE, 4) + 1)
    for k in range(NARROWEST, FARTHEST - 4):
        if (k + 4) % LANES == 0:
            _read(frame, ray, k + 4)
        if _apart(ray.colours[k - 3], table) < FAINTEST:
            return max(last - INSIDE, 0)
        sharp = _sharpness(ray, k)
        if (
            sharp > max(crisp, <float>0.25) * max(_change(ray, k, 4), FAINTEST)
            and _change(ray, k, 1) >= max(_change(ray, k - 1, 1), _change(ray, k + 1, 1))
        ):
            last = k
    return 0


cdef inline void _read(Frame frame, Ray* ray, int first) noexcept nogil:
    cdef Samples line
    cdef int k, channel
    for k in range(LANES):
        line.x[k] = ray.x + (first + k - INSIDE) * ray.dx
        line.y[k] = ray.y + (first + k - INSIDE) * ray.dy
    read_samples(frame, &line)
    for k in range(LANES):
        for channel in range(3):
            ray.colours[first + k][channel] = line.colours[channel][k]


cdef inline float _sharpness(const Ray* ray, int k) noexcept nogil:
    """The change in colour at a sample, less any that goes on to either side of it."""
    return _change(ray, k, 1) - max(_change(ray, k - 3, 1), _change(ray, k + 3, 1))


cdef inline float _change(const Ray* ray, int k, int reach) noexcept nogil:
    return _apart(ray.colours[k - reach], ray.colours[k + reach])


cdef inline float _apart(const float* one, const float* other) noexcept nogil:
    cdef float blue = one[0] - other[0], green = one[1] - other[1], red = one[2] - other[2]
    return sqrtf((blue * blue + green * green + red * red) / 3)

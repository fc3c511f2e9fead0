"""A picture's linear light, blurred and resampled in one pass, with nothing the picture's size."""

import numpy as np

from libc.math cimport floor

include "vectors.pxi"

cdef enum:
    TILE = 64  # pixels whose sums stay in vector registers


def light_on_grid(
    const unsigned char[:, :, :] picture, const float[::1] light_of_level, const float[::1] taps,
    float[:, ::1] grid,
):
    """Fill `grid` with the light of each pixel's brightest channel, blurred each way by `taps`.

    The blur mirrors the border and the resampling is linear, as OpenCV's are by default.
    """
    cdef Py_ssize_t height = picture.shape[0], width = picture.shape[1], count = taps.shape[0]
    if not (height and width and picture.shape[2] in (1, 3) and grid.shape[0] and grid.shape[1]):
        raise ValueError("the picture must be grey or BGR, and it and the grid must not be empty")
    if not np.asarray(picture[0]).flags.c_contiguous:
        raise ValueError("the picture's rows must each be contiguous")
    if light_of_level.shape[0] != 256 or count % 2 == 0:
        raise ValueError("there must be a light for each of 256 levels, and an odd count of taps")
    cdef Py_ssize_t radius = count // 2, x, y, k, top, ready = -radius
    # A ring of the rows that one row of the grid draws on, then their sum, and then its blur.
    cdef float[:, ::1] rows = np.zeros((count + 3, (width + count) // TILE * TILE + 2 * TILE), "f4")
    cdef float[::1] weights = np.empty(count + 1, np.float32)
    cdef float[::1] shares = np.empty(grid.shape[1], np.float32)
    cdef Py_ssize_t[::1] lefts = np.empty(grid.shape[1], np.intp)
    cdef unsigned char[::1] levels = np.empty(width, np.uint8)
    cdef float* blurred
    cdef float share
    with nogil:
        for x in range(grid.shape[1]):
            lefts[x] = _source(x, grid.shape[1], width, &shares[x])
        for y in range(grid.shape[0]):
            top = _source(y, grid.shape[0], height, &share)
            for k in range(max(ready, top - radius), top + radius + 2):
                _light_row(
                    picture, _mirrored(k, height), &light_of_level[0], &levels[0],
                    &rows[(k + radius) % (count + 1), 0],
                )
            ready = top + radius + 2
            for k in range(count + 1):
                weights[(top + k) % (count + 1)] = (
                    (taps[k] if k < count else 0) * (1 - share) + (taps[k - 1] if k else 0) * share
                )
            blurred = _blurred_row(rows, weights, taps, width)
            for x in range(grid.shape[1]):
                grid[y, x] = blurred[lefts[x]] * (1 - shares[x]) + blurred[lefts[x] + 1] * shares[x]


cdef float* _blurred_row(
    float[:, ::1] rows, const float[::1] weights, const float[::1] taps, Py_ssize_t width
) noexcept nogil:
    """Add up the ring's rows by their `weights`, and blur that sum along its length."""
    cdef Py_ssize_t k, count = weights.shape[0], radius = taps.shape[0] // 2
    cdef Py_ssize_t tiles = width // TILE + 1
    cdef float* summed = &rows[count, radius]
    _weigh(tiles, count, &weights[0], &rows[0, 0], rows.shape[1], summed)
    for k in range(1, radius + 1):
        summed[-k] = summed[_mirrored(-k, width)]
        summed[width - 1 + k] = summed[_mirrored(width - 1 + k, width)]
    _weigh(tiles, taps.shape[0], &taps[0], summed - radius, 1, &rows[count + 1, 0])
    return &rows[count + 1, 0]


cdef inline Py_ssize_t _source(
    Py_ssize_t cell, Py_ssize_t cells, Py_ssize_t pixels, float* share
) noexcept nogil:
    """The pixel before a cell's centre, and the next pixel's share in the cell."""
    cdef double place = min(max((cell + 0.5) * pixels / cells - 0.5, 0), pixels - 1)
    share[0] = <float>(place - floor(place))
    return <Py_ssize_t>place


cdef inline Py_ssize_t _mirrored(Py_ssize_t index, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t period = max(2 * size - 2, 1)
    index = index if index > 0 else -index
    index = index if index < period else index % period
    return min(index, period - index)


cdef void _light_row(
    const unsigned char[:, :, :] picture, Py_ssize_t y, const float* light_of_level,
    unsigned char* room, float* light,
) noexcept nogil:
    cdef Py_ssize_t x
    cdef const unsigned char* levels = &picture[y, 0, 0]
    if picture.shape[2] == 3:
        _brightest(picture.shape[1], levels, room)
        levels = room
    for x in range(picture.shape[1]):
        light[x] = light_of_level[levels[x]]


cdef wide_void _brightest(
    Py_ssize_t width, const unsigned char* bgr, unsigned char* levels
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(width):
        levels[x] = max(bgr[3 * x], bgr[3 * x + 1], bgr[3 * x + 2])


cdef tiled_void _weigh(
    Py_ssize_t tiles, Py_ssize_t count, const float* weights, const float* first,
    Py_ssize_t stride, float* out,
) noexcept nogil:
    """The weighted sum of `count` runs of pixels that start `stride` apart."""
    cdef Py_ssize_t tile, k, lane
    cdef float[TILE] sums
    for tile in range(tiles):
        for lane in range(TILE):
            sums[lane] = 0
        for k in range(count):
            for lane in range(TILE):
                sums[lane] += weights[k] * first[k * stride + tile * TILE + lane]
        for lane in range(TILE):
            out[tile * TILE + lane] = sums[lane]

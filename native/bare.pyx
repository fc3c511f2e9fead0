"""Which cells of a picture are bare table, and the table's colour under the rest.

Compiled for the flood, which goes cell by cell. Cells are (rows, columns, 4), as thumbnails are.
"""

import numpy as np

from libc.math cimport sqrtf
from libc.stdint cimport uint8_t, uint32_t

include "vectors.pxi"

cdef enum:
    BORDER = 3  # cells
    BARE = 1
    OPEN = 2
    NEAR = 1  # squares of four cells
    MIDDLE = 7

cdef float BLACK = 14  # added before any ratio, so that noise in the dark is not multiplied


def find_bare(const uint8_t[:, :, ::1] cells):
    """Return the mat's colour, and the cells that gentle changes of light join to the border.

    The mat is the border's median colour.
    """
    cdef Py_ssize_t rows = cells.shape[0], columns = cells.shape[1], count = rows * columns
    if min(rows, columns) < 2 or cells.shape[2] != 4:
        raise ValueError("the cells need two rows, two columns and four channels")
    mat_array, result = np.empty(3, np.float32), np.empty((rows, columns), np.uint8)
    cdef float[::1] mat = mat_array
    cdef uint8_t[:, ::1] states = result, looks = np.empty((4, count), np.uint8)
    cdef Py_ssize_t[::1] front = np.empty(count, np.intp)
    cdef uint8_t* state = &states[0, 0]
    cdef uint8_t* tint = &looks[0, 0]
    cdef uint8_t* light = &looks[1, 0]
    cdef uint8_t* slope = &looks[2, 0]
    cdef Py_ssize_t i, at, rim, seeds = 0
    cdef int most_tint
    with nogil:
        rim = _list_border(rows, columns, &front[0])
        for i in range(3):
            mat[i] = _median(&cells[0, 0, i], 4, &front[0], rim)
        _compare(<const uint32_t*>&cells[0, 0, 0], count, &mat[0], tint, light, &looks[3, 0])
        _slopes(&looks[3, 0], rows, columns, slope)
        most_tint = max(14, 3 * _median(tint, 1, &front[0], rim))
        _open(
            count, tint, light, slope, most_tint,
            <int>min(max(2.2 * _median(slope, 1, &front[0], rim), 7), 16), state,
        )
        for i in range(rim):
            at = front[i]
            if tint[at] < most_tint and 65 <= light[at] < 135 and state[at] != BARE:
                front[seeds] = at
                seeds += state[at] == OPEN
                state[at] = BARE
        _flood(state, rows, columns, &front[0], seeds)
    return mat_array, result


cdef Py_ssize_t _list_border(Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t* out) noexcept nogil:
    cdef Py_ssize_t y, x, count = 0
    for y in range(rows):
        x = 0
        while x < columns:
            out[count] = y * columns + x
            count, x = count + 1, x + 1
            if x == BORDER and BORDER <= y < rows - BORDER:
                x = max(x, columns - BORDER)
    return count


cdef wide_void _compare(
    const uint32_t* cells, Py_ssize_t count, const float* mat, uint8_t* tints, uint8_t* lights,
    uint8_t* greys,
) noexcept nogil:
    """Each cell's distance from the mat under any light, that light in percent, and its grey."""
    cdef float b = mat[0] + 1, g = mat[1] + 1, r = mat[2] + 1, level = sqrtf(b * b + g * g + r * r)
    cdef float along, tint, zero = 0, half = 0.5, most = 255, percent = 100 / (level + BLACK)
    cdef int blue, green, red
    cdef Py_ssize_t i
    b, g, r = b / level, g / level, r / level
    for i in range(count):
        blue, green, red = cells[i] & 255, cells[i] >> 8 & 255, cells[i] >> 16 & 255
        along = blue * b + green * g + red * r
        tint = sqrtf(max(blue * blue + green * green + red * red - along * along, zero))
        tints[i] = <int>min(tint + half, most)
        lights[i] = <int>min((along + BLACK) * percent, most)
        greys[i] = (29 * blue + 150 * green + 77 * red + 128) >> 8


cdef wide_void _slopes(
    const uint8_t* greys, Py_ssize_t rows, Py_ssize_t columns, uint8_t* slopes
) noexcept nogil:
    """The range of grey among each cell and its four neighbours."""
    cdef Py_ssize_t y, x
    cdef const uint8_t* row
    cdef const uint8_t* above
    cdef const uint8_t* below
    cdef uint8_t* out
    for y in range(rows):
        row, out = greys + y * columns, slopes + y * columns
        above, below = row - columns * (y > 0), row + columns * (y + 1 < rows)
        for x in range(1, columns - 1):
            out[x] = _range(row[x - 1], row[x], row[x + 1], above[x], below[x])
        out[0] = _range(row[0], row[0], row[1], above[0], below[0])
        x = columns - 1
        out[x] = _range(row[x - 1], row[x], row[x], above[x], below[x])


cdef inline uint8_t _range(uint8_t a, uint8_t b, uint8_t c, uint8_t d, uint8_t e) noexcept nogil:
    return max(a, b, c, d, e) - min(a, b, c, d, e)


cdef wide_void _open(
    Py_ssize_t count, const uint8_t* tints, const uint8_t* lights, const uint8_t* slopes,
    int most_tint, int most_slope, uint8_t* states,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        states[i] = OPEN * (
            (tints[i] < most_tint) & (lights[i] >= 45) & (lights[i] < 179)
            & (slopes[i] <= most_slope)
        )


cdef void _flood(
    uint8_t* states, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t* front, Py_ssize_t seeds
) noexcept nogil:
    """Spread from the seeds over open cells, a run of a row at a time, and close the rest."""
    cdef Py_ssize_t count = rows * columns, first, last, start, at, side, shift
    cdef bint in_run
    while seeds:
        seeds -= 1
        first = last = front[seeds]
        start = first - first % columns
        while first > start and states[first - 1] == OPEN:
            first -= 1
            states[first] = BARE
        while last + 1 < start + columns and states[last + 1] == OPEN:
            last += 1
            states[last] = BARE
        for side in range(start == 0, 1 + (start + columns < count)):
            shift, in_run = columns if side else -columns, False
            for at in range(first + shift, last + shift + 1):
                if states[at] != OPEN:
                    in_run = False
                elif not in_run:
                    states[at], front[seeds], in_run = BARE, at, True
                    seeds += 1
    for at in range(count):
        states[at] &= BARE


cdef int _median(
    const uint8_t* values, Py_ssize_t stride, const Py_ssize_t* chosen, Py_ssize_t count
) noexcept nogil:
    cdef int histogram[256]
    cdef Py_ssize_t i, below = 0
    for i in range(256):
        histogram[i] = 0
    for i in range(count):
        histogram[values[stride * chosen[i]]] += 1
    for i in range(256):
        below += histogram[i]
        if 2 * below > count:
            break
    return i


def table_colours(const uint8_t[:, :, ::1] cells, const uint8_t[:, ::1] bare):
    """Return the table's colour in each square of four cells, carried in under the garment."""
    cdef Py_ssize_t rows = cells.shape[0] // 2, columns = cells.shape[1] // 2
    if (bare.shape[0], bare.shape[1], cells.shape[2]) != (2 * rows, 2 * columns, 4) or not (
        0 < rows * columns < 1 << 20
    ):
        raise ValueError("the cells need four channels and a flag each, and must pair up")
    result = np.empty((rows, columns, 4), np.float32)
    cdef float[:, :, ::1] colours = result
    # Sums of the bare cells above and to the left, with a margin in which they grow no more.
    cdef int[:, :, ::1] sums = np.zeros((rows + 1, columns + 1 + 2 * MIDDLE, 4), np.intc)
    with nogil:
        _carry_in(&cells[0, 0, 0], &bare[0, 0], rows, columns, &sums[0, 0, 0], &colours[0, 0, 0])
    return result


cdef wide_void _carry_in(
    const uint8_t* cells, const uint8_t* bare, Py_ssize_t rows, Py_ssize_t columns, int* sums,
    float* colours,
) noexcept nogil:
    cdef Py_ssize_t y, x, at, corner, channel, pitch = 4 * (columns + 1 + 2 * MIDDLE)
    cdef int running[4]
    cdef uint32_t outer, inner, cell
    cdef int* below
    cdef float* out
    cdef float far[4]
    cdef float weight
    for y in range(rows):
        running[0] = running[1] = running[2] = running[3] = 0
        below = sums + (y + 1) * pitch + 4 * (1 + MIDDLE)
        for x in range(columns + MIDDLE):
            outer = inner = 0
            for corner in range(4 if x < columns else 0):
                at = (2 * y + corner // 2) * 2 * columns + 2 * x + corner % 2
                cell = ((<const uint32_t*>cells)[at] & 0xFFFFFF | 1 << 24) * (bare[at] != 0)
                outer, inner = outer + (cell & 0xFF00FF), inner + (cell >> 8 & 0xFF00FF)
            running[0], running[2] = running[0] + (outer & 0xFFFF), running[2] + (outer >> 16)
            running[1], running[3] = running[1] + (inner & 0xFFFF), running[3] + (inner >> 16)
            for channel in range(4):
                below[4 * x + channel] = below[4 * x + channel - pitch] + running[channel]
    for channel in range(4):
        far[channel] = 1e-4 * sums[(rows + 1) * pitch - 4 + channel] / (rows * columns) + 1e-20
    for y in range(rows):
        out = colours + 4 * y * columns
        for x in range(columns):
            for channel in range(4):
                out[4 * x + channel] = far[channel]
        _add_box(sums + 4 * MIDDLE, pitch, rows, columns, y, NEAR, 1, out)
        _add_box(sums + 4 * MIDDLE, pitch, rows, columns, y, MIDDLE, 0.02, out)
        for x in range(columns):
            weight = 1 / out[4 * x + 3]
            for channel in range(4):
                out[4 * x + channel] *= weight


cdef inline void _add_box(
    const int* sums, Py_ssize_t pitch, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t y,
    Py_ssize_t reach, float weight, float* out,
) noexcept nogil:
    cdef const int* top = sums + max(y - reach, 0) * pitch - 4 * reach
    cdef const int* bottom = sums + min(y + reach + 1, rows) * pitch - 4 * reach
    cdef Py_ssize_t i, across = 4 * (2 * reach + 1)
    weight /= (2 * reach + 1) * (2 * reach + 1)
    for i in range(4 * columns):
        out[i] += weight * (bottom[i + across] - bottom[i] - top[i + across] + top[i])

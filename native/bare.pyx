"""Which cells of a picture are bare table. Compiled for the flood, which goes cell by cell."""

import numpy as np

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport uint8_t

cdef enum:
    BORDER = 3  # cells
    BARE = 1
    OPEN = 2

cdef float BLACK = 14  # added before any ratio, so that noise in the dark is not multiplied


def find_bare(const uint8_t[:, :, ::1] cells, const uint8_t[:, ::1] slopes):
    """Return the mat's colour, and the cells that gentle changes of light join to the border.

    The mat is the border's median colour. `slopes` is how fast the grey changes at each cell.
    """
    cdef Py_ssize_t rows = cells.shape[0], columns = cells.shape[1], count = rows * columns
    if not count or cells.shape[2] != 3 or (slopes.shape[0], slopes.shape[1]) != (rows, columns):
        raise ValueError("the cells need three channels, and a slope each")
    mat_array, result = np.empty(3, np.float32), np.empty((rows, columns), np.uint8)
    cdef float[::1] mat = mat_array, brightness = np.empty(count, np.float32)
    cdef uint8_t[::1] tints = np.empty(count, np.uint8)
    cdef uint8_t[:, ::1] states = result
    cdef Py_ssize_t[::1] front = np.empty(count, np.intp)
    cdef uint8_t* state = &states[0, 0]
    cdef const uint8_t* slope = &slopes[0, 0]
    cdef Py_ssize_t i, at, step, beside, rim = 0, seeds = 0
    cdef float most_tint, most_slope
    with nogil:
        for i in range(rows):
            for at in range(columns):
                if min(i, at, rows - 1 - i, columns - 1 - at) < BORDER:
                    front[rim] = i * columns + at
                    rim += 1
        for i in range(3):
            mat[i] = _median(&cells[0, 0, i], 3, &front[0], rim)
        _compare(&cells[0, 0, 0], count, &mat[0], &brightness[0], &tints[0])
        most_tint = max(14, 3 * _median(&tints[0], 1, &front[0], rim))
        most_slope = min(max(2.2 * _median(slope, 1, &front[0], rim), 7), 16)
        for i in range(count):
            state[i] = OPEN * (
                (tints[i] < most_tint) & (fabsf(brightness[i] - 1.12) < 0.67)
                & (slope[i] <= most_slope)
            )
        for i in range(rim):
            at = front[i]
            if tints[at] < most_tint and fabsf(brightness[at] - 1) < 0.35:
                front[seeds] = at
                seeds += state[at] == OPEN
                state[at] = BARE
        while seeds:
            seeds -= 1
            at = front[seeds]
            for step in range(4):
                beside = at + (1 if step & 1 else columns) * (1 if step & 2 else -1)
                if 0 <= beside < count and state[beside] == OPEN:
                    if not step & 1 or beside // columns == at // columns:
                        state[beside], front[seeds] = BARE, beside
                        seeds += 1
        for i in range(count):
            state[i] &= BARE
    return mat_array, result


cdef void _compare(
    const uint8_t* cells, Py_ssize_t count, const float* mat, float* brightness, uint8_t* tints
) noexcept nogil:
    cdef float b = mat[0] + 1, g = mat[1] + 1, r = mat[2] + 1, level = sqrtf(b * b + g * g + r * r)
    cdef float blue, green, red, along, tint, zero = 0, half = 0.5, most = 255
    cdef Py_ssize_t i
    b, g, r = b / level, g / level, r / level
    for i in range(count):
        blue, green, red = cells[3 * i], cells[3 * i + 1], cells[3 * i + 2]
        along = blue * b + green * g + red * r
        tint = sqrtf(max(blue * blue + green * green + red * red - along * along, zero))
        brightness[i], tints[i] = (along + BLACK) / (level + BLACK), <int>min(tint + half, most)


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

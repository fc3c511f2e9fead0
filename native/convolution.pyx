"""Dilated convolution round a loop.

Compiled because the matrices are too small for BLAS, whose threads cost more than they save.
"""

import numpy as np

cdef extern from "vectors.h":
    ctypedef void tiled_void

cdef enum:
    ROWS = 8  # a tile of sums that stays in vector registers
    COLUMNS = 32


def convolve(
    const float[:, :, ::1] loops, const float[:, :, ::1] weights, const float[::1] bias,
    Py_ssize_t dilation,
):
    """Convolve (loops, points, inputs) with (taps, inputs, outputs), wrapping round each loop.

    The points must be a multiple of 8, and the outputs of 32.
    """
    cdef Py_ssize_t n = loops.shape[1], inputs = loops.shape[2], loop
    cdef Py_ssize_t taps = weights.shape[0], outputs = weights.shape[2]
    if n % ROWS or outputs % COLUMNS or weights.shape[1] != inputs or bias.shape[0] != outputs:
        raise ValueError("the loops, weights and bias do not fit together")
    result = np.empty((loops.shape[0], n, outputs), np.float32)
    cdef float[:, :, ::1] out = result
    with nogil:
        for loop in range(loops.shape[0]):
            _convolve(
                &loops[loop, 0, 0], &weights[0, 0, 0], &bias[0], &out[loop, 0, 0],
                n, inputs, outputs, taps, dilation,
            )
    return result


cdef tiled_void _convolve(
    const float* points, const float* weights, const float* bias, float* out,
    Py_ssize_t n, Py_ssize_t inputs, Py_ssize_t outputs, Py_ssize_t taps, Py_ssize_t dilation,
) noexcept nogil:
    cdef float sums[ROWS][COLUMNS]
    cdef const float* rows[ROWS]
    cdef const float* line
    cdef Py_ssize_t band, tile, tap, row, column, channel, shift
    for band in range(outputs // COLUMNS):
        for tile in range(n // ROWS):
            for row in range(ROWS):
                for column in range(COLUMNS):
                    sums[row][column] = bias[band * COLUMNS + column]
            for tap in range(taps):
                shift = (tap - taps // 2) * dilation % n + n
                for row in range(ROWS):
                    rows[row] = points + (tile * ROWS + row + shift) % n * inputs
                for channel in range(inputs):
                    line = weights + (tap * inputs + channel) * outputs + band * COLUMNS
                    for column in range(COLUMNS):
                        for row in range(ROWS):
                            sums[row][column] += rows[row][channel] * line[column]
            for row in range(ROWS):
                for column in range(COLUMNS):
                    out[(tile * ROWS + row) * outputs + band * COLUMNS + column] = sums[row][column]

"""Dilated convolution round a loop.

Compiled because about six in seven rectified features are zero, and BLAS cannot skip them.
"""

import numpy as np

from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport calloc, free

include "vectors.pxi"

cdef enum:
    COLUMNS = 64  # sums that stay in vector registers
    FEW = 16  # the same, for the columns that are left over
    WORD = 64  # channels whose flags share a word

cdef struct Sizes:
    Py_ssize_t points, inputs, outputs, taps, dilation, words

cdef uint32_t[32] BITS = [1 << bit for bit in range(32)]


def convolve(
    const float[:, :, ::1] loops, const float[:, :, ::1] weights, const float[::1] bias,
    Py_ssize_t dilation, bint rectify=False,
):
    """Convolve (loops, points, inputs) with (taps, inputs, outputs), wrapping round each loop.

    To `rectify` is to take each input that is below zero as zero.
    """
    cdef Sizes sizes = Sizes(
        loops.shape[1], loops.shape[2], weights.shape[2], weights.shape[0], 0,
        (loops.shape[2] + WORD - 1) // WORD,
    )
    if weights.shape[1] != sizes.inputs or bias.shape[0] != sizes.outputs:
        raise ValueError("the loops, weights and bias do not fit together")
    if not (sizes.points and sizes.inputs and sizes.outputs and sizes.taps):
        raise ValueError("the loops and the weights must not be empty")
    sizes.dilation = dilation % sizes.points
    result = np.empty((loops.shape[0], sizes.points, sizes.outputs), np.float32)
    cdef float[:, :, ::1] out = result
    # The flags, and after them a tile of weights. NumPy would take longer to allot than to use it.
    cdef uint64_t* flags = <uint64_t*>calloc(sizes.points * sizes.words + FEW * sizes.inputs, 8)
    if not flags:
        raise MemoryError
    cdef float* scratch = <float*>(flags + sizes.points * sizes.words)
    cdef Py_ssize_t loop
    cdef const float* table = &weights[0, 0, 0]
    with nogil:
        # Rows are read in no order that the processor could guess.
        for loop in range(sizes.taps * sizes.inputs * sizes.outputs // FEW):
            prefetch(table + FEW * loop)
        for loop in range(loops.shape[0]):
            _flag(&loops[loop, 0, 0], sizes, rectify, flags)
            _convolve(&loops[loop, 0, 0], flags, table, &bias[0], sizes, scratch, &out[loop, 0, 0])
        free(flags)
    return result


cdef wide_void _flag(
    const float* points, Sizes sizes, bint rectify, uint64_t* flags
) noexcept nogil:
    """Set a bit for each input that counts."""
    cdef Py_ssize_t point, word, rest
    cdef const float* values
    cdef uint64_t bits
    for point in range(sizes.points):
        for word in range(sizes.words):
            values, rest = points + point * sizes.inputs + WORD * word, sizes.inputs - WORD * word
            if rectify and rest >= WORD:  # the usual case, with constants for the compiler
                bits = _bits(values, 32, True) | _bits(values + 32, 32, True) << 32
            else:
                bits = _bits(values, min(rest, 32), rectify)
                bits |= _bits(values + 32, min(rest - 32, 32), rectify) << 32
            flags[point * sizes.words + word] = bits


cdef inline uint64_t _bits(const float* values, Py_ssize_t count, bint rectify) noexcept nogil:
    cdef uint32_t bits = 0
    cdef Py_ssize_t bit
    for bit in range(count):
        bits |= BITS[bit] & -<uint32_t>(not values[bit] <= 0 if rectify else values[bit] != 0)
    return bits


cdef tiled_void _convolve(
    const float* points, const uint64_t* flags, const float* weights, const float* bias,
    Sizes sizes, float* scratch, float* out,
) noexcept nogil:
    cdef Py_ssize_t n = sizes.points, outputs = sizes.outputs, point, tap, first, shift, column
    cdef Py_ssize_t source, channel, width
    cdef const float* table
    cdef float sums[FEW]
    for point in range(n):
        for column in range(outputs):
            out[point * outputs + column] = bias[column]
    for tap in range(sizes.taps):
        shift, first = ((tap - sizes.taps // 2) * sizes.dilation % n + n) % n, 0
        table = weights + tap * sizes.inputs * outputs
        while first + COLUMNS <= outputs:
            for point in range(n):
                source = point + shift if point + shift < n else point + shift - n
                _add(
                    points + source * sizes.inputs, flags + source * sizes.words, sizes.words,
                    table + first, outputs, COLUMNS, out + point * outputs + first,
                )
            first += COLUMNS
        while first < outputs:
            width = min(outputs - first, FEW)
            for channel in range(sizes.inputs):
                for column in range(width):
                    scratch[channel * FEW + column] = table[channel * outputs + first + column]
            for point in range(n):
                source = point + shift if point + shift < n else point + shift - n
                for column in range(FEW):
                    sums[column] = 0
                _add(
                    points + source * sizes.inputs, flags + source * sizes.words, sizes.words,
                    scratch, FEW, FEW, sums,
                )
                for column in range(width):
                    out[point * outputs + first + column] += sums[column]
            first += FEW


cdef inline void _add(
    const float* values, const uint64_t* flags, Py_ssize_t words, const float* table,
    Py_ssize_t pitch, int width, float* out,
) noexcept nogil:
    """Add each flagged value times its row of a table. `width` must be a constant."""
    cdef float sums[COLUMNS]
    cdef Py_ssize_t word, channel
    cdef int column
    cdef uint64_t bits
    cdef float value
    cdef const float* row
    for column in range(width):
        sums[column] = out[column]
    for word in range(words):
        bits = flags[word]
        while bits:
            channel = WORD * word + lowest_bit(bits)
            bits &= bits - 1
            value, row = values[channel], table + channel * pitch
            for column in range(width):
                sums[column] += value * row[column]
    for column in range(width):
        out[column] = sums[column]

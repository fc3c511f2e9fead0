"""Colour tables: which colours are cloth and which are mat. Compiled for the per-pixel loops.

A colour's code is its place in a 32 x 32 x 32 table. The outermost cells stay empty, so that
smoothing the table as one flat array never carries white over into black.
"""

import numpy as np

from libc.math cimport sqrtf
from libc.stdint cimport uint8_t, uint16_t

cdef extern from "vectors.h":
    ctypedef void wide_void

cdef enum:
    CODES = 32768
    LEVELS = 30

cdef float BLACK = 8  # added before any gain, so that noise in the dark is not multiplied


def encode(const uint8_t[:, :, ::1] picture, const float[:, :, ::1] ground, const float[::1] mat):
    """Return each pixel's code, as it would be if the ground were `mat` everywhere.

    `ground` is the bare table's colour, at the picture's resolution or a lower one.
    """
    cdef Py_ssize_t height = picture.shape[0], width = picture.shape[1], y, x, channel
    cdef Py_ssize_t rows = ground.shape[0], columns = ground.shape[1], row, last = -1
    if not (picture.shape[2] == ground.shape[2] == mat.shape[0] == 3 and rows and columns):
        raise ValueError("the picture, the ground and the mat need three channels")
    result = np.empty((height, width), np.uint16)
    cdef uint16_t[:, ::1] codes = result
    cdef float[::1] gains = np.empty(3 * width, np.float32), few = np.empty(3 * columns, np.float32)
    cdef uint16_t[::1] levels = np.empty(3 * width, np.uint16)
    cdef Py_ssize_t[::1] cells = np.arange(width) * columns // max(width, 1)
    with nogil:
        for y in range(height):
            row = y * rows // height
            if row != last:
                last = row
                for x in range(columns):
                    for channel in range(3):
                        few[3 * x + channel] = (
                            (mat[channel] + BLACK) / (ground[row, x, channel] + BLACK)
                        )
                for x in range(width):
                    for channel in range(3):
                        gains[3 * x + channel] = few[3 * cells[x] + channel]
            _encode_row(width, &picture[y, 0, 0], &gains[0], &levels[0], &codes[y, 0])
    return result


cdef wide_void _encode_row(
    Py_ssize_t width, const uint8_t* pixels, const float* gains, uint16_t* levels, uint16_t* codes
) noexcept nogil:
    cdef Py_ssize_t i
    cdef float value, scale = LEVELS / 256.0, darkest = 0, brightest = 255
    for i in range(3 * width):
        value = (pixels[i] + BLACK) * gains[i] - BLACK
        value = value if value > darkest else darkest
        levels[i] = 1 + <int>((value if value < brightest else brightest) * scale)
    for i in range(width):
        codes[i] = levels[3 * i] << 10 | levels[3 * i + 1] << 5 | levels[3 * i + 2]


def compare(const float[::1] mat):
    """For every code, return its brightness as a share of the mat's, and its distance in tint."""
    if mat.shape[0] != 3:
        raise ValueError("the mat needs three channels")
    result = np.empty((2, CODES), np.float32)
    cdef float[:, ::1] out = result
    with nogil:
        _compare(mat[0] + BLACK, mat[1] + BLACK, mat[2] + BLACK, &out[0, 0], &out[1, 0])
    return result


cdef wide_void _compare(
    float blue, float green, float red, float* brightness, float* tint
) noexcept nogil:
    cdef int code
    cdef float width = 256.0 / LEVELS, offset = BLACK - 128.0 / LEVELS, b, g, r, share
    cdef float inverse = 1 / (blue * blue + green * green + red * red)
    for code in range(CODES):
        b, g, r = (code >> 10) * width, (code >> 5 & 31) * width, (code & 31) * width
        b, g, r = b + offset, g + offset, r + offset
        share = (b * blue + g * green + r * red) * inverse
        b, g, r = b - share * blue, g - share * green, r - share * red
        brightness[code], tint[code] = share, sqrtf(b * b + g * g + r * r)


def density(const uint16_t[:, :] codes, const uint8_t[:, :] chosen):
    """Return the smoothed share of the chosen pixels that has each code."""
    if codes.shape[0] != chosen.shape[0] or codes.shape[1] != chosen.shape[1]:
        raise ValueError("the codes and the choice differ in shape")
    cdef Py_ssize_t y, x, count = 0, margin = 1024
    result = np.zeros((2, CODES + 2 * margin), np.float32)
    cdef float[:, ::1] tables = result
    cdef float* one = &tables[0, margin]
    cdef float* other = &tables[1, margin]
    with nogil:
        for y in range(codes.shape[0]):
            for x in range(codes.shape[1]):
                if chosen[y, x]:
                    one[codes[y, x] & (CODES - 1)] += 1
                    count += 1
        _smooth(one, other, 1, 1)
        _smooth(other, one, 32, 1)
        _smooth(one, other, 1024, 1.0 / max(count, 1))
    return result[1, margin : margin + CODES]


cdef wide_void _smooth(const float* table, float* out, Py_ssize_t step, float gain) noexcept nogil:
    cdef Py_ssize_t i
    cdef float own = 0.6 * gain, beside = 0.2 * gain
    for i in range(CODES):
        out[i] = own * table[i] + beside * (table[i - step] + table[i + step])


def look_up(const uint16_t[:, ::1] codes, const uint8_t[::1] table):
    """Return table[codes]."""
    if table.shape[0] != CODES:
        raise ValueError("the table needs a cell for every code")
    result = np.empty((codes.shape[0], codes.shape[1]), np.uint8)
    cdef uint8_t[:, ::1] out = result
    cdef Py_ssize_t i, count = codes.shape[0] * codes.shape[1]
    cdef const uint16_t* source = &codes[0, 0]
    cdef uint8_t* target = &out[0, 0]
    with nogil:
        for i in range(count):
            target[i] = table[source[i] & (CODES - 1)]
    return result

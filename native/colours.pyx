"""Colour tables: which colours are cloth and which are mat. Compiled for the per-pixel loops.

A colour's code is its place in a 32 x 32 x 32 table. The outermost cells stay empty, so that
the neighbours of white never wrap round into black.
"""

import numpy as np

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy

cdef extern from "vectors.h":
    ctypedef void wide_void

cdef enum:
    CODES = 32768
    LEVELS = 30
    MARGIN = 1057  # to a code's farthest neighbour
    BINS = 256  # of half a grey level

cdef struct Mat:
    float blue, green, red  # a unit vector
    float level

cdef float BLACK = 8  # added before any gain, so that noise in the dark is not multiplied
cdef float ODD = 3.3  # spreads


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
                    memcpy(&gains[3 * x], &few[3 * cells[x]], 3 * sizeof(float))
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


def find_odd(const uint16_t[:, :] samples, const uint8_t[:, ::1] bare, const float[::1] mat):
    """Return which samples are unlike the bare ones, and how much the bare ones vary in tint."""
    cdef Py_ssize_t rows = samples.shape[0], columns = samples.shape[1], y, x
    if (bare.shape[0], bare.shape[1], mat.shape[0]) != (rows, columns, 3):
        raise ValueError("each sample needs a flag, and the mat three channels")
    result = np.empty((rows, columns), np.uint8)
    cdef uint8_t[:, ::1] odd = result
    cdef float[:, :, ::1] apart = np.empty((rows, columns, 2), np.float32)
    cdef int[:, ::1] histograms = np.zeros((2, BINS), np.intc)
    cdef Mat ray = _ray(&mat[0])
    cdef float brightness, tint, shade, tint_spread, shade_spread
    with nogil:
        for y in range(rows):
            for x in range(columns):
                tint = _tint(samples[y, x], ray, &brightness)
                shade = fabsf(brightness - 1) * ray.level
                apart[y, x, 0], apart[y, x, 1] = tint, shade
                histograms[0, _bin(tint)] += bare[y, x]
                histograms[1, _bin(shade)] += bare[y, x]
        tint_spread = max(4, _upper_quintile(histograms[0]))
        shade_spread = max(6, _upper_quintile(histograms[1]))
        for y in range(rows):
            for x in range(columns):
                tint, shade = apart[y, x, 0] / tint_spread, apart[y, x, 1] / shade_spread
                odd[y, x] = tint * tint + shade * shade > ODD * ODD
    return result, tint_spread


def classify(
    const uint16_t[:, ::1] codes, const uint16_t[:, :] samples, const uint8_t[:, ::1] cloth,
    const uint8_t[:, ::1] table, const float[::1] mat, float tint_spread,
):
    """Return the chance that each pixel is cloth, from 0 to 255, by the samples of its colour."""
    cdef Py_ssize_t rows = samples.shape[0], columns = samples.shape[1], y, x
    if not (
        rows == cloth.shape[0] == table.shape[0] and columns == cloth.shape[1] == table.shape[1]
        and mat.shape[0] == 3
    ):
        raise ValueError("each sample needs two flags, and the mat three channels")
    result = np.empty((codes.shape[0], codes.shape[1]), np.uint8)
    cdef uint8_t[:, ::1] chances = result
    cdef uint16_t[:, ::1] counts = np.zeros((CODES + 2 * MARGIN, 2), np.uint16)
    cdef uint8_t[::1] known = np.zeros(CODES, np.uint8)  # a picture has few of all the colours
    cdef Mat ray = _ray(&mat[0])
    cdef float cloth_total = 1, table_total = 1, shadow_total = 1, as_cloth, as_table
    cdef int code
    with nogil:
        for y in range(rows):
            for x in range(columns):
                code = samples[y, x] & (CODES - 1)
                counts[MARGIN + code, 0] += cloth[y, x]
                counts[MARGIN + code, 1] += table[y, x]
                cloth_total += cloth[y, x]
                table_total += table[y, x]
        for code in range(0, CODES, 11):
            shadow_total += 11 * _shadow(code, ray, tint_spread)
        for y in range(codes.shape[0]):
            for x in range(codes.shape[1]):
                code = codes[y, x] & (CODES - 1)
                if not known[code]:
                    as_cloth = _smoothed(&counts[MARGIN + code, 0]) / cloth_total + 1e-5
                    as_table = _smoothed(&counts[MARGIN + code, 1]) / table_total
                    as_table += 0.3 * _shadow(code, ray, tint_spread) / shadow_total
                    known[code] = max(<int>(255 * as_cloth / (as_cloth + as_table)), 1)
                chances[y, x] = known[code]
    return result


cdef Mat _ray(const float* mat) noexcept nogil:
    cdef float b = mat[0] + BLACK, g = mat[1] + BLACK, r = mat[2] + BLACK
    cdef float level = sqrtf(b * b + g * g + r * r)
    return Mat(b / level, g / level, r / level, level)


cdef inline float _tint(int code, Mat mat, float* brightness) noexcept nogil:
    """A colour's distance from the mat's under any light. Also writes its share of that light."""
    cdef float width = 256.0 / LEVELS, offset = BLACK - 128.0 / LEVELS, zero = 0
    cdef float b = (code >> 10) * width + offset, g = (code >> 5 & 31) * width + offset
    cdef float r = (code & 31) * width + offset, along = b * mat.blue + g * mat.green + r * mat.red
    brightness[0] = along / mat.level
    return sqrtf(max(b * b + g * g + r * r - along * along, zero))


cdef inline float _shadow(int code, Mat mat, float tint_spread) noexcept nogil:
    """Any colour that is the mat's, only darker, may be a shadow that the samples missed."""
    cdef float brightness, tint = _tint(code, mat, &brightness)
    cdef float lit = min(max(2 * brightness - 0.5, 0), 1)
    return max(1 - tint / (2 * tint_spread + 8), 0) * lit * lit * (brightness < 1.1)


cdef float _smoothed(const uint16_t* count) noexcept nogil:
    """A colour's count, shared with its 26 neighbours. The counts of two kinds are interleaved."""
    cdef int b, g, r
    cdef float total = 0
    for b in range(-1, 2):
        for g in range(-1, 2):
            for r in range(-1, 2):
                total += (
                    count[2 * (1024 * b + 32 * g + r)]
                    * (1 if b else 3) * (1 if g else 3) * (1 if r else 3)
                )
    return total / 125


cdef inline int _bin(float levels) noexcept nogil:
    return <int>(2 * levels) if 2 * levels < BINS else BINS - 1


cdef float _upper_quintile(const int[::1] histogram) noexcept nogil:
    cdef int i, total = 0, below = 0
    for i in range(BINS):
        total += histogram[i]
    for i in range(BINS):
        below += histogram[i]
        if 5 * below >= 4 * total:
            break
    return (i + 0.5) / 2

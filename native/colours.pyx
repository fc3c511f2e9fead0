"""Colour tables: which colours are cloth and which are mat. Compiled for the per-pixel loops.

A colour's code is its place in a 32 x 32 x 32 table. The outermost cells stay empty, so that
the neighbours of white never wrap round into black.
"""

import numpy as np

from libc.math cimport fabsf, sqrtf
from libc.stdint cimport uint8_t, uint16_t, uint32_t

include "squares.pxi"
include "vectors.pxi"

cdef enum:
    CODES = 32768
    LEVELS = 30
    MARGIN = 1057  # to a code's farthest neighbour
    BINS = 256  # of half a grey level

cdef struct Mat:
    float blue, green, red  # a unit vector
    float level

cdef struct Gains:
    float blue, green, red

cdef struct Palette:
    uint16_t counts[CODES + 2 * MARGIN][2]  # of samples of cloth, and of table
    uint8_t known[CODES]  # each chance, or 0 until it is needed: a picture has few of them all
    float cloths, tables, shadows, tint_spread
    Mat ray

cdef enum:
    BLACK = 8  # added before any gain, so that noise in the dark is not multiplied
cdef float ODD = 3.3  # spreads


def sample(const uint8_t[:, :, ::1] picture, const float[:, :, ::1] ground, const float[::1] mat):
    """Return the code in the middle of each cell, as it would be if the ground were all `mat`.

    `picture` is a thumbnail, and `ground` the bare table's colour in each square of four cells.
    """
    cdef Py_ssize_t rows = ground.shape[0], columns = ground.shape[1]
    _check(picture, ground, mat)
    result = np.empty((2 * rows, 2 * columns), np.uint16)
    cdef uint16_t[:, ::1] samples = result
    with nogil:
        _sample(
            <const uint32_t*>&picture[0, 0, 0], &ground[0, 0, 0], &mat[0], rows, columns,
            &samples[0, 0],
        )
    return result


cdef _check(const uint8_t[:, :, ::1] picture, const float[:, :, ::1] ground, const float[::1] mat):
    if not (
        picture.shape[0] == SQUARE * ground.shape[0] > 0
        and picture.shape[1] == SQUARE * ground.shape[1] > 0
        and picture.shape[2] == ground.shape[2] == 4 and mat.shape[0] == 3
    ):
        raise ValueError("the picture needs a colour of the ground for each 8 x 8, and a mat")


cdef wide_void _sample(
    const uint32_t* picture, const float* ground, const float* mat, Py_ssize_t rows,
    Py_ssize_t columns, uint16_t* samples,
) noexcept nogil:
    cdef Py_ssize_t y, x
    cdef const uint32_t* row
    cdef uint16_t* out
    cdef Gains gains
    for y in range(2 * rows):
        row = picture + (CELL * y + CELL // 2) * SQUARE * columns + CELL // 2
        out = samples + 2 * y * columns
        for x in range(columns):
            gains = _gains(ground + 4 * (y // 2 * columns + x), mat)
            out[2 * x] = _code(row[SQUARE * x], gains)
            out[2 * x + 1] = _code(row[SQUARE * x + CELL], gains)


cdef inline Gains _gains(const float* ground, const float* mat) noexcept nogil:
    return Gains(
        (mat[0] + BLACK) / (ground[0] + BLACK), (mat[1] + BLACK) / (ground[1] + BLACK),
        (mat[2] + BLACK) / (ground[2] + BLACK),
    )


cdef inline int _code(uint32_t pixel, Gains gains) noexcept nogil:
    return (
        _level(pixel & 255, gains.blue) << 10 | _level(pixel >> 8 & 255, gains.green) << 5
        | _level(pixel >> 16 & 255, gains.red)
    )


cdef inline int _level(int value, float gain) noexcept nogil:
    cdef float lit = (value + BLACK) * gain - BLACK, darkest = 0, brightest = 255
    lit = lit if lit > darkest else darkest
    return 1 + <int>((lit if lit < brightest else brightest) * <float>(LEVELS / 256.0))


def find_odd(const uint16_t[:, ::1] samples, const uint8_t[:, ::1] bare, const float[::1] mat):
    """Return which samples are unlike the bare ones, and how much the bare ones vary in tint."""
    cdef Py_ssize_t rows = samples.shape[0], columns = samples.shape[1], count = rows * columns
    if (bare.shape[0], bare.shape[1], mat.shape[0]) != (rows, columns, 3) or not count:
        raise ValueError("each sample needs a flag, and the mat three channels")
    result = np.empty((rows, columns), np.uint8)
    cdef uint8_t[:, ::1] odd = result
    cdef float[:, ::1] apart = np.empty((2, count), np.float32)
    cdef float tint_spread
    with nogil:
        _find_odd(
            count, &samples[0, 0], &bare[0, 0], _ray(&mat[0]), &apart[0, 0], &apart[1, 0],
            &odd[0, 0], &tint_spread,
        )
    return result, tint_spread


cdef wide_void _find_odd(
    Py_ssize_t count, const uint16_t* samples, const uint8_t* bare, Mat ray, float* tints,
    float* shades, uint8_t* odd, float* spread,
) noexcept nogil:
    cdef float brightness, tint, shade
    cdef Py_ssize_t i
    for i in range(count):
        tints[i] = _tint(samples[i], ray, &brightness)
        shades[i] = fabsf(brightness - 1) * ray.level
    cdef float tint_spread = max(4, _upper_quintile(tints, bare, count))
    cdef float shade_spread = max(6, _upper_quintile(shades, bare, count))
    for i in range(count):
        tint, shade = tints[i] / tint_spread, shades[i] / shade_spread
        odd[i] = tint * tint + shade * shade > ODD * ODD
    spread[0] = tint_spread


def classify(
    const uint8_t[:, :, ::1] picture, const float[:, :, ::1] ground, const float[::1] mat,
    const uint16_t[:, ::1] samples, const uint8_t[:, ::1] cloth, const uint8_t[:, ::1] table,
    const uint8_t[:, ::1] clear, float tint_spread,
):
    """Return the chance that each pixel is cloth, from 0 to 255, by the samples of its colour.

    `cloth` and `table` flag the samples that are known. A square of `clear` cells is all table.
    """
    cdef Py_ssize_t rows = 2 * ground.shape[0], columns = 2 * ground.shape[1], y, x
    _check(picture, ground, mat)
    if not (
        rows == samples.shape[0] == cloth.shape[0] == table.shape[0] == clear.shape[0]
        and columns == samples.shape[1] == cloth.shape[1] == table.shape[1] == clear.shape[1]
    ):
        raise ValueError("each cell needs a sample and three flags")
    result = np.zeros((picture.shape[0], picture.shape[1]), np.uint8)
    cdef uint8_t[:, ::1] chances = result
    cdef uint8_t[::1] memory = np.zeros(sizeof(Palette), np.uint8)
    cdef Palette* palette = <Palette*>&memory[0]
    with nogil:
        palette.ray, palette.tint_spread = _ray(&mat[0]), tint_spread
        _learn(palette, rows * columns, &samples[0, 0], &cloth[0, 0], &table[0, 0])
        for y in range(0, rows, 2):
            for x in range(0, columns, 2):
                if not (clear[y, x] & clear[y, x + 1] & clear[y + 1, x] & clear[y + 1, x + 1]):
                    _classify_square(
                        palette, <const uint32_t*>&picture[CELL * y, CELL * x, 0], CELL * columns,
                        _gains(&ground[y // 2, x // 2, 0], &mat[0]), &chances[CELL * y, CELL * x],
                    )
    return result


cdef wide_void _learn(
    Palette* palette, Py_ssize_t count, const uint16_t* samples, const uint8_t* cloth,
    const uint8_t* table,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef int code, cloths = 1, tables = 1, shadows = 1
    for i in range(count):
        code = MARGIN + (samples[i] & (CODES - 1))
        palette.counts[code][0] += cloth[i]
        palette.counts[code][1] += table[i]
        cloths, tables = cloths + cloth[i], tables + table[i]
    for code in range(CODES // 11):
        shadows += <int>(11 * 256 * _shadow(11 * code, palette.ray, palette.tint_spread))
    palette.cloths, palette.tables, palette.shadows = cloths, tables, 1 + shadows / 256.0


cdef wide_void _classify_square(
    Palette* palette, const uint32_t* pixels, Py_ssize_t width, Gains gains, uint8_t* chances
) noexcept nogil:
    cdef uint32_t square[SQUARE * SQUARE]
    cdef int codes[SQUARE * SQUARE]
    cdef Py_ssize_t y, x
    cdef uint8_t chance
    for y in range(SQUARE):
        for x in range(SQUARE):
            square[SQUARE * y + x] = pixels[y * width + x]
    for x in range(SQUARE * SQUARE):
        codes[x] = _code(square[x], gains)
    for y in range(SQUARE):
        for x in range(SQUARE):
            chance = palette.known[codes[SQUARE * y + x]]
            chances[y * width + x] = chance if chance else _judge(palette, codes[SQUARE * y + x])


cdef uint8_t _judge(Palette* palette, int code) noexcept nogil:
    cdef float as_cloth = _smoothed(&palette.counts[MARGIN + code][0]) / palette.cloths + 1e-5
    cdef float as_table = _smoothed(&palette.counts[MARGIN + code][1]) / palette.tables
    as_table += 0.3 * _shadow(code, palette.ray, palette.tint_spread) / palette.shadows
    cdef float chance = 255 * as_cloth / (as_cloth + as_table)
    palette.known[code] = <int>chance if 1 < chance < 256 else 1
    return palette.known[code]


def oddness(const uint8_t[:, :, ::1] picture, const uint8_t[:, :, ::1] ground, float discount):
    """Return how far each pixel is from the ground's, less a share of any mere change of light."""
    if not (
        picture.shape[0] == ground.shape[0] and picture.shape[1] == ground.shape[1]
        and picture.shape[2] == ground.shape[2] == 4 and 0 <= discount <= 1
    ):
        raise ValueError("the picture and the ground must be thumbnails of one size")
    result = np.empty((picture.shape[0], picture.shape[1]), np.uint8)
    cdef uint8_t[:, ::1] odd = result
    with nogil:
        _oddness(
            picture.shape[0] * picture.shape[1], <const uint32_t*>&picture[0, 0, 0],
            <const uint32_t*>&ground[0, 0, 0], discount * (2 - discount), &odd[0, 0],
        )
    return result


cdef wide_void _oddness(
    Py_ssize_t count, const uint32_t* picture, const uint32_t* ground, float share, uint8_t* odd
) noexcept nogil:
    cdef float under, apart, squares, along, level, zero = 0, most = 255
    cdef Py_ssize_t i
    cdef int channel
    for i in range(count):
        squares = along = level = 0
        for channel in range(3):
            under = <int>(ground[i] >> 8 * channel & 255)
            apart = <int>(picture[i] >> 8 * channel & 255) - under
            squares, along = squares + apart * apart, along + apart * (under + BLACK)
            level += (under + BLACK) * (under + BLACK)
        odd[i] = <int>min(sqrtf(max(squares - share * along * along / level, zero)), most)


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
    """Any colour that is the mat's, only darker, may be a shadow that the samples missed.

    The deeper a shadow, the more it is tinted by what light is left.
    """
    cdef float brightness, tint = _tint(code, mat, &brightness)
    cdef float zero = 0, one = 1, lit = min(max(2 * brightness - <float>0.3, zero), one)
    cdef float likeness = one - tint / (2 * tint_spread + 8 + 25 * (one - brightness))
    return likeness * lit * lit if (likeness > zero) & (brightness < <float>1.1) else zero


cdef float _smoothed(const uint16_t* count) noexcept nogil:
    """A colour's count, shared with its 26 neighbours. The counts of two kinds are interleaved."""
    cdef int b, g, r, total = 0
    for b in range(-1, 2):
        for g in range(-1, 2):
            for r in range(-1, 2):
                total += (
                    count[2 * (1024 * b + 32 * g + r)]
                    * (1 if b else 3) * (1 if g else 3) * (1 if r else 3)
                )
    return total / <float>125


cdef float _upper_quintile(
    const float* levels, const uint8_t* chosen, Py_ssize_t count
) noexcept nogil:
    """Of every third of those that are chosen."""
    cdef int histogram[BINS]
    cdef int total = 0, below = 0
    cdef Py_ssize_t i
    for i in range(BINS):
        histogram[i] = 0
    for i in range(0, count, 3):
        histogram[<int>(2 * levels[i]) if 0 <= 2 * levels[i] < BINS else BINS - 1] += chosen[i]
        total += chosen[i]
    for i in range(BINS):
        below += histogram[i]
        if 5 * below >= 4 * total:
            break
    return (i + 0.5) / 2

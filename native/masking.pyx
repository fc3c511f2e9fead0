"""Spatial masking of one difference-of-Gaussians level, and its pooling, in one pass.

This is compiled because NumPy needs some forty passes over the level to do the same. Each loop
runs along a row without branches or library calls, so that the compiler vectorises it.
"""

from libc.math cimport fabsf, pow, tan, M_PI
from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

include "vectors.pxi"

cdef enum:
    BINS = 15  # of 12 degrees, the first starting at the horizontal
    EDGES = 7  # between bins, in a quarter turn
    SUMS = 3
    LINE = 16  # floats in a line of the cache, which no row's vectors should straddle
    WEAK_CONTRAST = 28  # up to here, pattern masking is the greater at any complexity

cdef float[EDGES] TANGENTS = [tan((edge + 1) * M_PI / BINS) for edge in range(EDGES)]


def _gain_polynomial():
    """In powers of Cp - 5: exactly 0.8 Cp^2.7 / (Cp^2 + 0.1^2) at each Cp from 1 to 9."""
    total = [0.0] * 9
    for count in range(1, 10):
        term = [0.8 * pow(count, 2.7) / (count * count + 0.01)]
        for other in set(range(1, 10)) - {count}:  # Lagrange's form, multiplied out
            shifted = zip([0.0] + term, term + [0.0])
            term = [(low - (other - 5) * high) / (count - other) for low, high in shifted]
        total = [whole + part for whole, part in zip(total, term)]
    return total


# A table look-up would stop the loop from vectorising.
cdef float[9] PATTERN_GAIN = _gain_polynomial()


cdef inline float log2_of(float value) noexcept nogil:
    """Good to 2e-6, for a positive value."""
    cdef int32_t bits, exponent
    cdef float x
    memcpy(&bits, &value, 4)
    exponent = (bits - 0x3f3504f3) >> 23  # leaves a mantissa between 1/sqrt(2) and sqrt(2)
    bits -= exponent * (1 << 23)
    memcpy(&x, &bits, 4)
    x -= <float>1
    return <float>exponent + x * (<float>1.44269973 + x * (<float>-0.72137587 + x * (
        <float>0.48046503 + x * (<float>-0.35896185 + x * (<float>0.29726259 + x * (
            <float>-0.27269793 + x * <float>0.17063450))))))


cdef inline float exp2_of(float power) noexcept nogil:
    """Good to 4e-6 of its value, for a power between -126 and 127."""
    cdef int32_t whole = <int32_t>(power + <float>127)
    cdef float x = power - <float>(whole - 127), scale
    whole <<= 23
    memcpy(&scale, &whole, 4)
    return scale * (<float>1.0000026 + x * (<float>0.69300383 + x * (<float>0.24144276 + x * (
        <float>0.05201146 + x * <float>0.01353417))))


cdef inline int32_t occupied(uint32_t bins) noexcept nogil:
    """Count the set bits among the low sixteen."""
    bins -= (bins >> 1) & 0x5555
    bins = (bins & 0x3333) + ((bins >> 2) & 0x3333)
    bins = (bins + (bins >> 4)) & 0x0f0f
    return (bins + (bins >> 8)) & 0x1f


cdef wide_void subtract_row(
    const float* finer, const float* coarser, float* padded, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t x
    for x in range(width):
        padded[x + 1] = finer[x] - coarser[x]
    padded[0], padded[width + 1] = padded[1], padded[width]


cdef wide_void orient_row(
    const float* above, const float* row, const float* below,
    float flat, uint32_t* padded, Py_ssize_t width,
) noexcept nogil:
    """Set one bit for each pixel: its Prewitt gradient's bin, or a sixteenth where it is flat."""
    cdef Py_ssize_t x, edge
    cdef float across, down, steepness, least = <float>9 * flat * flat
    cdef uint32_t index, one = 1
    for x in range(width):
        across = (above[x + 2] + row[x + 2] + below[x + 2]) - (above[x] + row[x] + below[x])
        down = (below[x] + below[x + 1] + below[x + 2]) - (above[x] + above[x + 1] + above[x + 2])
        # Two lines mirrored about the vertical have mirrored bins, so a quarter turn will do.
        steepness = fabsf(down) / (fabsf(across) + <float>1e-20)
        index = 0
        for edge in range(EDGES):
            index += steepness > TANGENTS[edge]
        index = BINS - one - index if across * down < <float>0 else index
        index = <uint32_t>BINS if across * across + down * down < least else index
        padded[x + 1] = one << index
    padded[0], padded[width + 1] = padded[1], padded[width]


cdef wide_void pattern_row(
    const uint32_t* above, const uint32_t* row, const uint32_t* below,
    const float* detail, float* masking, int32_t* strong, Py_ssize_t width,
) noexcept nogil:
    """Also set `strong` if the row has contrast enough for contrast masking to be the greater."""
    cdef Py_ssize_t x, term
    cdef float off_middle, contrast, gain
    cdef int32_t found = 0
    for x in range(width):
        off_middle = occupied(
            above[x] | above[x + 1] | above[x + 2] | row[x] | row[x + 1] | row[x + 2]
            | below[x] | below[x + 1] | below[x + 2]
        ) - 5
        gain = PATTERN_GAIN[8]
        for term in range(8, 0, -1):
            gain = gain * off_middle + PATTERN_GAIN[term - 1]
        contrast = fabsf(detail[x + 1])
        found |= contrast > <float>WEAK_CONTRAST
        masking[x] = log2_of(<float>1 + contrast) * gain
    strong[0] = found


cdef wide_void contrast_row(const float* detail, float* masking, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t x
    cdef float contrast, power, plain
    for x in range(width):
        contrast = fabsf(detail[x + 1]) + <float>1e-9
        power = min(<float>2.4 * log2_of(contrast), <float>127)
        plain = <float>(0.115 * 16) * exp2_of(power) / (contrast * contrast + <float>(26 * 26))
        masking[x] = masking[x] if masking[x] > plain else plain


cdef wide_void pool_row(
    const float* masking, const unsigned char* inside,
    float* firsts, float* seconds, float* fourths, Py_ssize_t* count, Py_ssize_t width,
) noexcept nogil:
    """Add to running sums of powers for each column: a single sum could not be vectorised."""
    cdef Py_ssize_t x
    cdef int32_t counted = 0, is_inside
    cdef float value
    for x in range(width):
        is_inside = inside[x] != 0
        counted += is_inside
        value = masking[x] * <float>is_inside
        firsts[x] += value
        seconds[x] += value * value
        fourths[x] += (value * value) * (value * value)
    count[0] += counted


def mask_level(
    const float[:, ::1] finer,
    const float[:, ::1] coarser,
    const unsigned char[:, ::1] inside,
    float flat,
    float[:, ::1] masking,
):
    """Fill `masking`, and return the sums of its powers 0, 1, 2 and 4 where `inside` is not 0."""
    cdef Py_ssize_t height = finer.shape[0], width = finer.shape[1]
    cdef Py_ssize_t stride = (width + 2) // LINE * LINE + LINE
    cdef Py_ssize_t y, x, power, row, above, below, count = 0
    cdef int32_t strong
    cdef float* out
    cdef double[SUMS] sums = [0, 0, 0]
    if not (
        height == coarser.shape[0] == inside.shape[0] == masking.shape[0] > 0
        and width == coarser.shape[1] == inside.shape[1] == masking.shape[1] > 0
    ):
        raise ValueError("the four arrays must have one shape, and not be empty")

    # Rings of three rows each, so that nothing leaves the cache between the steps.
    cdef float* room = <float*>calloc((6 + SUMS) * stride + LINE, 4)
    if room == NULL:
        raise MemoryError
    cdef float* detail = room + LINE - <size_t>room // 4 % LINE
    cdef uint32_t* bins = <uint32_t*>(detail + 3 * stride)
    cdef float* columns = detail + 6 * stride

    with nogil:
        for y in range(height + 2):
            if y < height:
                subtract_row(&finer[y, 0], &coarser[y, 0], detail + y % 3 * stride, width)
            if 1 <= y <= height:
                row = (y - 1) % 3 * stride
                above, below = max(y - 2, 0) % 3 * stride, min(y, height - 1) % 3 * stride
                orient_row(detail + above, detail + row, detail + below, flat, bins + row, width)
            if y >= 2:
                row = (y - 2) % 3 * stride
                above, below = max(y - 3, 0) % 3 * stride, min(y - 1, height - 1) % 3 * stride
                out = &masking[y - 2, 0]
                pattern_row(
                    bins + above, bins + row, bins + below, detail + row, out, &strong, width
                )
                if strong:
                    contrast_row(detail + row, out, width)
                pool_row(
                    out, &inside[y - 2, 0],
                    columns, columns + stride, columns + 2 * stride, &count, width,
                )
        for power in range(SUMS):
            for x in range(width):
                sums[power] += columns[power * stride + x]
    free(room)
    return float(count), sums[0], sums[1], sums[2]

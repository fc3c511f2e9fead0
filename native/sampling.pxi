# Reading the colours of a frame between its pixels.

include "frames.pxi"

cdef enum:
    LANES = 32

cdef struct Samples:
    float x[LANES]
    float y[LANES]
    float colours[3][LANES]


cdef inline void read_samples(Frame frame, Samples* samples) noexcept nogil:
    """Fill in the colour at each place. A place beyond the frame is moved onto its border."""
    cdef float last_x = frame.width - 1.01, last_y = frame.height - 1.01, zero = 0, fx, fy
    cdef float top, bottom
    cdef int columns[LANES]
    cdef int rows[LANES]
    cdef uint32_t around[4][LANES]
    cdef const uint8_t* pixel
    cdef int k, channel, left, right
    for k in range(LANES):
        fx, fy = samples.x[k], samples.y[k]
        samples.x[k] = min(fx, last_x) if fx > zero else zero
        samples.y[k] = min(fy, last_y) if fy > zero else zero
        columns[k], rows[k] = <int>samples.x[k], <int>samples.y[k]
    # Loads alone, so that the processor can wait for many rows of memory at once.
    for k in range(LANES):
        pixel = frame.pixels + rows[k] * frame.row_bytes + columns[k] * frame.channels
        read_pair(pixel, frame.channels, &around[0][k], &around[1][k])
        read_pair(pixel + frame.row_bytes, frame.channels, &around[2][k], &around[3][k])
    for channel in range(3):
        for k in range(LANES):
            fx, fy = samples.x[k] - columns[k], samples.y[k] - rows[k]
            left, right = around[0][k] >> 8 * channel & 255, around[1][k] >> 8 * channel & 255
            top = left + fx * (right - left)
            left, right = around[2][k] >> 8 * channel & 255, around[3][k] >> 8 * channel & 255
            bottom = left + fx * (right - left)
            samples.colours[channel][k] = top + fy * (bottom - top)

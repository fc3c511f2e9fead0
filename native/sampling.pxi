# Reading the colours of a frame along a straight line, between its pixels.

from libc.stdint cimport uint8_t

cdef enum:
    MOST_SAMPLES = 64

cdef struct Line:
    float x[MOST_SAMPLES]
    float y[MOST_SAMPLES]
    float colours[3][MOST_SAMPLES]


cdef check_frame(const uint8_t[:, :, :] frame):
    if min(frame.shape[0], frame.shape[1]) < 2 or frame.shape[2] not in (1, 3):
        raise ValueError("the frame needs 2 x 2 pixels, of one or three channels")


cdef inline void read_line(
    const uint8_t[:, :, :] frame, float x, float y, float dx, float dy, int count, Line* line
) noexcept nogil:
    """Take `count` samples from (x, y) onwards. Beyond the frame, its border is repeated."""
    cdef float last_x = frame.shape[1] - 1.01, last_y = frame.shape[0] - 1.01, zero = 0
    cdef Py_ssize_t down = frame.strides[0], right = frame.strides[1]
    cdef Py_ssize_t depth = frame.strides[2] if frame.shape[2] == 3 else 0
    cdef uint8_t around[4][3][MOST_SAMPLES]
    cdef const uint8_t* pixel
    cdef float fx, fy, top, bottom
    cdef int k, channel
    for k in range(count):
        fx, fy = x + k * dx, y + k * dy
        line.x[k] = min(fx, last_x) if fx > zero else zero
        line.y[k] = min(fy, last_y) if fy > zero else zero
    # Loads alone, so that the processor can wait for many rows of memory at once.
    for k in range(count):
        pixel = &frame[<int>line.y[k], <int>line.x[k], 0]
        for channel in range(3):
            around[0][channel][k], around[1][channel][k] = pixel[0], pixel[right]
            around[2][channel][k], around[3][channel][k] = pixel[down], pixel[down + right]
            pixel += depth
    for channel in range(3):
        for k in range(count):
            fx, fy = line.x[k] - <int>line.x[k], line.y[k] - <int>line.y[k]
            top = around[0][channel][k] + fx * (around[1][channel][k] - around[0][channel][k])
            bottom = around[2][channel][k] + fx * (around[3][channel][k] - around[2][channel][k])
            line.colours[channel][k] = top + fy * (bottom - top)

"""A small copy of a frame. Compiled so as to read one row in many, and little else.

A thumbnail is (height, width, 4): blue, green, red and a zero. Its sides are multiples of 8.
"""

import numpy as np

from libc.stdlib cimport abs

include "frames.pxi"
include "squares.pxi"
include "vectors.pxi"

cdef enum:
    RUN = 128  # pixels that are gathered, and then averaged as vectors
    BLUE_AND_RED = 0xFF00FF


def shrink(const uint8_t[:, :, :] array, int step):
    """Return one pixel for each `step` of a frame's, and the mean of each 4 x 4 of those.

    A pixel is the mean of two that lie side by side, `(step - 1) // 2` into their square. The
    frame's border is repeated, to make up the sides.
    """
    cdef Frame frame = as_frame(array)
    if not 1 <= step <= min(frame.width, frame.height):
        raise ValueError("the step must be from 1 to the frame's shorter side")
    cdef int rows = (frame.height // step + SQUARE - 1) // SQUARE * SQUARE
    cdef int columns = (frame.width // step + SQUARE - 1) // SQUARE * SQUARE
    results = (
        np.empty((rows, columns, 4), np.uint8),
        np.empty((rows // CELL, columns // CELL, 4), np.uint8),
    )
    cdef uint8_t[:, :, ::1] picture = results[0], cells = results[1]
    with nogil:
        _shrink(
            frame, step, rows, columns, <uint32_t*>&picture[0, 0, 0], <uint32_t*>&cells[0, 0, 0]
        )
    return results


cdef wide_void _shrink(
    Frame frame, int step, int rows, int columns, uint32_t* picture, uint32_t* cells
) noexcept nogil:
    cdef Py_ssize_t first = (step - 1) // 2, width = frame.width - first, y, ahead
    cdef const uint8_t* row
    cdef uint32_t* out
    for y in range(rows):
        row = frame.pixels + min(first + y * step, frame.height - 1) * frame.row_bytes
        ahead = step * frame.row_bytes if first + (y + 1) * step < frame.height else 0
        out = picture + y * columns
        # With the channels as a constant, the compiler makes a loop for each.
        if frame.channels == 3:
            _shrink_row(row + 3 * first, ahead, 3, width, step, columns, out)
        else:
            _shrink_row(row + first, ahead, 1, width, step, columns, out)
        if y % CELL == CELL - 1:
            _average(out - (CELL - 1) * columns, columns, cells + y // CELL * columns // CELL)


cdef inline void _shrink_row(
    const uint8_t* row, Py_ssize_t ahead, int channels, Py_ssize_t width, Py_ssize_t step,
    Py_ssize_t columns, uint32_t* out,
) noexcept nogil:
    """The processor cannot guess which row comes next, so it is told: it is `ahead` bytes on."""
    cdef Py_ssize_t x, run, count = min(columns, (width - 2) // step + 1)
    cdef uint32_t second = 0x7F7F7F if step > 1 else 0
    cdef uint32_t left[RUN]
    cdef uint32_t right[RUN]
    for run in range((count + RUN - 1) // RUN):
        for x in range(min(RUN, count - run * RUN)):
            read_pair(row, channels, &left[x], &right[x])
            prefetch(row + ahead)
            row += step * channels
        for x in range(min(RUN, count - run * RUN)):
            out[run * RUN + x] = 0xFFFFFF & (
                left[x] - (left[x] >> 1 & second) + (right[x] >> 1 & second)
            )
    for x in range(count, columns):
        out[x] = out[count - 1]


cdef wide_void _average(const uint32_t* rows, Py_ssize_t columns, uint32_t* cells) noexcept nogil:
    cdef uint32_t outer, green, pixel
    cdef Py_ssize_t cell, x, y
    for cell in range(columns // CELL):
        outer, green = 0x080008, 0x0800  # to round
        for y in range(CELL):
            for x in range(CELL):
                pixel = rows[y * columns + CELL * cell + x]
                outer += pixel & BLUE_AND_RED
                green += pixel & 0xFF00
        cells[cell] = (outer >> 4 & BLUE_AND_RED) | (green >> 4 & 0xFF00)


def paint_out(
    uint8_t[:, :, ::1] picture, uint8_t[:, :, ::1] cells, const uint8_t[:, :, ::1] empty,
    const uint8_t[:, :, ::1] plain, const Py_ssize_t[::1] places, int levels,
):
    """Paint `plain` over each 3 x 3 of a picture that is within `levels` of `empty`.

    `places` are the flat indices of the middles to be tried. The picture and its cells
    are changed in place.
    """
    cdef Py_ssize_t width = picture.shape[1], count = picture.shape[0] * width, i, row, start, byte
    if not (
        picture.shape[0] == CELL * cells.shape[0] == empty.shape[0] == plain.shape[0]
        and width == CELL * cells.shape[1] == empty.shape[1] == plain.shape[1]
        and picture.shape[2] == cells.shape[2] == empty.shape[2] == plain.shape[2] == 4
    ):
        raise ValueError("the pictures must be thumbnails of one size")
    cdef uint8_t[::1] unchanged = np.zeros(places.shape[0], np.uint8)
    cdef uint8_t* now = &picture[0, 0, 0]
    cdef const uint8_t* before = &empty[0, 0, 0]
    cdef int most
    with nogil:
        for i in range(places.shape[0]):
            if width < places[i] < count - width - 1:
                most = 0
                for row in range(-1, 2):
                    start = 4 * (places[i] + row * width - 1)
                    for byte in range(start, start + 12):
                        most = max(most, abs(now[byte] - before[byte]))
                unchanged[i] = most <= levels
        for i in range(places.shape[0]):
            for row in range(-1, 2 if unchanged[i] else -1):
                start = 4 * (places[i] + row * width - 1)
                memcpy(now + start, &plain[0, 0, 0] + start, 12)
        for row in range(cells.shape[0]):
            _average(<uint32_t*>&picture[CELL * row, 0, 0], width, <uint32_t*>&cells[row, 0, 0])

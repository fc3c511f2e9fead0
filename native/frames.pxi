# Reading a frame two pixels at a time. A pixel is one word: blue in its lowest byte, then green
# and red, so that a loop over pixels is a loop over vector lanes.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy

cdef struct Frame:
    const uint8_t* pixels
    int width, height, channels
    Py_ssize_t row_bytes


cdef Frame as_frame(const uint8_t[:, :, :] array) except *:
    cdef Py_ssize_t channels = array.shape[2]
    if not (channels in (1, 3) and 2 <= array.shape[0] < 1 << 16 and 2 <= array.shape[1] < 1 << 16):
        raise ValueError("the frame needs 2 to 65,535 pixels a side, of one or three channels")
    if array.strides[1] != channels or (channels > 1 and array.strides[2] != 1):
        raise ValueError("the pixels of each row must lie side by side in memory")
    return Frame(&array[0, 0, 0], array.shape[1], array.shape[0], channels, array.strides[0])


cdef inline void read_pair(
    const uint8_t* pixel, int channels, uint32_t* left, uint32_t* right
) noexcept nogil:
    """A pixel and the next. Their highest bytes mean nothing."""
    cdef uint32_t word
    if channels == 1:
        left[0], right[0] = pixel[0] * 0x010101U, pixel[1] * 0x010101U
    else:
        memcpy(left, pixel, 4)
        memcpy(&word, pixel + 2, 4)  # from the third byte on, so as not to read past the frame
        right[0] = word >> 8

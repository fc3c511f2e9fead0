from libc.stdint cimport uint64_t

cdef extern from "vectors.h":
    ctypedef void wide_void
    ctypedef void tiled_void
    void prefetch(const void* address) nogil
    int lowest_bit(uint64_t bits) nogil

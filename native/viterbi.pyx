"""Exact decoding of a chain CRF, open or closed. Compiled because each step needs the last."""

import numpy as np

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.string cimport memcpy

include "decoding.pxi"


def decode_chain(const double[:, ::1] unary, const double[:, ::1] pairwise):
    """Return the labels that maximise the sum of unary[i, y_i] and pairwise[y_i, y_i+1]."""
    cdef Py_ssize_t n = unary.shape[0], classes = unary.shape[1], width = tiled(classes), i
    if n < 1 or classes < 1 or pairwise.shape[0] != classes or pairwise.shape[1] != classes:
        raise ValueError("decoding needs (n, classes) unary and (classes, classes) pair scores")
    result = np.empty(n, np.intp)
    cdef Py_ssize_t[::1] labels = result
    cdef double* padded = <double*>PyMem_Calloc((n + classes) * width, sizeof(double))
    if padded == NULL:
        raise MemoryError
    with nogil:
        for i in range(n):
            memcpy(padded + i * width, &unary[i, 0], classes * sizeof(double))
        for i in range(classes):
            memcpy(padded + (n + i) * width, &pairwise[i, 0], classes * sizeof(double))
        best_chain(n, classes, width, padded, padded + n * width, &labels[0])
    PyMem_Free(padded)
    return result


def decode_loop(const double[:, ::1] unary, const double[:, ::1] entry):
    """Return the best labels for a closed loop in which every class has one run, in order.

    A labelling scores unary[i, y_i] everywhere, and entry[i, y_i] where a run starts.
    """
    cdef Py_ssize_t n = unary.shape[0], classes = unary.shape[1]
    if not 2 <= classes <= n or entry.shape[0] != n or entry.shape[1] != classes:
        raise ValueError("a loop needs two or more classes, and a segment for each")
    result = np.empty(n, np.intp)
    cdef Py_ssize_t[::1] labels = result
    cdef double[::1] room = np.empty(loop_room(n, classes))
    with nogil:
        best_loop(n, classes, classes, &unary[0, 0], &entry[0, 0], &room[0], &labels[0])
    return result

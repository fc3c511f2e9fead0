"""Exact decoding of a chain CRF, open or closed. Compiled because each step needs the last."""

import numpy as np

from libc.math cimport INFINITY

cdef extern from "vectors.h":
    ctypedef void wide_void


def decode_chain(const double[:, ::1] unary, const double[:, ::1] pairwise):
    """Return the labels that maximise the sum of unary[i, y_i] and pairwise[y_i, y_i+1]."""
    cdef Py_ssize_t n = unary.shape[0], classes = unary.shape[1], i, before, label, winner
    if n < 1 or classes < 1 or pairwise.shape[0] != classes or pairwise.shape[1] != classes:
        raise ValueError("decoding needs (n, classes) unary and (classes, classes) pair scores")
    result = np.empty(n, np.intp)
    cdef Py_ssize_t[::1] labels = result
    cdef double[:, ::1] best = np.empty((n, classes))
    cdef double score, top
    with nogil:
        for label in range(classes):
            best[0, label] = unary[0, label]
        for i in range(1, n):
            for label in range(classes):
                best[i, label] = -INFINITY
            for before in range(classes):
                score = best[i - 1, before]
                for label in range(classes):
                    best[i, label] = max(best[i, label], score + pairwise[before, label])
            for label in range(classes):
                best[i, label] += unary[i, label]
        # Finding each winner again on the way back keeps the forward loops free of branches.
        for i in range(n - 1, -1, -1):
            top, winner = -INFINITY, 0
            for label in range(classes):
                score = best[i, label] + (pairwise[label, labels[i + 1]] if i + 1 < n else 0)
                if score > top:
                    top, winner = score, label
            labels[i] = winner
    return result


def decode_loop(const double[:, ::1] unary, const double[:, ::1] entry):
    """Return the best labels for a closed loop in which every class has one run, in order.

    A labelling scores unary[i, y_i] everywhere, and entry[i, y_i] where a run starts.
    """
    cdef Py_ssize_t n = unary.shape[0], classes = unary.shape[1], i, first, step, label
    if not 2 <= classes <= n or entry.shape[0] != n or entry.shape[1] != classes:
        raise ValueError("a loop needs two or more classes, and a segment for each")
    result = np.empty(n, np.intp)
    cdef Py_ssize_t[::1] labels = result
    # best[i, step, first]: segment 0 has the label `first`, and `step` runs have started since.
    cdef double[:, :, ::1] best = np.empty((n, classes + 1, classes))
    cdef double[:, ::1] twice = np.empty((2, 2 * classes))
    cdef double top = -INFINITY
    with nogil:
        _sweep(n, classes, &unary[0, 0], &entry[0, 0], &twice[0, 0], &best[0, 0, 0])
        first, step = 0, classes
        for label in range(classes):
            if best[n - 1, classes, label] > top:  # the first run wraps round the end
                top, first, step = best[n - 1, classes, label], label, classes
            if best[n - 1, classes - 1, label] + entry[0, label] > top:  # it starts at segment 0
                top = best[n - 1, classes - 1, label] + entry[0, label]
                first, step = label, classes - 1
        for i in range(n - 1, 0, -1):
            label = labels[i] = (first + step) % classes
            if step and not (
                best[i - 1, step, first] > best[i - 1, step - 1, first] + entry[i, label]
            ):
                step -= 1
        labels[0] = first
    return result


cdef wide_void _sweep(
    Py_ssize_t n, Py_ssize_t classes, const double* unary, const double* entry, double* twice,
    double* best,
) noexcept nogil:
    """Run the forward pass for every label of segment 0 at once, one to a vector lane."""
    cdef Py_ssize_t i, step, first, plane = (classes + 1) * classes
    cdef double* stay = twice
    cdef double* start = twice + 2 * classes
    cdef double* now
    cdef double* last
    for first in range(plane):
        best[first] = unary[first] if first < classes else -INFINITY
    for i in range(1, n):
        for first in range(classes):
            stay[first] = stay[first + classes] = unary[i * classes + first]
            start[first] = start[first + classes] = entry[i * classes + first]
        now, last = best + i * plane, best + (i - 1) * plane
        for first in range(classes):
            now[first] = last[first] + stay[first]
        for step in range(1, classes + 1):
            for first in range(classes):
                now[step * classes + first] = stay[step + first] + max(
                    last[step * classes + first],
                    last[(step - 1) * classes + first] + start[step + first],
                )

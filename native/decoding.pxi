# Viterbi decoding on bare pointers, shared by the kernel that decodes and the one that learns.
# Rows of scores are `width` apart.

from libc.math cimport INFINITY

include "vectors.pxi"

cdef enum:
    TILE = 16  # classes whose scores stay in vector registers
    GROUP = 4  # rows taken at once: with one, GCC unrolls a tile's loop and leaves it scalar


cdef inline Py_ssize_t tiled(Py_ssize_t classes) noexcept nogil:
    return (classes + TILE - 1) // TILE * TILE


cdef inline Py_ssize_t loop_room(Py_ssize_t n, Py_ssize_t classes) noexcept nogil:
    return (n * (classes + 1) + 4) * classes


cdef tiled_void best_chain(
    Py_ssize_t n, Py_ssize_t classes, Py_ssize_t width, double* unary, const double* pairwise,
    Py_ssize_t* labels,
) noexcept nogil:
    """`width` is whole tiles. Each unary score becomes that of the best chain that ends there."""
    cdef Py_ssize_t i, tile, lane, group, k, before, winner = 0
    cdef double[TILE] tops
    cdef double[GROUP] lasts
    cdef const double* rows[GROUP]
    cdef double score, top
    cdef const double* pairs
    for i in range(1, n):
        for tile in range(width // TILE):
            for lane in range(TILE):
                tops[lane] = -INFINITY
            for group in range((classes + GROUP - 1) // GROUP):
                for k in range(GROUP):
                    before = min(group * GROUP + k, classes - 1)
                    lasts[k] = unary[(i - 1) * width + before]
                    rows[k] = pairwise + before * width + tile * TILE
                for lane in range(TILE):
                    top = lasts[0] + rows[0][lane]
                    for k in range(1, GROUP):
                        top = max(top, lasts[k] + rows[k][lane])
                    tops[lane] = max(tops[lane], top)
            for lane in range(TILE):
                unary[i * width + tile * TILE + lane] += tops[lane]
    # Finding each winner again on the way back keeps the forward loops free of branches.
    for before in range(classes):
        if unary[(n - 1) * width + before] > unary[(n - 1) * width + winner]:
            winner = before
    labels[n - 1] = winner
    for i in range(n - 2, -1, -1):
        top, winner, pairs = -INFINITY, 0, pairwise + labels[i + 1]
        for before in range(classes):
            score = unary[i * width + before] + pairs[before * width]
            if score > top:
                top, winner = score, before
        labels[i] = winner


cdef wide_void best_loop(
    Py_ssize_t n, Py_ssize_t classes, Py_ssize_t width, const double* unary, const double* entry,
    double* room, Py_ssize_t* labels,
) noexcept nogil:
    """Run the forward pass for every label of segment 0 at once, one to a vector lane."""
    cdef Py_ssize_t i, step, first, label, plane = (classes + 1) * classes
    cdef double* stay = room
    cdef double* start = room + 2 * classes
    # A plane for each segment. In [step, first], segment 0 has the label `first`, and `step` runs
    # have started since.
    cdef double* now = room + 4 * classes
    cdef double* last
    cdef double top = -INFINITY
    for first in range(plane):
        now[first] = unary[first] if first < classes else -INFINITY
    for i in range(1, n):
        for first in range(classes):
            stay[first] = stay[first + classes] = unary[i * width + first]
            start[first] = start[first + classes] = entry[i * width + first]
        last, now = now, now + plane
        for first in range(classes):
            now[first] = last[first] + stay[first]
        for step in range(1, classes + 1):
            for first in range(classes):
                now[step * classes + first] = stay[step + first] + max(
                    last[step * classes + first],
                    last[(step - 1) * classes + first] + start[step + first],
                )

    first, step, last = 0, classes, now + (classes - 1) * classes
    for label in range(classes):
        if last[classes + label] > top:  # the first run wraps round the end
            top, first, step = last[classes + label], label, classes
        if last[label] + entry[label] > top:  # it starts at segment 0
            top, first, step = last[label] + entry[label], label, classes - 1
    for i in range(n - 1, 0, -1):
        now -= plane
        label = labels[i] = (first + step) % classes
        last = now + step * classes + first
        if step and not last[0] > last[-classes] + entry[i * width + label]:
            step -= 1
    labels[0] = first

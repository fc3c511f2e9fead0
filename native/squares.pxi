# How a thumbnail is divided, in its own pixels along each side.

cdef enum:
    CELL = 4  # the unit in which the table is surveyed
    SQUARE = 8  # pixels that share one colour of the table

# An arm is the run of an outline on one side of a corner, carried on to where the corner would be.

from libc.math cimport INFINITY, fabs, sqrt

cdef struct Side:
    const double* points  # x and y, of the whole outline
    Py_ssize_t n, hinge, direction
    Py_ssize_t gap  # how many points beside the hinge are not to be trusted
    Py_ssize_t room  # how many points there are before the next corner

cdef struct Arm:
    # The curve v = offset + slope u + bend u u, where u runs along (dx, dy) from the hinge.
    double dx, dy, offset, slope, bend
    double variance  # across it, at the hinge

cdef struct Blend:
    double weight, offset, slope, bend, variance  # all but the first are weighted sums

cdef struct Moments:
    double u[5]  # sums of the powers of u
    double v[3]  # and of those times v
    double vv


cdef Arm fit_arm(Side side, double spacing, double blunt) noexcept nogil:
    """Lines and parabolas of many lengths, weighted by how sure each is at the hinge.

    A pattern with marks `blunt` wide may have cut the corner off, so the arm must be longer.
    """
    cdef const double* hinge = _point(side, 0)
    cdef const double* first
    cdef const double* last
    cdef double noise = _noise(side) + (0.004 * spacing) ** 2, marks = min(blunt / spacing, side.n)
    cdef double length, x, y
    cdef Py_ssize_t gap = min(side.gap, (side.room - 1) // 3), i, goal, span
    cdef Py_ssize_t widest_gap = <Py_ssize_t>min(1 + marks / 6, side.room / 3.0)
    cdef Py_ssize_t shortest = <Py_ssize_t>min(4 + 1.2 * marks, 0.3 * side.room)
    cdef Arm arm, best = Arm(1, 0, 0, 0, 0, INFINITY)
    cdef Moments sums
    cdef Blend blend
    while True:
        span = side.room - gap
        first, last = _point(side, gap), _point(side, gap + min(max(shortest, 8), span))
        length = sqrt((last[0] - first[0]) ** 2 + (last[1] - first[1]) ** 2) + 1e-12
        arm.dx, arm.dy = (last[0] - first[0]) / length, (last[1] - first[1]) / length
        sums, goal = Moments([0, 0, 0, 0, 0], [0, 0, 0], 0), min(max(shortest, 3), span)
        blend = Blend(0, 0, 0, 0, 0)
        for i in range(span + 1):
            x, y = _point(side, gap + i)[0] - hinge[0], _point(side, gap + i)[1] - hinge[1]
            _add(&sums, x * arm.dx + y * arm.dy, y * arm.dx - x * arm.dy)
            if i == goal:
                goal = min(goal + 1 + goal // 4, span)
                _try(&sums, noise, &blend)
        arm.offset, arm.slope = blend.offset / blend.weight, blend.slope / blend.weight
        arm.bend, arm.variance = blend.bend / blend.weight, blend.variance / blend.weight
        if arm.variance < best.variance:
            best = arm
        gap += 1 + gap // 2
        if gap > widest_gap or gap + 3 > side.room:
            return best


cdef inline const double* _point(Side side, Py_ssize_t steps) noexcept nogil:
    cdef Py_ssize_t at = side.hinge + side.direction * steps
    return side.points + 2 * (at + side.n if at < 0 else at - side.n if at >= side.n else at)


cdef double _noise(Side side) noexcept nogil:
    """The variance of a point, from how the bend changes between one and the next."""
    cdef Py_ssize_t i, last = min(side.room - 1, 16)
    cdef double total = 0, bend, previous = 0, dx, dy
    cdef const double* start
    cdef const double* middle
    for i in range(2, last + 1):
        start, middle = _point(side, i - 1), _point(side, i)
        dx, dy = _point(side, i + 1)[0] - start[0], _point(side, i + 1)[1] - start[1]
        bend = (middle[0] - start[0]) * dy - (middle[1] - start[1]) * dx
        bend /= sqrt(dx * dx + dy * dy) + 1e-12
        total += fabs(bend - previous) if i > 2 else 0
        previous = bend
    return 3 * (total / max(last - 2, 1)) ** 2


cdef inline void _add(Moments* sums, double u, double v) noexcept nogil:
    sums.u[0] += 1
    sums.u[1] += u
    sums.u[2] += u * u
    sums.u[3] += u * u * u
    sums.u[4] += u * u * u * u
    sums.v[0] += v
    sums.v[1] += v * u
    sums.v[2] += v * u * u
    sums.vv += v * v


cdef inline void _try(const Moments* sums, double noise, Blend* blend) noexcept nogil:
    """Fit a line and then a parabola, by orthogonal polynomials, and add both to the blend."""
    cdef Arm arm
    cdef double count = sums.u[0], mean = sums.u[1] / count, mean_square = sums.u[2] / count
    cdef double linear = sums.u[2] - mean * sums.u[1] + 1e-12
    cdef double along = sums.v[1] - mean * sums.v[0]
    cdef double misfit = sums.vv - sums.v[0] * sums.v[0] / count - along * along / linear
    cdef double leverage = 1 / count + mean * mean / linear
    arm.slope, arm.bend = along / linear, 0
    arm.offset = sums.v[0] / count - arm.slope * mean
    arm.variance = leverage * _doubt(misfit, count - 2, 1.2 * count, noise)
    _blend_in(arm, blend)

    cdef double lean = (sums.u[3] - mean * sums.u[2]) / linear
    cdef double square = sums.u[4] - mean_square * sums.u[2] - lean * lean * linear
    if count < 6 or not square > 1e-9:
        return
    cdef double curved = sums.v[2] - mean_square * sums.v[0] - lean * along
    cdef double at_hinge = lean * mean - mean_square
    arm.bend = curved / square
    arm.slope -= arm.bend * lean
    arm.offset += arm.bend * at_hinge
    leverage += at_hinge * at_hinge / square
    misfit -= curved * arm.bend
    arm.variance = 1.6 * leverage * _doubt(misfit, count - 3, 0.44 * count, noise)
    _blend_in(arm, blend)


cdef inline void _blend_in(Arm arm, Blend* blend) noexcept nogil:
    """Taking only the surest would let a little noise switch the arm from one fit to another."""
    cdef double weight = 1 / (arm.variance * arm.variance)
    blend.weight += weight
    blend.offset += weight * arm.offset
    blend.slope += weight * arm.slope
    blend.bend += weight * arm.bend
    blend.variance += weight * arm.variance


cdef inline double _doubt(double misfit, double freedom, double gain, double noise) noexcept nogil:
    """Noise averages out along an arm. A misfit beyond it does not, and few points fit by luck."""
    freedom = max(freedom, 1)
    return (noise + gain * max(misfit / freedom - 0.14 * noise, 0)) * (0.4 + 14 / freedom)

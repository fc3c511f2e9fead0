"""Landmarks on a dense, clockwise outline. Compiled for the many small line fits."""

import numpy as np

from libc.math cimport INFINITY, atan2, cos, fabs, hypot, log, sqrt, tan

cdef struct Line:
    double x, y, dx, dy
    double misfit  # the sum of the points' squared distances from it

cdef struct Corner:
    double x, y, variance
    double turn  # in radians, and above 0 where it is convex
    Py_ssize_t hinge  # the point at which the edge turns

# Lengths here are shares of the square root of the garment's area.
cdef double ARM = 0.055  # the usual length of a line
cdef double BEYOND_CORNER = 0.014, BEYOND_NOTCH = 0.013  # how far lines run past a rounded tip
cdef double COVERED = 0.03  # a landmark voted this far inside the outline is under cloth
cdef double HAIR = 0.0008, UNMARKED = 0.025
cdef double SLIGHT_TURN = 0.22  # radians


def place_landmarks(
    const double[:, ::1] outline, const Py_ssize_t[::1] near, const double[:, ::1] votes,
    const double[::1] spreads, double unit, double spacing, double rumple,
):
    """Weigh each vote against the corner where lines along the edge on either side of it meet.

    `near` are the points nearest to the votes, in order round the outline, and `spreads` are the
    votes' standard errors. The points are `spacing` apart, and `unit` is the root of the area.
    `rumple` is near 0 for a clean edge, and above 1 where slight bends are all over it.
    Returns the landmarks, their standard errors, and the point at which each cuts the outline.
    """
    cdef Py_ssize_t n = outline.shape[0], count = near.shape[0], k, before, after, reach, at
    if n < 16 or not (outline.shape[1] == votes.shape[1] == 2 and spacing > 0 and unit > 0):
        raise ValueError("landmarks need an outline of 16 points or more, with an area")
    if not votes.shape[0] == spreads.shape[0] == count:
        raise ValueError("each landmark needs a point, a vote and a spread")
    results = np.empty((count, 2)), np.empty(count), np.empty(count, np.intp)
    cdef double[:, ::1] landmarks = results[0], sums = np.empty((2 * n + 2, 6))
    cdef double[::1] errors = results[1]
    cdef Py_ssize_t[::1] cuts = results[2]
    cdef Py_ssize_t arm = <Py_ssize_t>max(min(ARM * unit / spacing + 0.5, n), 4)
    cdef double doubt
    cdef Corner corner
    with nogil:
        for k in range(count):
            doubt = min(spreads[k] / spacing, arm) if spreads[k] > spacing else 1
            at, reach = (near[k] % n + n) % n, <Py_ssize_t>(3 * doubt) + 1
            before = ((near[k] - near[(k + count - 1) % count] - 1) % n + n) % n
            after = ((near[(k + 1) % count] - near[k] - 1) % n + n) % n
            before = max(3, min(before * 4 // 5, 2 * arm + reach))
            after = max(3, min(after * 4 // 5, 2 * arm + reach))
            _accumulate(outline, at, before, after, sums)
            corner = _fit(sums, before, after, reach, doubt, arm)
            corner.x, corner.y = corner.x + outline[at, 0], corner.y + outline[at, 1]
            corner.hinge = (at + corner.hinge + n) % n
            corner = _weigh(outline, at, corner, votes[k, 0], votes[k, 1], spreads[k], unit, rumple)
            landmarks[k, 0], landmarks[k, 1] = corner.x, corner.y
            errors[k], cuts[k] = sqrt(corner.variance), corner.hinge
    return results


cdef Corner _weigh(
    const double[:, ::1] outline, Py_ssize_t at, Corner corner, double vote_x, double vote_y,
    double spread, double unit, double rumple,
) noexcept nogil:
    cdef Py_ssize_t n = outline.shape[0], i, other, apex = corner.hinge
    cdef double dx = outline[(at + 1) % n, 0] - outline[(at + n - 1) % n, 0]
    cdef double dy = outline[(at + 1) % n, 1] - outline[(at + n - 1) % n, 1]
    cdef double length = hypot(dx, dy) + 1e-12, x = vote_x - outline[at, 0]
    cdef double y = vote_y - outline[at, 1], overshoot = INFINITY, distance
    if hypot(x, y) > COVERED * unit and dx * y > dy * x:
        return Corner(vote_x, vote_y, (spread + hypot(x, y) / 2) ** 2, 0, at)
    cdef double along = min(max((x * dx + y * dy) / (length * length), -0.25), 0.25)
    vote_x, vote_y = outline[at, 0] + along * dx, outline[at, 1] + along * dy

    for i in range(-3, 4):
        other = (corner.hinge + i + n) % n
        distance = hypot(corner.x - outline[other, 0], corner.y - outline[other, 1]) + 1e-12
        if distance < overshoot:
            overshoot, apex = distance, other
    cdef double allowed = BEYOND_CORNER if corner.turn > 0 else BEYOND_NOTCH
    allowed = min(overshoot, allowed * unit)
    x = outline[apex, 0] + (corner.x - outline[apex, 0]) * allowed / overshoot
    y = outline[apex, 1] + (corner.y - outline[apex, 1]) * allowed / overshoot

    # A corner far from the vote is as likely to be a crease as the landmark.
    distance = hypot(outline[apex, 0] - vote_x, outline[apex, 1] - vote_y)
    cdef double variance = corner.variance + max(distance - 3 * spread - 0.01 * unit, 0) ** 2
    # The more rumpled the edge, the less that a slight bend means.
    variance += (distance * rumple * max(cos(corner.turn), 0)) ** 2
    # A vote is for a point of the outline, so it is out by as much as the corner is rounded.
    cdef double rounding = allowed * min(fabs(corner.turn), 1)
    cdef double doubt = spread * spread + 4 * rounding ** 2, trust = doubt / (doubt + variance)
    variance += (0.15 * allowed) ** 2 + (0.3 * (overshoot - allowed)) ** 2
    # The narrower a notch, the further a hair's breadth of cloth or shadow moves its tip.
    variance += (HAIR * unit * tan(min(max(-corner.turn / 2, 0), 1.53))) ** 2
    variance = trust * trust * variance + (1 - trust) ** 2 * (spread * spread + rounding ** 2)
    # Where the edge hardly turns, some other slight bend may well be the seam.
    variance += (UNMARKED * unit * max(1 - fabs(corner.turn) / SLIGHT_TURN, 0)) ** 2
    x, y = vote_x + trust * (x - vote_x), vote_y + trust * (y - vote_y)
    return Corner(x, y, variance, corner.turn, corner.hinge if trust > 0.5 else at)


cdef void _accumulate(
    const double[:, ::1] outline, Py_ssize_t centre, Py_ssize_t before, Py_ssize_t after,
    double[:, ::1] sums,
) noexcept nogil:
    """Running sums of x, y, their products and their roughness, so that any fit costs the same."""
    cdef Py_ssize_t n = outline.shape[0], i, at, last, following
    cdef double x, y, dx, dy
    for i in range(6):
        sums[0, i] = 0
    for i in range(before + after + 1):
        at = (centre - before + i + n) % n
        last, following = at - 1 if at else n - 1, at + 1 if at + 1 < n else 0
        x, y = outline[at, 0] - outline[centre, 0], outline[at, 1] - outline[centre, 1]
        sums[i + 1, 0], sums[i + 1, 1] = sums[i, 0] + x, sums[i, 1] + y
        sums[i + 1, 2], sums[i + 1, 3] = sums[i, 2] + x * x, sums[i, 3] + x * y
        sums[i + 1, 4] = sums[i, 4] + y * y
        dx, dy = outline[following, 0] - outline[last, 0], outline[following, 1] - outline[last, 1]
        x, y = outline[at, 0] - outline[last, 0], outline[at, 1] - outline[last, 1]
        sums[i + 1, 5] = sums[i, 5] + (x * dy - y * dx) ** 2 / (1.5 * (dx * dx + dy * dy) + 1e-12)


cdef Line _line(const double[:, ::1] sums, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    """The total-least-squares line through points `first` to `last`, pointing towards `last`."""
    cdef Line line
    cdef double count = last - first + 1, xx, xy, yy, largest, length
    line.x = (sums[last + 1, 0] - sums[first, 0]) / count
    line.y = (sums[last + 1, 1] - sums[first, 1]) / count
    xx = sums[last + 1, 2] - sums[first, 2] - count * line.x * line.x
    xy = sums[last + 1, 3] - sums[first, 3] - count * line.x * line.y
    yy = sums[last + 1, 4] - sums[first, 4] - count * line.y * line.y
    largest = (xx + yy) / 2 + sqrt((xx - yy) ** 2 / 4 + xy * xy)
    line.misfit = max(xx + yy - largest, 0)
    line.dx, line.dy = (largest - yy, xy) if xx > yy else (xy, largest - xx)
    length = sqrt(line.dx * line.dx + line.dy * line.dy) + 1e-300
    xx, yy = sums[last + 1, 0] - sums[last, 0], sums[last + 1, 1] - sums[last, 1]
    if (xx - line.x) * line.dx + (yy - line.y) * line.dy < 0:
        length = -length
    line.dx, line.dy = line.dx / length, line.dy / length
    return line


cdef Corner _fit(
    const double[:, ::1] sums, Py_ssize_t before, Py_ssize_t after, Py_ssize_t reach, double doubt,
    Py_ssize_t arm,
) noexcept nogil:
    cdef Py_ssize_t first = max(0, before - reach - arm // 2), hinge = before, i
    cdef Py_ssize_t last = before + min(after, reach + arm // 2)
    cdef double cost, least = INFINITY, error_in, error_out, sine, cosine, run
    for i in range(max(first + 2, before - reach), min(last - 2, before + reach) + 1):
        cost = 6 * log(_line(sums, first, i).misfit + _line(sums, i, last).misfit + 1e-6)
        cost += ((i - before) / doubt) ** 2
        if cost < least:
            least, hinge = cost, i
    cdef Line inward = _arm(sums, hinge, -1, hinge, arm, &error_in)
    cdef Line onward = _arm(sums, hinge, 1, before + after - hinge, arm, &error_out)
    sine = inward.dx * onward.dy - inward.dy * onward.dx
    cosine = inward.dx * onward.dx + inward.dy * onward.dy
    if not fabs(sine) > 1e-4:
        sine = 1e-4
    run = ((onward.x - inward.x) * onward.dy - (onward.y - inward.y) * onward.dx) / sine
    return Corner(
        inward.x + run * inward.dx, inward.y + run * inward.dy,
        (error_in + error_out) / (sine * sine), atan2(sine, cosine), hinge - before,
    )


cdef Line _arm(
    const double[:, ::1] sums, Py_ssize_t hinge, int direction, Py_ssize_t room, Py_ssize_t arm,
    double* variance,
) noexcept nogil:
    """The line on one side of a hinge, of the length that best trades noise against bending."""
    cdef Py_ssize_t gap = min(max(arm // 5, 1), (room - 1) // 3), length, first, last, size
    cdef double noise, bending, guess
    cdef Line line, best = _line(sums, hinge, hinge)
    variance[0] = INFINITY
    for size in range(2, 9):
        length = min(max(size * arm // 4, 4), room - gap)
        first = hinge + gap if direction > 0 else hinge - gap - length
        last = first + length
        line = _line(sums, first, last)
        noise = (sums[last + 1, 5] - sums[first, 5]) / (length + 1) + 1e-4
        bending = max(line.misfit / max(length - 1, 1) - 0.7 * noise, 0)
        guess = (6 * bending + 6 * noise / length) * (1 + 2.0 * gap / length) ** 2
        guess *= 1 + 4.0 / length  # a few points can look straight by luck
        if guess < variance[0]:
            variance[0], best = guess, line
    return best

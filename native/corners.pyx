"""Landmarks on a dense, clockwise outline. Compiled for the many small fits."""

import numpy as np

from libc.math cimport atan2, cos, hypot, log, tan

include "arms.pxi"

cdef struct Corner:
    double x, y, variance
    double turn  # in radians, and above 0 where it is convex
    Py_ssize_t hinge  # the point at which the edge turns

cdef struct Cloth:
    double unit, spacing, rumple, blunt

cdef enum:
    LONGEST_ARM = 64  # points

# Lengths here are shares of the square root of the garment's area.
cdef double BEYOND = 0.0125  # how far the arms may run past a rounded tip
cdef double SUNK = 0.03, COVERED = 0.1  # a vote this far inside a clean, or any, edge is covered
cdef double HAIR = 0.0008, UNMARKED = 0.025, STRAIGHT = 0.05
cdef double SHARPEST = 2  # a convex corner is seldom under 53 degrees
cdef double SLIGHT_TURN = 0.22, NO_TURN = 0.08  # radians


def place_landmarks(
    const double[:, ::1] outline, const Py_ssize_t[::1] near, const double[:, ::1] votes,
    const double[::1] spreads, double unit, double spacing, double rumple, double blunt,
):
    """Weigh each vote against the corner where the edges on either side of it meet.

    `near` are the points nearest to the votes, in order round the outline, and `spreads` are the
    votes' standard errors. The points are `spacing` apart, and `unit` is the root of the area.
    `rumple` is near 0 for a clean edge, and above 1 where slight bends are all over it. `blunt`
    is the width of the marks of any pattern in the mat's colour.
    Returns the landmarks, their standard errors, and the point at which each cuts the outline.
    """
    cdef Py_ssize_t n = outline.shape[0], count = near.shape[0], k, before, after, at, shift
    cdef Py_ssize_t hinge
    cdef double blurred
    if n < 16 or not (outline.shape[1] == votes.shape[1] == 2 and spacing > 0 and unit > 0):
        raise ValueError("landmarks need an outline of 16 points or more, with an area")
    if not (votes.shape[0] == spreads.shape[0] == count and 0 <= blunt < INFINITY):
        raise ValueError("each landmark needs a point, a vote and a spread; and marks, a width")
    results = np.empty((count, 2)), np.empty(count), np.empty(count, np.intp)
    cdef double[:, ::1] landmarks = results[0]
    cdef double[::1] errors = results[1]
    cdef Py_ssize_t[::1] cuts = results[2]
    cdef Cloth cloth = Cloth(unit, spacing, rumple, blunt)
    cdef Corner corner
    with nogil:
        for k in range(count):
            at = (near[k] % n + n) % n
            before = _room(near[(k + count - 1) % count], at, n)
            after = _room(at, near[(k + 1) % count], n)
            shift = _hinge(outline, at, before, after, spreads[k] / spacing)
            hinge, before, after = (at + shift + n) % n, before + shift, after - shift
            corner = _meet(outline, hinge, 2 + (blunt > 0), before, after, cloth)
            # Each wall of a narrow notch blurs into the other, for some way from its tip.
            blurred = 3 * tan(min(-corner.turn / 2, 1.5)) / (1 + 5 * fabs(rumple))
            if blurred >= 3 + (blunt > 0):
                corner = _meet(outline, hinge, <Py_ssize_t>blurred, before, after, cloth)
            corner = _weigh(outline, at, corner, votes[k, 0], votes[k, 1], spreads[k], cloth)
            landmarks[k, 0], landmarks[k, 1] = corner.x, corner.y
            errors[k], cuts[k] = sqrt(corner.variance), corner.hinge
    return results


cdef inline Py_ssize_t _room(Py_ssize_t start, Py_ssize_t end, Py_ssize_t n) noexcept nogil:
    """The points of a part that are clear of the corner at its far end."""
    return max(3, min((end % n - start % n - 1 + 2 * n) % n * 4 // 5, LONGEST_ARM, n // 2))


cdef Py_ssize_t _hinge(
    const double[:, ::1] outline, Py_ssize_t at, Py_ssize_t before, Py_ssize_t after, double spread
) noexcept nogil:
    """How many points on from `at` the edge breaks best into two straight lines."""
    cdef double doubt = min(0.47 * spread, 8) if spread > 0.8 else 0.38
    cdef Py_ssize_t n = outline.shape[0], reach = <Py_ssize_t>(3 * doubt) + 1, i, other
    before, after = min(before, reach + 5), min(after, reach + 5)
    cdef double sums[2 * LONGEST_ARM + 2][5]
    cdef double x, y, cost, least = INFINITY
    cdef Py_ssize_t last = before + after, best = before
    sums[0][:] = [0, 0, 0, 0, 0]
    for i in range(last + 1):
        other = (at - before + i + n) % n
        x, y = outline[other, 0] - outline[at, 0], outline[other, 1] - outline[at, 1]
        sums[i + 1][0], sums[i + 1][1] = sums[i][0] + x, sums[i][1] + y
        sums[i + 1][2], sums[i + 1][3] = sums[i][2] + x * x, sums[i][3] + x * y
        sums[i + 1][4] = sums[i][4] + y * y
    for i in range(max(2, before - reach), min(last - 2, before + reach) + 1):
        cost = _misfit(sums[0], sums[i + 1], i + 1) + _misfit(sums[i], sums[last + 1], last - i + 1)
        cost = 5.5 * log(cost + 1e-6) + ((i - before) / doubt) ** 2
        if cost < least:
            least, best = cost, i
    return best - before


cdef inline double _misfit(const double* start, const double* end, double count) noexcept nogil:
    """The squared distances of some points from their best line, from running sums."""
    cdef double x = end[0] - start[0], y = end[1] - start[1]
    cdef double xx = end[2] - start[2] - x * x / count, xy = end[3] - start[3] - x * y / count
    cdef double yy = end[4] - start[4] - y * y / count
    return max((xx + yy) / 2 - sqrt((xx - yy) ** 2 / 4 + xy * xy), 0)


cdef Corner _meet(
    const double[:, ::1] outline, Py_ssize_t hinge, Py_ssize_t gap, Py_ssize_t before,
    Py_ssize_t after, Cloth cloth,
) noexcept nogil:
    """Where the arms on the two sides of a hinge meet, by two steps along their tangents."""
    cdef Py_ssize_t n = outline.shape[0]
    cdef const double* points = &outline[0, 0]
    cdef Arm one = fit_arm(Side(points, n, hinge, -1, gap, before), cloth.spacing, cloth.blunt)
    cdef Arm other = fit_arm(Side(points, n, hinge, 1, gap, after), cloth.spacing, cloth.blunt)
    cdef double x = 0, y = 0, px, py, dx, dy, qx, qy, ex, ey, sine = 1, cosine = 0, run
    for _ in range(2):
        px, py, dx, dy = _tangent(one, x, y, 5 * cloth.spacing)
        qx, qy, ex, ey = _tangent(other, x, y, 5 * cloth.spacing)
        sine, cosine = dy * ex - dx * ey, -dx * ex - dy * ey
        sine = sine if fabs(sine) > 1e-4 else 1e-4
        run = ((qy - py) * ex - (qx - px) * ey) / sine
        x, y = px + run * dx, py + run * dy
    return Corner(
        outline[hinge, 0] + x, outline[hinge, 1] + y,
        (one.variance + other.variance) / (sine * sine), atan2(sine, cosine), hinge,
    )


cdef inline (double, double, double, double) _tangent(
    Arm arm, double x, double y, double farthest
) noexcept nogil:
    """The point of an arm beside (x, y), and its direction. Far from the hinge it runs straight."""
    cdef double u = min(max(x * arm.dx + y * arm.dy, -farthest), farthest)
    cdef double v = arm.offset + u * (arm.slope + u * arm.bend)
    cdef double slope = arm.slope + 2 * u * arm.bend, length = sqrt(1 + slope * slope)
    return (
        u * arm.dx - v * arm.dy, u * arm.dy + v * arm.dx,
        (arm.dx - slope * arm.dy) / length, (arm.dy + slope * arm.dx) / length,
    )


cdef inline bint _is_beyond(
    const double[:, ::1] outline, Py_ssize_t apex, Corner corner
) noexcept nogil:
    """Whether a corner lies past the outline's tip. Arms that draw apart meet behind it."""
    cdef Py_ssize_t n = outline.shape[0], before = (apex + n - 6) % n, after = (apex + 6) % n
    cdef double x = 2 * outline[apex, 0] - outline[before, 0] - outline[after, 0]
    cdef double y = 2 * outline[apex, 1] - outline[before, 1] - outline[after, 1]
    return x * (corner.x - outline[apex, 0]) + y * (corner.y - outline[apex, 1]) >= 0


cdef Corner _weigh(
    const double[:, ::1] outline, Py_ssize_t at, Corner corner, double vote_x, double vote_y,
    double spread, Cloth cloth,
) noexcept nogil:
    cdef Py_ssize_t n = outline.shape[0], i, other, apex = corner.hinge
    cdef double dx = outline[(at + 1) % n, 0] - outline[(at + n - 1) % n, 0]
    cdef double dy = outline[(at + 1) % n, 1] - outline[(at + n - 1) % n, 1]
    cdef double length = hypot(dx, dy) + 1e-12, unit = cloth.unit, overshoot = INFINITY, distance
    cdef double x = vote_x - outline[at, 0], y = vote_y - outline[at, 1]
    cdef double sunk = hypot(x, y) if dx * y > dy * x and hypot(x, y) > SUNK * unit else 0
    if sunk > min(SUNK + 0.2 * cloth.rumple, COVERED) * unit + cloth.blunt:
        return Corner(vote_x, vote_y, (spread + sunk / 2) ** 2, 0, at)
    cdef double along = min(max((x * dx + y * dy) / (length * length), -0.25), 0.25)
    vote_x, vote_y = outline[at, 0] + along * dx, outline[at, 1] + along * dy

    for i in range(-5, 6):
        other = (corner.hinge + i + n) % n
        distance = hypot(corner.x - outline[other, 0], corner.y - outline[other, 1]) + 1e-12
        if distance < overshoot:
            overshoot, apex = distance, other
    cdef double sharpness = tan(min(fabs(corner.turn) / 2, 1.53))
    cdef double lost = cloth.blunt  # to a pattern, or to blur in a notch
    if corner.turn < 0:
        lost = 0.4 * cloth.blunt + 0.003 * unit / (1 + 5 * cloth.rumple)
    else:
        sharpness = min(sharpness, SHARPEST)
    if not _is_beyond(outline, apex, corner):
        lost = 0
    cdef double allowed = min(overshoot, BEYOND * unit + lost * sharpness)
    x = outline[apex, 0] + (corner.x - outline[apex, 0]) * allowed / overshoot
    y = outline[apex, 1] + (corner.y - outline[apex, 1]) * allowed / overshoot

    # A corner far from the vote is as likely to be a crease as the landmark.
    distance = hypot(outline[apex, 0] - vote_x, outline[apex, 1] - vote_y)
    spread += 0.06 * cloth.blunt
    cdef double variance = corner.variance + max(distance - 3 * spread - 0.01 * unit, 0) ** 2
    # The more rumpled the edge, the less that a slight bend means.
    variance += (0.4 * distance * cloth.rumple * max(cos(corner.turn), 0)) ** 2
    # A vote is for a point of the outline, so it is out by as much as the corner is rounded.
    cdef double rounding = allowed * min(fabs(corner.turn), 1)
    cdef double doubt = spread * spread + 0.55 * rounding ** 2, trust = doubt / (doubt + variance)
    variance += (0.05 * allowed) ** 2 + (0.3 * (overshoot - allowed)) ** 2
    # The narrower a notch, the further a hair's breadth of cloth or shadow moves its tip.
    variance += (HAIR * unit * sharpness) ** 2 if corner.turn < 0 else 0
    variance = trust * trust * variance + (1 - trust) ** 2 * (spread * spread + rounding ** 2)
    # Where the edge hardly turns, some other slight bend may well be the seam.
    variance += (UNMARKED * unit * max(1 - fabs(corner.turn) / SLIGHT_TURN, 0)) ** 2
    variance += (STRAIGHT * unit * max(1 - fabs(corner.turn) / NO_TURN, 0)) ** 2
    variance += sunk * sunk + (0.15 * cloth.blunt) ** 2
    x, y = vote_x + trust * (x - vote_x), vote_y + trust * (y - vote_y)
    return Corner(x, y, variance, corner.turn, apex if trust > 0.5 else at)

"""From a sweep of pictures to its relief, or to the reason why it cannot be trusted."""

from dataclasses import dataclass

import msgspec

from hemlight.arrays import Floats
from hemlight.errors import HemlightError
from hemlight.smoothness.faults.exposure import exposure_fault, readable_cloth, unclipped
from hemlight.smoothness.faults.focus import Focus
from hemlight.smoothness.faults.lights import Shading, coverage_fault
from hemlight.smoothness.faults.motion import motion_fault
from hemlight.smoothness.features import Method, paper_features, relief_features
from hemlight.smoothness.rectify import Rectified, rectify
from hemlight.smoothness.relief import Relief, find_relief
from hemlight.smoothness.stereo import plain_slopes, separates_colour, stereo_slopes
from hemlight.smoothness.sweep import Sweep


class Habits(msgspec.Struct, frozen=True):
    """What a rig's good pictures show, so that later ones can be held to it.

    Attributes:
        fall_off: By what share the cloth brightens each millimetre towards the light, if known.
        threads_mm_per_px: A scale at which threads are visible, or 0 if none were.
    """

    fall_off: float | None = None
    threads_mm_per_px: float = 0.0


@dataclass(frozen=True)
class Survey:
    """Trustworthy pictures, and the wrinkles in them."""

    rectified: Rectified
    relief: Relief
    habits: Habits

    def features(self, method: Method) -> Floats:
        if method == "paper":
            return paper_features(self.rectified.pictures, self.relief.graded)
        return relief_features(self.relief, separates_colour(self.rectified.angles))


@dataclass(frozen=True)
class Refusal:
    """Why there can be no grade. Pictures that are merely too few still show their wrinkles."""

    reason: str
    relief: Relief | None = None


def survey(
    sweep: Sweep, usual: Habits | None = None, has_seams: bool = True, is_replica: bool = False
) -> Survey | Refusal:
    """Check the pictures, against the rig's `usual` habits if known, and find the wrinkles."""
    if not sweep.exposures:
        raise HemlightError("there are no pictures to grade")
    usual = usual or Habits()
    readable = readable_cloth(sweep)
    if reason := exposure_fault(sweep, readable):
        return Refusal(reason)

    rectified = rectify(sweep, readable)
    pictures, angles, rise = rectified.pictures, rectified.angles, sweep.optics.rise
    if reason := coverage_fault(angles):
        return Refusal(reason, find_relief(plain_slopes(pictures, angles, rise), readable))

    focus, shading = Focus(sweep), Shading(sweep, rectified, readable, usual.fall_off)
    if reason := (
        focus.fault(usual.threads_mm_per_px, is_cloth=not is_replica)
        or motion_fault(rectified, readable, sweep.middle)
        or shading.fault(focus.shows_raking)
    ):
        return Refusal(reason)

    if separates_colour(angles):
        slopes, _ = stereo_slopes(pictures, angles, rise, unclipped(sweep))
    else:
        slopes = plain_slopes(pictures, angles, rise)
    slopes /= shading.raking_share
    relief = find_relief(slopes, readable, has_seams and not is_replica, sweep.is_outlined)
    habits = Habits(rectified.fall_off, sweep.mm_per_px if focus.shows_threads else 0.0)
    return Survey(rectified, relief, habits)

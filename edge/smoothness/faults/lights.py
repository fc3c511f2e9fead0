"""Lights that were not where their pictures say, and prints that two lights cannot see through."""

import itertools
import math

import cv2
import numpy as np

from hemlight.arrays import Flags
from hemlight.smoothness.filters import (
    TINY,
    blurred,
    curl,
    divergence,
    eroded,
    mean_inside,
    quantile_inside,
    shrunk,
)
from hemlight.smoothness.optics import directions
from hemlight.smoothness.rectify import Rectified, fall_off
from hemlight.smoothness.stereo import separates_colour
from hemlight.smoothness.sweep import Sweep

NOTICEABLE = 0.04  # the contrast below which shading is too faint to be evidence, or to matter
FAINT_FALL_OFF, CLEAR_FALL_OFF = 0.08, 0.15  # across the cloth
FARTHEST_STRIP_MM = 5000
ALIKE = 0.05  # two pictures' squared difference, as a share of the most different pair's
SOME_MISFIT, GROSS_MISFIT = 0.1, 0.5
PRINT_MISFIT = 0.2
FAINTEST_PRINT = 0.08
HUE_SPREAD = 0.025
NOISE_PER_GRAIN = 0.42  # blurred white noise, over the median fine difference of two pictures
LEAST_RAKING_SHARE = 0.7


def coverage_fault(angles: tuple[float, ...]) -> str | None:
    """Light from along one line cannot show the wrinkles that run along it."""
    if len(angles) < 2 or np.linalg.cond(directions(angles)) > 3:
        return "the light must come from at least two directions, about a right angle apart"
    return None


class Shading:
    """The evidence in the pictures of where their lights were."""

    def __init__(
        self, sweep: Sweep, rectified: Rectified, readable: Flags, usual_fall_off: float | None
    ) -> None:
        self._sweep, self._rectified = sweep, rectified
        self._usual_fall_off = usual_fall_off
        if rectified.calibrated_gradients is not None:
            self._usual_fall_off = fall_off(rectified.angles, rectified.calibrated_gradients)
        self._angles = rectified.angles
        self._towards = directions(self._angles)
        self._span_mm = math.sqrt(np.count_nonzero(readable))
        self._is_stereo = separates_colour(self._angles)

        # At two millimetres a pixel, and blurred past threads and noise.
        soft = np.array([blurred(cv2.pyrDown(picture), 1.0) for picture in rectified.pictures])
        inner = eroded(sweep.cloth[::2, ::2].copy(), 1) & readable[::2, ::2]
        self._inside = inner if inner.any() else readable[::2, ::2]
        self._common = soft.mean(axis=0) + np.float32(TINY)
        self._shading = (soft / self._common if self._is_stereo else soft) - 1
        values = self._shading.reshape(len(soft), -1).compress(self._inside.ravel(), axis=1)
        self._products = (values @ values.T).astype(float) / values.shape[1]
        self._contrast = math.sqrt(self._products.diagonal().mean())
        grain = rectified.pictures[0] - rectified.pictures[1]
        grain = np.abs(grain - blurred(grain, 1.2))[::2, ::2] / self._common
        self._noise = NOISE_PER_GRAIN * quantile_inside(grain, self._inside, 0.5)
        self._noticeable = max(NOTICEABLE, 2 * self._noise)
        self._misfit = self._measure_misfit()

    def fault(self, threads_are_raked: bool) -> str | None:
        """Check the lights, given whether the threads' bright sides change with them."""
        return (
            self._twins()
            or (None if threads_are_raked else self._never_moved())
            or self._misplaced()
            or self._washed_out()
            or (self._impossible() if self._is_stereo else self._printed())
        )

    @property
    def raking_share(self) -> float:
        """The most that the strip can be of all the light, judging by the rig's usual fall-off.

        Even light from elsewhere weakens the fall-off just as it weakens the shading.
        """
        if not self._usual_fall_off:
            return 1.0
        doubt = (NOTICEABLE + self._contrast) / 2 / self._span_mm
        return min(1.0, (max(self._rectified.fall_off, 0) + doubt) / self._usual_fall_off)

    @property
    def _falls_off(self) -> bool:
        """Whether the light fades across the cloth by more than rumples could mimic."""
        return self._rectified.fall_off * self._span_mm > max(CLEAR_FALL_OFF, 1.5 * self._contrast)

    @property
    def _is_shaded(self) -> bool:
        return self._contrast > self._noticeable

    def _measure_misfit(self) -> float:
        """How badly one surface explains the shading: 0 if well, about 1 if not at all."""
        if self._contrast < self._noticeable / 2:
            return 0.0
        towards = self._towards - self._towards.mean(axis=0) * self._is_stereo
        solver = np.linalg.pinv(towards)
        explained = np.trace(towards @ solver @ self._products)
        unexplained = np.trace(self._products) / (explained + TINY) - 1

        # The slopes of a real surface have no curl.
        slopes = np.tensordot(solver, self._shading, axes=1)
        twist, bend = (mean_inside(part(slopes) ** 2, self._inside) for part in (curl, divergence))
        return float(max(unexplained, twist / (bend + TINY)))

    def _twins(self) -> str | None:
        """Two pictures alike while others differ. Parallel wrinkles alone can do that too."""
        if not (self._falls_off or (self._is_shaded and self._misfit > SOME_MISFIT)):
            return None
        products, gradients = self._products, self._rectified.gradients
        unlikeness = {
            (self._angles[a], self._angles[b]): (
                (products[a, a] + products[b, b] - 2 * products[a, b])
                + np.sum((gradients[a] - gradients[b]) ** 2) * self._span_mm**2 / 12
            )
            / np.sum((self._towards[a] - self._towards[b]) ** 2)
            for a, b in itertools.combinations(range(len(self._angles)), 2)
        }
        first, second = min(unlikeness, key=unlikeness.__getitem__)
        if unlikeness[first, second] < ALIKE * max(unlikeness.values()):
            return f"the light did not move between {first:g} and {second:g} degrees"
        return None

    def _never_moved(self) -> str | None:
        """All the pictures alike. Even flat cloth would show the fall-off turn with the light."""
        contrast = float(self._common[self._inside].std())
        differences = self._products.diagonal().mean() - self._products.mean()
        is_turning = self._rectified.fall_off * self._span_mm > FAINT_FALL_OFF
        if is_turning or differences > max(2 * self._noise, 0.01, 0.03 * contrast) ** 2:
            return None
        return (
            "all the pictures are lit alike: the light did not move or come on, "
            "or room light swamps it"
        )

    def _misplaced(self) -> str | None:
        """A picture that does not brighten towards its own light, or shade as the others do."""
        for angle, is_wrong in zip(self._angles, self._misfaded() | self._unshaded(), strict=True):
            if is_wrong:
                return (
                    f"the picture for {angle:g} degrees is not lit from there, or its light is off"
                )
        return None

    def _misfaded(self) -> Flags:
        """For each picture, whether it fades unlike the flat field, or else unlike the others."""
        gradients, doubt = self._rectified.gradients, 2 * self._contrast / self._span_mm
        expected = self._rectified.calibrated_gradients
        # A lamp may be badly aimed, so shading that fits one surface outweighs any fall-off.
        if self._products.diagonal().min() > self._noticeable**2 and self._misfit < SOME_MISFIT:
            return np.zeros(len(gradients), bool)
        if expected is None and not self._is_stereo:
            own = np.sum(gradients * self._towards, axis=1)
            is_clear = own.max() > CLEAR_FALL_OFF / self._span_mm + doubt
            return np.asarray(is_clear & (own < 0.25 * own.max() - doubt / 2))
        strength = self._rectified.fall_off
        errors = gradients - (strength * self._towards if expected is None else expected)
        misses = np.hypot(*(errors - self._is_stereo * np.median(errors, axis=0)).T)
        is_worst = misses == misses.max()
        return np.asarray(self._falls_off & is_worst & (misses > 0.55 * strength + doubt))

    def _unshaded(self) -> Flags:
        """For each picture, whether it lacks the shading that the other lights predict for it."""
        count = len(self._angles)
        design = np.column_stack([np.ones(count), self._towards])
        expected, lacking = np.zeros((2, count))
        for index, own in enumerate(np.eye(count)):
            if separates_colour(self._angles[:index] + self._angles[index + 1 :]):
                solver = np.linalg.pinv(design * (1 - own[:, None]))
                predicted, seen = self._towards[index] @ solver[1:], own - solver[0]
                strength = predicted @ self._products @ predicted
                if strength > max(NOTICEABLE, 3 * self._noise * np.linalg.norm(predicted)) ** 2:
                    expected[index] = strength
                    is_unlike = abs(predicted @ self._products @ seen) < strength / 6
                    is_faint = seen @ self._products @ seen < 0.6 * strength
                    lacking[index] = strength * (is_unlike and is_faint)
        # Deep shadows upset the prediction too, but in a weak direction, or for two lights alike.
        return np.asarray(lacking > max(0.3 * expected.max(), 1.5 * np.sort(lacking)[-2]))

    def _washed_out(self) -> str | None:
        if self.raking_share < LEAST_RAKING_SHARE:
            return (
                "the light is flatter than it was at set-up: "
                "room light swamps it, or it did not move"
            )
        # On an unknown rig: the light plainly fades, but by less than any strip's in a room would.
        fading = self._rectified.fall_off * self._span_mm
        least = min(FAINT_FALL_OFF, 2 * self._span_mm / FARTHEST_STRIP_MM)
        if self._usual_fall_off is None and max(self._contrast, 0.01) < fading < least:
            return "room light swamps the raking light: shade the table"
        return None

    def _impossible(self) -> str | None:
        if self._is_shaded and self._misfit > GROSS_MISFIT:
            return (
                "no surface would shade like this: the cloth moved, or the lights' angles are "
                "wrong (they run anticlockwise from the picture's right)"
            )
        return None

    def _printed(self) -> str | None:
        """Dye looks the same under both lights, and relief does not."""
        cosines = self._towards @ self._towards.T
        pair = np.unravel_index(np.abs(cosines).argmin(), cosines.shape)
        likeness = self._products[pair] / (self._contrast**2 + TINY)
        expected = max(float(cosines[pair]), 0)
        if _is_multicoloured(self._sweep) or (
            self._contrast > max(FAINTEST_PRINT, self._noticeable)
            and (self._misfit > PRINT_MISFIT or likeness > 0.97 + 0.03 * expected)
        ):
            return (
                "the cloth seems printed or patterned, which two lights cannot tell from "
                "wrinkles: use three or more"
            )
        return None


def _is_multicoloured(sweep: Sweep) -> bool:
    """Shading changes all the channels alike, so only dye changes their shares."""
    pictures = [shot.colour for shot in sweep.exposures.values() if shot.colour.ndim == 3]
    if not pictures:
        return False
    colour = np.sum([shrunk(picture, 4) for picture in pictures], axis=0, dtype=np.float32)
    shares = colour / (colour @ np.ones((3, 3), np.float32) + 1)
    inside = shrunk(sweep.cloth.astype(np.float32), 4) > 0.5
    return bool(np.linalg.norm(cv2.meanStdDev(shares, mask=inside.view(np.uint8))[1]) > HUE_SPREAD)

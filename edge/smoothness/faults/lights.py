"""Lights that were not where their pictures say, and prints that two lights cannot see through."""

import itertools
import math

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.faults.pattern import is_multicoloured, looks_like_shading
from hemlight.smoothness.filters import (
    TINY,
    blurred,
    curl,
    divergence,
    eroded,
    mean_inside,
    quantile_inside,
)
from hemlight.smoothness.optics import directions
from hemlight.smoothness.rectify import Rectified, fall_off
from hemlight.smoothness.stereo import FEWEST_LIGHTS
from hemlight.smoothness.sweep import Sweep

NOTICEABLE = 0.04  # the contrast below which shading is too faint to be evidence, or to matter
CLEAR_FALL_OFF = 0.15  # across the cloth
ALIKE = 0.05  # two pictures' squared difference, as a share of the most different pair's
SOME_MISFIT, GROSS_MISFIT = 0.1, 0.5
PRINT_MISFIT = 0.2
FAINTEST_PRINT = 0.08
NOISE_PER_GRAIN = (
    0.42  # white noise after blurring, over the median fine difference of two pictures
)
WEAKEST_FALL_OFF = 0.75  # as a share of the expected


def coverage_fault(angles: tuple[float, ...]) -> str | None:
    """Light from along one line cannot show the wrinkles that run along it."""
    if len(angles) < 2 or np.linalg.cond(directions(angles)) > 3:
        return "the light must come from at least two directions, about a right angle apart"
    return None


class Shading:
    """The evidence in the pictures of where their lights were."""

    def __init__(self, sweep: Sweep, rectified: Rectified, readable: Flags) -> None:
        self._sweep, self._rectified = sweep, rectified
        self._angles = rectified.angles
        self._towards = directions(self._angles)
        self._span_mm = math.sqrt(np.count_nonzero(readable))
        self._is_stereo = len(self._angles) >= FEWEST_LIGHTS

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

    def fault(self, usual_fall_off: float) -> str | None:
        """Check the lights. `usual_fall_off` is this rig's, or 0 if that is not known."""
        return (
            self._twins()
            or self._never_moved()
            or self._misplaced()
            or self._washed_out(usual_fall_off)
            or (self._impossible() if self._is_stereo else self._printed())
        )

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
        """All the pictures alike: a flat print, unless they fade one way or look shaded."""
        contrast = float(blurred(self._common, 1.5)[self._inside].std())
        differences = self._products.diagonal().mean() - self._products.mean()
        if self._falls_off or differences > max(2 * self._noise, 0.01, 0.03 * contrast) ** 2:
            return None
        if self._common_fall_off() * self._span_mm > CLEAR_FALL_OFF or (
            contrast > self._noticeable
            and not is_multicoloured(self._sweep)
            and looks_like_shading(self._common, self._inside, self._towards)
        ):
            return "the light did not move: all the pictures are lit from one side"
        return None

    def _common_fall_off(self) -> float:
        """By what share the pictures together brighten each millimetre, in any direction."""
        light = cv2.pyrDown(
            np.mean([shot.light for shot in self._sweep.exposures.values()], axis=0)
        )
        logs = np.log(np.where(self._inside, light, np.nan) + TINY)
        return math.hypot(_steady_gradient(logs), _steady_gradient(logs.T)) / 2

    def _misplaced(self) -> str | None:
        """A picture that does not brighten towards its own light."""
        if not (self._falls_off and self._is_stereo):
            return None
        strength = self._rectified.fall_off
        errors = self._rectified.gradients - strength * self._towards
        misses = np.hypot(*(errors - np.median(errors, axis=0)).T)
        if misses.max() > 0.55 * strength + 2 * self._contrast / self._span_mm:
            angle = self._angles[misses.argmax()]
            return f"the picture for {angle:g} degrees is not lit from there, or its light is off"
        return None

    def _washed_out(self, usual_fall_off: float) -> str | None:
        """Even light from elsewhere weakens the fall-off just as it weakens the shading."""
        if self._rectified.calibrated_gradients is not None:
            usual_fall_off = fall_off(self._angles, self._rectified.calibrated_gradients)
        doubt = (NOTICEABLE + self._contrast) / self._span_mm
        if max(self._rectified.fall_off, 0) + doubt < WEAKEST_FALL_OFF * usual_fall_off:
            return (
                "the light is flatter than it was at set-up: "
                "room light swamps it, or it did not move"
            )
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
        likeness = self._products[0, 1] / (self._contrast**2 + TINY)
        expected = max(float(self._towards[0] @ self._towards[1]), 0)
        if is_multicoloured(self._sweep) or (
            self._contrast > max(FAINTEST_PRINT, self._noticeable)
            and (self._misfit > PRINT_MISFIT or likeness > 0.97 + 0.03 * expected)
        ):
            return (
                "the cloth seems printed or patterned, which two lights cannot tell from "
                "wrinkles: use three or more"
            )
        return None


def _steady_gradient(logs: Floats) -> float:
    """The gradient down the rows, if it is the same over any distance, as a print's is not."""
    gradients = []
    for share in np.linspace(0.1, 0.6, 13):
        reach = math.ceil(share * len(logs))
        steps = (logs[reach:] - logs[:-reach])[::3, ::3]
        known = steps[np.isfinite(steps)]
        gradients.append(float(np.median(known)) / reach if known.size else 0.0)
    usual = float(np.median(gradients))
    agreeing = np.abs(np.subtract(gradients, usual)) < 0.25 * abs(usual)
    return usual if agreeing.mean() > 0.6 else 0.0

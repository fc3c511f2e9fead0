"""Blurred pictures, which would make wrinkled cloth look smooth.

Soft rumples are themselves blurry, so the evidence of focus is the cloth's threads: fine detail
that repeats, or that the pictures share, as sensor noise does not.
"""

import functools
import math
from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Floats, Ints
from hemlight.smoothness.filters import TINY
from hemlight.smoothness.sweep import Sweep

THREAD_CYCLES_PER_MM = (0.33, 0.8)  # any finer, and a sensor's fixed pattern would pass for threads
THREADS_SHOW_MM_PER_PX = 0.8  # those of any cloth, at this scale or finer
SECTORS = 4  # of directions, since two lights agree about some threads and disagree about others
CHANCE = 5.5  # sensor noise shares less than this, over the root of the number of frequencies
REPEAT_PROMINENCE = 30.0
ODD_ONE_OUT = 0.35

# Contrasts.
FAINTEST_THREADS = 0.0012
USUAL_THREADS = 0.012
FAINTEST_SHAPES = 0.003
MOST_LEAK = 0.003
# Shares of the coarser shapes' contrast that show at the threads' scale.
LEAK, SHARP_EDGE = 0.02, 0.1

ROUNDING = 0.34  # in grey levels: a picture with less grain than this has lost even its noise


class Focus:
    """How much fine detail the close-ups of a sweep hold.

    Attributes:
        shows_threads: Whether threads are so plain that their absence later would mean blur.
        shows_raking: Whether the threads' bright sides change with the light.
    """

    def __init__(self, sweep: Sweep) -> None:
        self._angles, self._mm_per_px = list(sweep.exposures), sweep.mm_per_px
        pictures = [shot.close_up.astype(np.float32) for shot in sweep.exposures.values()]
        self._grain = np.array([_grain(picture) for picture in pictures])
        self._levels = np.array([cv2.mean(picture)[0] + 1 for picture in pictures])
        bands = _bands(len(pictures[0]), sweep.close_up_mm_per_px)
        spectra = np.array(list(map(bands.spectrum, pictures, self._levels)))

        covariances = np.array([_covariance(spectra, sector) for sector in bands.sectors])
        self._fine = np.sqrt(covariances.sum(axis=0).diagonal() + TINY)
        self._shapes = math.sqrt(_covariance(spectra, bands.shapes).diagonal().max())
        chances = CHANCE * np.outer(self._fine, self._fine) / math.sqrt(len(bands.fine) + 1)
        shared = np.triu(np.abs(covariances).sum(axis=0), 1)
        repeats = [_repeat(spectrum[bands.finest]) for spectrum in spectra]
        # The edges of shadows are shared with no other picture, but stand far above its noise.
        is_edged = self._fine > np.maximum(USUAL_THREADS, 1.5 * self._grain / self._levels)

        self._threads = math.sqrt(
            max(0, *shared[shared > chances], *repeats, *self._fine[is_edged] ** 2)
        )
        self._faintest = min(max(FAINTEST_THREADS, LEAK * self._shapes), MOST_LEAK)
        self._is_noisy = chances.max() > USUAL_THREADS**2
        self.shows_threads = self._threads > 2 * self._faintest
        self.shows_raking = bool((covariances < -np.maximum(chances, FAINTEST_THREADS**2)).any())

    def fault(self, threads_mm_per_px: float, is_cloth: bool) -> str | None:
        """Check the focus, given a scale at which this rig has shown threads, or 0."""
        must_show_threads = self._mm_per_px <= 1.1 * threads_mm_per_px or (
            is_cloth
            and self._mm_per_px <= THREADS_SHOW_MM_PER_PX
            and self._shapes > max(FAINTEST_SHAPES, 0.4 * self._fine.max())
            and not self._is_noisy
        )
        if must_show_threads and self._threads < self._faintest:
            return "the pictures are out of focus: the cloth's threads do not show"
        is_crisp = self._threads > SHARP_EDGE * self._shapes + ROUNDING / 2 / self._levels.min()
        if self._grain.max() < ROUNDING and not is_crisp:
            return "the pictures are out of focus or heavily compressed: no fine detail shows"
        for index, angle in enumerate(self._angles):
            if self._is_odd_one_out(index):
                return f"the picture lit from {angle:g} degrees is blurred: keep the camera still"
        return None

    def _is_odd_one_out(self, index: int) -> bool:
        """Ribs show more under some lights than others, but equally under opposite ones."""
        opposite = (self._angles[index] + 180) % 360
        if opposite in self._angles:
            other = self._angles.index(opposite)
            contrasts = self._fine[index] / self._fine[other]
            in_levels = contrasts * self._levels[index] / self._levels[other]
            return bool(max(contrasts, in_levels) < ODD_ONE_OUT)
        has_no_grain = self._grain[index] < min(ROUNDING, 2 * ODD_ONE_OUT * self._grain.max())
        return bool(has_no_grain and self._fine[index] < ODD_ONE_OUT * self._fine.max())


@dataclass(frozen=True)
class _Bands:
    """Indices into half a spectrum: of shapes, of threads, and of threads and all finer."""

    window: Floats
    shapes: Ints
    fine: Ints
    sectors: list[Ints]
    finest: Ints

    def spectrum(self, picture: Floats, level: float) -> Floats:
        """Scaled so that the powers in a band add up to its squared contrast."""
        contrast = (picture * np.float32(1 / level) - 1) * self.window
        half = cv2.dft(contrast, flags=cv2.DFT_COMPLEX_OUTPUT)[: len(picture) // 2]
        return np.asarray(half.view(np.complex64).ravel())


@functools.lru_cache(maxsize=4)
def _bands(side: int, mm_per_px: float) -> _Bands:
    window = np.outer(np.hanning(side), np.hanning(side))
    window *= math.sqrt(2 / np.sum(window**2)) / side
    along = np.fft.fftfreq(side, mm_per_px)
    frequencies = (along + 1j * along[: side // 2, None]).ravel()
    cycles = np.abs(frequencies)
    lowest = min(THREAD_CYCLES_PER_MM[0], 0.25 / mm_per_px)
    fine = np.flatnonzero((cycles >= lowest) & (cycles <= THREAD_CYCLES_PER_MM[1]))
    sector = (np.angle(frequencies[fine]) * SECTORS / np.pi).astype(int) % SECTORS
    return _Bands(
        window=window.astype(np.float32),
        shapes=np.flatnonzero((cycles > lowest / 10) & (cycles < lowest / 2)),
        fine=fine,
        sectors=[fine[sector == index] for index in range(SECTORS)],
        finest=np.flatnonzero(cycles >= lowest),
    )


def _covariance(spectra: Floats, band: Ints) -> Floats:
    parts = spectra.take(band, axis=1).view(np.float32)
    return np.asarray(parts @ parts.T)


def _repeat(spectrum: Floats) -> float:
    """The squared contrast of a regular weave, which is a spike in the spectrum, or 0."""
    power = spectrum.real**2 + spectrum.imag**2
    window_spread = 2.25  # the window shares one frequency's power with its neighbours
    peak = float(power.max())
    return window_spread * peak if peak > REPEAT_PROMINENCE * power.mean() else 0.0


def _grain(picture: Floats) -> float:
    """The spread of what changes from one pixel to the next, in grey levels."""
    second_difference = np.array([1, -2, 1], np.float32)
    grain = cv2.sepFilter2D(picture, -1, second_difference, second_difference)
    return float(cv2.meanStdDev(grain)[1].item() / 6)

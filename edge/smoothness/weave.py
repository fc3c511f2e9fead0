"""Telling the cloth's own structure from its wrinkles."""

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.filters import TINY, blurred, curl, quantile_inside

WIDEST_RIB_MM = 9.0
RIB_PROMINENCE = 10.0
THREAD_MM = 1.2
NOISE_PER_CURL = 9.0  # a little under the ratio for white noise, so as never to hide a wrinkle


def without_ribs(slopes: Floats) -> Floats:
    """Remove what repeats regularly, such as corduroy, rib knit or waffle.

    A repeat is a spot in the spectrum. Parallel wrinkles are a ray from its centre, so each
    frequency is compared with lower and higher ones in its own direction.
    """
    _, height, width = slopes.shape
    rows, columns = (2 * cv2.getOptimalDFTSize((side + 1) // 2) for side in (height, width))
    field = np.zeros((rows, columns, 2), np.float32)
    field[:height, :width] = cv2.merge(list(slopes))
    spectrum = cv2.dft(field)
    power = np.fft.fftshift(spectrum[..., 0] ** 2 + spectrum[..., 1] ** 2)
    power = np.asarray(cv2.blur(power, (5, 5)), np.float32)
    beside = np.maximum(_zoomed(power, 0.75), _zoomed(power, 1.3))

    is_rib = power > RIB_PROMINENCE * beside
    down, across = (np.fft.fftshift(np.fft.fftfreq(side)).astype("f4") for side in power.shape)
    is_rib &= down[:, None] ** 2 + across**2 > WIDEST_RIB_MM**-2
    if not is_rib.any():
        return slopes
    ribs = np.divmod(np.flatnonzero(is_rib), columns)
    kept = np.sqrt(np.abs(beside[ribs] / (power[ribs] + TINY)))
    spectrum[ribs[0] - rows // 2, ribs[1] - columns // 2] *= kept[:, None]  # undoing the shift
    field = np.asarray(cv2.idft(spectrum, flags=cv2.DFT_SCALE))
    return np.moveaxis(field[:height, :width], 2, 0).copy()


def wrinkle_energy(slopes: Floats, cloth: Flags) -> Floats:
    """The squared slope at each pixel, less what threads and sensor noise add.

    Threads are as fine as a sharp crease, but they are everywhere and a crease is not, so fine
    detail counts only where it is well above its usual level. Coarser noise is known by its curl.
    Where there are no wrinkles the result scatters about 0.
    """
    coarse = np.array([blurred(component, THREAD_MM) for component in slopes])
    fine_energy = blurred(np.square(slopes - coarse).sum(axis=0), 1.5)
    threads = np.minimum(fine_energy, 3 * quantile_inside(fine_energy, cloth, 0.5))
    twist = blurred(curl(coarse) ** 2, 1.5)
    noise = NOISE_PER_CURL * np.minimum(twist, 4 * quantile_inside(twist, cloth, 0.5))
    return np.asarray(blurred(np.square(slopes).sum(axis=0), 1.5) - threads - noise)


def _zoomed(power: Floats, factor: float) -> Floats:
    """At each frequency, the power at `factor` times that frequency."""
    rows, columns = power.shape
    zoom = cv2.getRotationMatrix2D((columns / 2, rows / 2), 0, 1 / factor)
    return np.asarray(
        cv2.warpAffine(power, zoom, (columns, rows), None, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE)
    )

"""Pictures that are blown out or too dark, or whose light is not the raking light."""

import numpy as np

from hemlight.arrays import Flags, Floats
from hemlight.smoothness.filters import mean_inside
from hemlight.smoothness.stereo import separates_colour
from hemlight.smoothness.sweep import Sweep

BLOWN_LEVEL = 254
# Steep wrinkles blow out at any exposure. It is worse if flat cloth has no headroom either.
MOST_BLOWN, MOST_BLOWN_IF_BRIGHT, BRIGHT_LEVEL = 0.3, 0.1, 200
BLACK_LEVEL = 8
LEAST_READABLE = 0.3
DARKEST_LEVEL, DARK_DYE_LEVEL = 14, 32
DIMMEST_LIGHT = 0.15  # as a share of the brightest
MOST_ROOM_LIGHT = 0.5


def unclipped(sweep: Sweep) -> Flags:
    """For each picture, in order of angle, the pixels that are not blown out."""
    return np.array([sweep.exposures[a].levels < BLOWN_LEVEL for a in sorted(sweep.exposures)])


def readable_cloth(sweep: Sweep) -> Flags:
    """The cloth, less the parts of a print that are black or blown out under most lights."""
    brightest: Floats = np.max([exposure.light for exposure in sweep.exposures.values()], axis=0)
    seen = 2 * unclipped(sweep).sum(axis=0, dtype=np.uint8) >= len(sweep.exposures)
    return np.asarray(sweep.cloth & seen & (brightest > sweep.optics.light(BLACK_LEVEL)))


def exposure_fault(sweep: Sweep, readable: Flags) -> str | None:
    area = np.count_nonzero(sweep.cloth)
    for angle, exposure in sweep.exposures.items():
        blown = np.count_nonzero((exposure.levels >= BLOWN_LEVEL) & sweep.cloth) / area
        is_bright = mean_inside(exposure.levels, sweep.cloth) > BRIGHT_LEVEL
        if blown > (MOST_BLOWN_IF_BRIGHT if is_bright else MOST_BLOWN):
            return (
                f"{blown:.0%} of the picture lit from {angle:g} degrees is blown out: "
                "shorten the exposure"
            )
    lit = {angle: mean_inside(shot.light, readable) for angle, shot in sweep.exposures.items()}
    room = mean_inside(sweep.lights_off.light, readable) if sweep.lights_off else 0.0
    brightest = max(lit.values())
    is_mostly_black = np.count_nonzero(readable) < LEAST_READABLE * area
    if is_mostly_black or brightest < sweep.optics.light(DARKEST_LEVEL):
        return "the pictures are too dark: check the light, or lengthen the exposure"
    if room > MOST_ROOM_LIGHT * brightest:
        return "room light swamps the raking light: shade the table"
    for angle, light in lit.items():
        if light - room < DIMMEST_LIGHT * (brightest - room):
            return f"the light at {angle:g} degrees did not come on"
    if not separates_colour(tuple(lit)) and brightest < sweep.optics.light(DARK_DYE_LEVEL):
        return "the cloth is too dark for two lights: use three or more, or lengthen the exposure"
    return None

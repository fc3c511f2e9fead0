"""A picture of where the wrinkles are."""

from dataclasses import dataclass

import cv2
import numpy as np

from hemlight.arrays import Floats, Image
from hemlight.smoothness.filters import blurred
from hemlight.smoothness.model import GradeScale
from hemlight.smoothness.optics import Optics
from hemlight.smoothness.relief import FLATTEST, Relief
from hemlight.smoothness.stereo import relit

# BGR tints. They darken steadily, so they read without colour vision too.
TINT_GRADES = (1.0, 2.5, 3.5, 4.5)
TINTS = ((50, 20, 170), (40, 110, 250), (110, 220, 255), (255, 255, 255))
SEWN = (235, 190, 140)
SEAM_OR_FOLD = (225, 120, 170)
UNGRADED = (70, 70, 70)


@dataclass(frozen=True)
class WrinkleMap:
    """The relief on a grid of one pixel a millimetre, which covers `box` of the pictures."""

    relief: Relief
    scale: GradeScale
    box: tuple[slice, slice]

    def local_scores(self) -> Floats:
        """At each pixel, the score of cloth that was as wrinkled as this all over."""
        energy = np.maximum(blurred(self.relief.energy, 2), 0)
        severity = np.log2(energy + FLATTEST**2) / 2
        return np.asarray(np.interp(severity, self.scale.severities, self.scale.grades))

    def draw(self) -> Image:
        """The cloth as if white, yellow to red where wrinkled, blue if sewn, violet if perhaps."""
        scores = self.local_scores()
        tint = np.dstack([np.interp(scores, TINT_GRADES, part) for part in np.transpose(TINTS)])
        tint[~self.relief.graded] = UNGRADED
        tint[self.relief.sewn.marked] = SEWN
        tint[self.relief.sewn.doubtful] = SEAM_OR_FOLD
        shading = 0.55 + 0.3 * relit(self.relief.slopes, 135, Optics().rise)
        picture = np.clip(tint * shading[..., None], 0, 255).astype(np.uint8)
        rows, columns = (side.stop - side.start for side in self.box)
        return np.asarray(cv2.resize(picture, (columns, rows)))

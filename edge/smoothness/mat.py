"""Finding the cloth when no mask is given. A flat mat around it would make it seem smoother."""

from collections.abc import Collection

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats, Image
from hemlight.smoothness.filters import TINY, blurred, eroded, mean_inside, shrunk

CELLS = 96  # along the longer side
SAMPLES = 2  # along each side of a cell
BLACK = 8  # grey levels added before a logarithm, so that noise on a black mat stays small
LEAST_CONTRAST = 0.15  # between cloth and mat, as a logarithm
LEAST_SHARE = 0.04  # of the picture, for the cloth and for the mat
NARROWEST_MM = 50
MOST_RIM_COVERED = 0.2  # any more, and what lies along the border is a print
STILL_LEVELS = 0.2  # shading that is no more than noise


def find_cloth(pictures: Collection[Image], mm_per_px: float) -> Image | None:
    """A mask of the one piece that lies on a plain, flat mat, or None if there is no such mat."""
    if len(pictures) < 2:  # one picture cannot show what is flat
        return None
    cells = np.array([_cells(picture) for picture in pictures])
    unlike = _unlike_the_rim(np.log(cells.mean(axis=0) + BLACK))
    closed = cv2.morphologyEx(unlike.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    filled = cv2.fillPoly(np.zeros_like(closed), [max(outlines, key=cv2.contourArea)], 1)
    piece = filled.view(bool)
    cloth, mat = eroded(piece, 1), eroded(~piece, 2)
    if min(cloth.mean(), mat.mean()) < LEAST_SHARE or unlike[mat].sum() > 0.1 * cloth.sum():
        return None
    height, width = next(iter(pictures)).shape[:2]
    cell_mm = mm_per_px * max(height, width) / CELLS
    breadth_mm = 2 * cell_mm * cv2.distanceTransform(np.pad(filled, 1), cv2.DIST_L2, 3).max()
    if breadth_mm < NARROWEST_MM + 2 * cell_mm or unlike[cloth].mean() < 0.4:
        return None
    if not _is_flatter(cells.max(axis=3), mat, cloth):
        return None
    return np.asarray(cv2.resize(cloth.view(np.uint8), (width, height)))


def _cells(picture: Image) -> Floats:
    sides = picture.shape[1::-1]
    size = [SAMPLES * max(8, CELLS * side // max(sides)) for side in sides]
    sampled: Image = cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST)
    cells = shrunk(sampled, SAMPLES).astype(np.float32)
    return cells if cells.ndim == 3 else np.dstack([cells] * 3)


def _unlike_the_rim(logs: Floats) -> Flags:
    """Where the colour differs from a plain border's, which uneven light may tilt."""
    rim = np.ones(logs.shape[:2], bool)
    rim[1:-1, 1:-1] = False
    plane = np.dstack([*np.indices(rim.shape), np.ones(rim.shape)]).astype(np.float32)
    gaps = np.abs(logs[rim] - np.median(logs[rim], axis=0)).max(axis=1)
    usual = gaps <= 3 * np.median(gaps)
    tilt = np.linalg.lstsq(plane[rim][usual], logs[rim][usual], rcond=None)[0]
    gaps = np.maximum.reduce(cv2.split(np.abs(logs - plane @ tilt)))
    unlike = gaps > max(LEAST_CONTRAST, 5 * np.median(gaps[rim]))
    return np.asarray(unlike & (unlike[rim].mean() < MOST_RIM_COVERED))


def _is_flatter(greys: Floats, mat: Flags, cloth: Flags) -> bool:
    """Tells a mat from the plain cloth around a motif, which is as wrinkled as the motif."""
    common = greys.mean(axis=0) + BLACK
    relative = (greys + BLACK) / common
    still = STILL_LEVELS / mean_inside(common, mat)
    return _shading(relative, mat) < max(still, 0.3 * _shading(relative, cloth))


def _shading(pictures: Floats, region: Flags) -> float:
    """The contrast that is coarser than noise and finer than the light's fall-off."""
    weight = region.astype(np.float32)
    covers = {sigma: blurred(weight, sigma) + np.float32(TINY) for sigma in (1, 2)}
    contrasts = []
    for picture in pictures:
        finer, coarser = (blurred(picture * weight, sigma) / covers[sigma] for sigma in covers)
        contrasts.append(mean_inside(np.abs(finer - coarser), region))
    return float(np.mean(contrasts))

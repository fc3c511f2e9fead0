"""Telling cloth from the table, on a thumbnail of the frame.

The table's colour is learned as a smooth field, so that uneven light and broad shadows divide
out. What is left is judged by colour, from the picture's own samples of table and of cloth.
"""

import cv2
import numpy as np

from hemlight.arrays import Flags, Floats, Image, Ints
from hemlight.native.colours import compare, density, encode, look_up

THUMBNAIL_PIXELS = 130_000
_CELL = 4
"""Thumbnail pixels along each side of a cell, the unit in which the table is surveyed."""
_BORDER_CELLS = 3
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SQUARE = np.ones((3, 3), np.uint8)


def thumbnail(frame: Image) -> Image:
    """A small BGR copy, made without reading most of the frame."""
    height, width = frame.shape[:2]
    step = max(1, round((height * width / THUMBNAIL_PIXELS) ** 0.5))
    small = cv2.resize(frame, (max(width // step, 1), max(height // step, 1)))
    return small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)


def clothness(picture: Image, empty_table: Image | None = None) -> Image:
    """For each pixel of a thumbnail, the chance that it is not the table, from 0 to 255."""
    if empty_table is not None:
        picture = _without_fixtures(picture, empty_table)
    cells = _shrunk(picture)
    mat, bare = _bare_cells(cells)
    codes = encode(picture, _field(cells, bare), mat)
    rows, columns = bare.shape
    samples = codes[_CELL // 2 :: _CELL, _CELL // 2 :: _CELL][:rows, :columns]
    return cv2.blur(look_up(codes, _cloth_table(samples, bare, mat)), (3, 3))


def _without_fixtures(picture: Image, empty_table: Image) -> Image:
    """Paint out whatever the empty table has too: markers, stains, its edge, a keyboard."""
    mat = np.median(empty_table[::8, ::8].reshape(-1, 3), axis=0)
    _, plain = _bare_cells(cells := _shrunk(empty_table), mat)
    field = cv2.resize(_field(cells, plain).astype(np.uint8), picture.shape[1::-1])
    fixed = cv2.dilate(_differs(empty_table, field, 14), _SQUARE)
    # A shadow or a change of light may fall on a fixture too, so allow it some latitude.
    unchanged = cv2.erode(~_differs(picture, empty_table, 28), _SQUARE)
    return cv2.copyTo(field, fixed & cv2.dilate(unchanged, _SQUARE), picture.copy())


def _differs(one: Image, other: Image, levels: int) -> Image:
    return ~cv2.inRange(cv2.absdiff(one, other), (0, 0, 0), (levels, levels, levels))


def _shrunk(picture: Image) -> Image:
    rows, columns = (side // _CELL for side in picture.shape[:2])
    whole = picture[: rows * _CELL, : columns * _CELL]
    # Two halvings average each cell, and are far quicker than one quartering.
    return cv2.resize(cv2.resize(whole, (2 * columns, 2 * rows)), (columns, rows))


def _bare_cells(cells: Image, mat: Floats | None = None) -> tuple[Floats, Flags]:
    """The mat's colour, and the cells that gentle changes of light join to the border."""
    border = np.ones(cells.shape[:2], bool)
    border[_BORDER_CELLS:-_BORDER_CELLS, _BORDER_CELLS:-_BORDER_CELLS] = False
    rim = np.flatnonzero(border)[::3]
    if mat is None:
        colours = cells.reshape(-1, 3)[rim]
        mat = np.sort(colours, axis=0)[len(rim) // 2]
    mat = mat.astype(np.float32)
    ray = (mat + 1) / np.linalg.norm(mat + 1)
    colours = cells.reshape(-1, 3).astype(np.float32)
    along = colours @ ray
    tint = np.square(colours) @ np.ones(3, np.float32) - along * along
    brightness = (along + 14) / (mat @ ray + 14)
    slope = cv2.morphologyEx(cv2.cvtColor(cells, cv2.COLOR_BGR2GRAY), cv2.MORPH_GRADIENT, _CROSS)
    alike = (tint < max(14**2, 9 * _quantile(tint[rim], 0.5))) & (abs(brightness - 1.12) < 0.67)
    gentle = slope.ravel() <= min(max(2.2 * _quantile(slope.ravel()[rim], 0.5), 7), 16)
    sure = alike & border.ravel() & (abs(brightness - 1) < 0.35)
    count, regions = cv2.connectedComponents(
        (alike & gentle).reshape(border.shape).view(np.uint8), connectivity=4
    )
    reached = np.zeros(count, bool)
    reached[regions.ravel()[sure]] = True
    reached[0] = False
    return mat, reached[regions] | sure.reshape(border.shape)


def _field(cells: Image, bare: Flags) -> Floats:
    """The table's colour in every cell, carried in under the garment from round about."""
    rows, columns = bare.shape
    weighted = cv2.copyTo(cv2.cvtColor(cells, cv2.COLOR_BGR2BGRA), bare.view(np.uint8))
    sums = cv2.resize(weighted.astype(np.float32), (columns // 2, rows // 2))
    near = cv2.blur(sums, (3, 3))
    middle = cv2.blur(near, (13, 13))
    sums = near + 0.02 * middle + 1e-4 * cv2.blur(middle, (41, 41))
    sums += 1e-7 * np.array(cv2.mean(near), np.float32) + 1e-20
    field = cv2.cvtColor(sums * (255 / sums[..., 3:]), cv2.COLOR_BGRA2BGR)
    return np.asarray(cv2.resize(field, (columns, rows)))


def _cloth_table(samples: Ints, bare: Flags, mat: Floats) -> Image:
    """The chance that each colour is cloth."""
    brightness, tint = compare(mat)
    level = float(np.linalg.norm(mat + 8))
    tints, shades = tint.take(samples), (brightness.take(samples) - 1) * level
    tint_spread = max(4, _quantile(tints[bare], 0.8))
    shade_spread = max(6, _quantile(abs(shades[bare]), 0.8))
    odd = (tints / tint_spread) ** 2 + (shades / shade_spread) ** 2 > 3.3**2
    solid = cv2.morphologyEx(odd.view(np.uint8), cv2.MORPH_CLOSE, _CROSS)
    core = cv2.erode(solid, _SQUARE)
    cloth = density(samples, core & odd) + np.float32(1e-5)
    table = density(samples, 1 - (cv2.dilate(core, _SQUARE, iterations=2) & odd))
    # Any colour that is the mat's, only darker, may be a shadow that the samples missed.
    shadow = np.clip(1 - tint * np.float32(1 / (2 * tint_spread + 8)), 0, 1)
    shadow *= np.square(np.clip(2 * brightness - 0.5, 0, 1)) * (brightness < 1.1)
    table += shadow * np.float32(0.3 / max(shadow.sum(), 1))
    return (255 * cloth / (cloth + table)).astype(np.uint8)


def _quantile(values: Floats | Ints, share: float) -> float:
    """As `np.quantile`, which takes ten times as long on so few values."""
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank]) if len(values) else 0.0

import functools

import cv2
import numpy as np
import pytest
import shapely

from hemlight.simulator.garments.laying import lay_garment

ORDINARY_CUTS = {"tshirt": 8, "jacket": 2, "longsleeve": 3}
MM_PER_PX = 1.6
CLOTH, MAT = (130, 60, 30), (200, 205, 200)


class Table:
    """A clean picture with a uniform scale, to which a test adds one difficulty."""

    mm_per_px, cloth, mat = MM_PER_PX, CLOTH, MAT

    @staticmethod
    @functools.cache
    def garment(name="tshirt", seed=None, degrees=0):
        seed = ORDINARY_CUTS.get(name, 5) if seed is None else seed
        laid = lay_garment(name, np.random.default_rng(seed))
        turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
        laid = laid.moved(lambda points: points @ turn)
        middle = np.reshape(laid.cloth.bounds, (2, 2)).mean(axis=0)
        return laid.moved(lambda points: points - middle + (960, 760))

    @staticmethod
    def empty(mat=MAT):
        return np.full((950, 1200, 3), mat, np.uint8)

    @staticmethod
    def put(picture, shape, paint=CLOTH):
        fine = np.zeros((950 * 3, 1200 * 3), np.uint8)
        points = (shapely.get_coordinates(shape.buffer(-0.2).exterior) / MM_PER_PX + 0.5) * 3 - 0.5
        cv2.fillPoly(fine, [(points * 16).round().astype(np.int32)], 255, shift=4)
        cover = cv2.resize(fine, (1200, 950), interpolation=cv2.INTER_AREA) / np.float32(255)
        painted = np.ascontiguousarray(np.broadcast_to(np.uint8(paint), picture.shape))
        return cv2.blendLinear(painted, picture, cover, 1 - cover)

    def photo(self, garment=None, cloth=CLOTH, mat=MAT):
        return self.put(self.empty(mat), (garment or self.garment()).cloth, cloth)


@pytest.fixture(scope="session")
def table():
    return Table()

"""Cloth of known smoothness, and its pictures under raking light."""

from hemlight.simulator.cloth.fabric import DYES, Cloth, make_cloth, on_mat, sewn
from hemlight.simulator.cloth.studio import Studio
from hemlight.simulator.cloth.wrinkles import KINDS, wrinkle_heights

__all__ = ["DYES", "KINDS", "Cloth", "Studio", "make_cloth", "on_mat", "sewn", "wrinkle_heights"]

"""Patterns for trousers, shorts and skirts."""

from dataclasses import dataclass

import numpy as np
import shapely
from numpy.random import Generator

from hemlight.arrays import Points
from hemlight.simulator.garments.pattern import (
    Half,
    arch,
    curve,
    ease,
    length_of,
    sometimes,
    width_at,
)


@dataclass(frozen=True)
class TrouserRanges:
    """How a family of trousers is cut. Lengths are shares of the hip, and angles are degrees."""

    leg: tuple[float, float]
    bottom: tuple[float, float]
    splay: tuple[float, float]
    rib_chance: float
    shortest_leg_mm: float = 60

    def __call__(self, rng: Generator) -> "TrouserCut":
        hip = rng.uniform(280, 600)
        leg = max(hip * rng.uniform(*self.leg), self.shortest_leg_mm)
        bottom = hip * rng.uniform(*self.bottom)
        return TrouserCut(
            waist=hip * rng.uniform(0.66, 0.95),
            hip=hip,
            rise=hip * (rng.uniform(0.42, 0.7) + sometimes(rng, 0.12, 0, 0.25)),
            waist_drop=hip * rng.uniform(-0.025, 0.05),
            waistband=hip * sometimes(rng, 0.5, 0.06, 0.14),
            leg=leg,
            knee=(hip / 2 + bottom) / 2 * (1 - rng.uniform(0, 0.1) * leg / hip),
            bottom=bottom,
            rib=sometimes(rng, self.rib_chance, 0.15, 0.4),
            splay=np.radians(rng.uniform(*self.splay)),
        )


@dataclass(frozen=True)
class TrouserCut:
    waist: float
    hip: float
    rise: float
    waist_drop: float
    waistband: float
    leg: float
    knee: float
    bottom: float
    rib: float
    splay: float

    def flat_measures(self) -> dict[str, float]:
        outer, inner = self._edges()
        seam, crotch = shapely.LineString(outer), shapely.Point(inner[0])
        beside = seam.project(crotch)
        heading = np.diff(shapely.get_coordinates(seam.interpolate([beside - 30, beside + 30])).T)
        down = heading.ravel() / np.linalg.norm(heading)
        frame = np.array([[down[1], down[0]], [-down[0], down[1]]])
        leg_outer, leg_inner = ((edge - inner[0]) @ frame for edge in (outer, inner))
        return {
            "length": length_of(outer),
            "bottom": float(np.linalg.norm(outer[-1] - inner[-1])),
            "hip": width_at(outer, self.rise - 80),
            "waist": self.waist,
            "crotch": self.rise,
            "thigh": (width_at(leg_outer, 25) - width_at(leg_inner, 25)) / 2,
            "inseam": length_of(inner),
        }

    def lay_half(self, rng: Generator, sloppiness: float) -> Half:
        swing = np.radians(rng.normal(0.3, 1.2)) * sloppiness
        knee_swing = np.radians(rng.normal(0, 1.2)) * sloppiness
        outer, inner = (self._swung(edge, swing, knee_swing) for edge in self._edges())
        waist_line = arch(outer[0], self.waist_drop)
        return Half(
            pieces=[np.vstack([waist_line, outer, inner[::-1]])],
            landmarks={
                "hem_inner": inner[-1],
                "hem_outer": outer[-1],
                "waist": outer[0],
                "crotch": inner[0],
            },
            seams=[np.add(waist_line, (0, 24)), np.array([waist_line[0], inner[0]])],
        )

    def _edges(self) -> tuple[Points, Points]:
        down = np.array([np.sin(self.splay), np.cos(self.splay)])
        out = np.array([down[1], -down[0]])
        crotch = np.array([0, self.rise])
        top = crotch + out * self.hip / 4
        stations = [
            (top + down * self.leg * share, width / 2)
            for share, width in (
                (0.5, self.knee),
                (0.88, self.bottom),
                (0.92, self.bottom * (1 - self.rib)),
                (1.0, self.bottom * (1 - self.rib)),
            )
        ]
        seat = top + out * self.hip / 4 - down * 0.2 * self.rise
        seat[0] = max(seat[0], self.waist / 2)
        outer = curve(
            (self.waist / 2, 0),
            (self.waist / 2, min(self.waistband, seat[1] / 2) + 0.01),
            seat,
            *(centre + out * half for centre, half in stations),
        )
        return outer, curve(crotch, *(centre - out * half for centre, half in stations))

    def _swung(self, edge: Points, swing: float, knee_swing: float) -> Points:
        """Cloth swings by shearing, so each edge turns by itself and keeps its length."""
        below = (edge[1:, 1] - self.rise) / self.hip
        angle = swing * ease(below / 0.3) + knee_swing * ease(below / 0.5 - 1)
        steps = np.diff(edge @ (1, 1j)) * np.exp(-1j * angle)
        return np.cumsum(np.vstack([edge[:1], np.column_stack([steps.real, steps.imag])]), axis=0)


def cut_skirt(rng: Generator) -> "SkirtCut":
    waist = rng.uniform(240, 460)
    length = max(waist * (rng.uniform(0.75, 1.7) + sometimes(rng, 0.3, 0, 1.2)), 250)
    seat = waist * rng.uniform(1.12, 1.36)
    flare = np.radians(
        rng.uniform(-4, 7) + sometimes(rng, 0.5, 3, 28) * min(1, 1.3 * waist / length)
    )
    seat_y = min(waist * rng.uniform(0.3, 0.55), 0.6 * length)
    seat = max(seat, waist + 2 * seat_y * np.tan(flare))
    hem = max(seat + 2 * (length - seat_y) * np.tan(flare), 1.08 * waist)
    return SkirtCut(
        side=curve(
            (waist / 2, 0),
            (waist / 2, sometimes(rng, 0.5, 15, 60) + 0.01),
            (seat / 2, seat_y),
            (hem / 2, length),
        ),
        waist_drop=waist * rng.uniform(-0.02, 0.07),
        hem_drop=hem * (max(flare, 0) * rng.uniform(0.1, 0.35) + rng.uniform(-0.005, 0.035)),
        pleats=sometimes(rng, 0.35, 1, 6),
    )


@dataclass(frozen=True)
class SkirtCut:
    side: Points
    waist_drop: float
    hem_drop: float
    pleats: float

    def flat_measures(self) -> dict[str, float]:
        return {
            "length": length_of(self.side),
            "waist": 2 * self.side[0, 0],
            "hip": width_at(self.side, 200),
            "hem": 2 * self.side[-1, 0],
        }

    def lay_half(self, rng: Generator, sloppiness: float) -> Half:
        waist_line = arch(self.side[0], self.waist_drop)
        hem_line = arch(self.side[-1], self.hem_drop)
        hem_line[1:-1, 1] += rng.uniform(-1, 1, len(hem_line) - 2) * self.pleats * sloppiness**0.5
        return Half(
            pieces=[np.vstack([waist_line, self.side, hem_line[::-1]])],
            landmarks={"hem": self.side[-1], "waist": self.side[0]},
            seams=[np.add(waist_line, (0, 24)), hem_line - (0, 20)],
        )

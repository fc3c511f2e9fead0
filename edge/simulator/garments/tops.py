"""Patterns for T-shirts, long sleeves and jackets."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import shapely
from numpy.random import Generator

from hemlight.arrays import Floats, Points
from hemlight.simulator.garments.pattern import Half, arch, curve, ease, sometimes, width_at

Range = tuple[float, float]


@dataclass(frozen=True)
class TopRanges:
    """How a family of tops is cut. Lengths are shares of the chest, and angles are degrees."""

    length: Range
    sleeve: Range
    sleeve_angle: Range
    cuff_of_biceps: Range
    collar_chance: float
    rib_chance: float
    swing: Range

    def __call__(self, rng: Generator) -> "TopCut":
        chest = rng.uniform(300, 680)
        neck = chest * rng.uniform(0.3, 0.46) + sometimes(rng, 0.15, 0, 0.16) * chest
        shoulder = chest * (rng.uniform(0.8, 0.98) + sometimes(rng, 0.2, 0, 0.14))
        slope = np.radians(rng.uniform(10, 27))
        length = chest * rng.uniform(*self.length)
        hem = chest * rng.uniform(0.9, 1.1) * (1 + sometimes(rng, 0.12, 0, 0.2))
        collar = sometimes(rng, self.collar_chance, 0.04, 0.13) * (1 + sometimes(rng, 0.15, 0, 1.5))
        rib = sometimes(rng, self.rib_chance, 0.05, 0.2)
        return TopCut(
            neck=np.array([neck / 2, 0]),
            shoulder=np.array([shoulder / 2, (shoulder - neck) / 2 * np.tan(slope)]),
            chest=chest,
            armhole=min(chest * rng.uniform(0.34, 0.48), 0.42 * length),
            waist=(chest + hem) / 2 * (1 - sometimes(rng, 0.5, -0.02, 0.17)),
            hem=hem,
            length=length,
            neck_drop=chest * (-collar or rng.uniform(0.005, 0.07)),
            neck_squareness=rng.uniform(2, 7) if collar else rng.uniform(1.8, 3),
            hem_drop=chest * (rng.uniform(-0.01, 0.025) + sometimes(rng, 0.25, 0, 0.09)),
            hem_vent=chest * sometimes(rng, self.collar_chance / 2, 0.02, 0.1),
            rib=rib,
            sleeve=chest * rng.uniform(*self.sleeve),
            sleeve_angle=max(np.radians(rng.uniform(*self.sleeve_angle)), slope + 0.1),
            sleeve_cap=np.radians(sometimes(rng, 0.5, 0, 10)),
            cuff_of_biceps=rng.uniform(*self.cuff_of_biceps),
            swing=self.swing,
        )


@dataclass(frozen=True)
class TopCut:
    neck: Floats
    shoulder: Floats
    chest: float
    armhole: float
    waist: float
    hem: float
    length: float
    neck_drop: float
    neck_squareness: float
    hem_drop: float
    hem_vent: float
    rib: float
    sleeve: float
    sleeve_angle: float
    sleeve_cap: float
    cuff_of_biceps: float
    swing: Range
    hem_squareness: float = 2

    def restyled(self, rng: Generator) -> Self:
        """With one of a deep neckline, a shirt's tails, dropped shoulders or level sleeves."""
        style = rng.integers(4)
        if style == 0:
            return replace(
                self,
                neck_drop=self.chest * rng.uniform(0.07, 0.24),
                neck_squareness=rng.uniform(1, 3.5),
            )
        if style == 1:
            return replace(
                self,
                hem_drop=self.chest * rng.uniform(0.07, 0.2),
                hem_squareness=rng.uniform(2, 5),
                rib=0,
            )
        slope = np.radians(rng.uniform(8, 24) if style == 2 else rng.uniform(0, 8))
        half = self.chest * rng.uniform(0.48, 0.62 if style == 2 else 0.53)
        return replace(
            self,
            shoulder=np.array([half, (half - self.neck[0]) * np.tan(slope)]),
            sleeve_angle=slope + sometimes(rng, 0.6, 0, 0.3),
            sleeve_cap=0,
        )

    def flat_measures(self) -> dict[str, float]:
        side, hem_line = self._side(), self._hem_line()
        outer, inner = self._sleeve(0, 0, 1)
        length = float(np.interp(self.neck[0], *hem_line.T))
        opening = float(np.linalg.norm(outer[-1] - inner[-1]))
        return {
            "chest": width_at(side, side[0, 1] + 25),
            "length": length,
            "waist": width_at(side, 0.6 * self.length),
            "hem": 2 * side[-1, 0],
            "hip": 2 * side[-1, 0],
            "shoulder": 2 * self.shoulder[0],
            "neck": 2 * self.neck[0],
            "sleeve": self._sleeve_length(),
            "sleeve_opening": opening,
            "wrist": opening,
            "biceps": shapely.LineString(outer).distance(shapely.Point(side[0])),
        }

    def lay_half(self, rng: Generator, sloppiness: float) -> Half:
        reach = self.sleeve / self.chest
        careless = (rng.uniform(0, 7) * reach - sometimes(rng, 0.2, 0, 12)) * (sloppiness - 1)
        swing = np.radians(rng.uniform(*self.swing) + careless)
        elbow = np.radians(rng.normal(2, 3)) * sloppiness * reach
        spread = rng.uniform(0.02, 0.1) * sloppiness
        slumps = sloppiness > 1 and rng.random() < 0.55
        if slumps:  # the sleeve's head rounds off, beyond the seam
            spread += rng.uniform(0, 0.5) * min(reach, 1)
        outer, inner = self._sleeve(swing, elbow, spread)
        side, hem_line = self._side(), self._hem_line()
        # A careless swing bunches the cloth under the arm, where a careful one lays it over.
        bunching = rng.uniform(0.6, 1) * min(1, 3 * (sloppiness - 1))
        fading = 1 - ease(np.linalg.norm(inner - inner[0], axis=1) / rng.uniform(300, 700))
        inner = inner + bunching * fading[:, None] * (side[0] - inner[0])
        neck_line = arch(self.neck, self.neck_drop, self.neck_squareness)
        if slumps and self.neck_drop < 0:  # and a collar leans in, to meet the shoulder gently
            lean = min(-self.neck_drop * rng.uniform(0.3, 1.5), 0.6 * self.neck[0])
            neck_line = np.array([neck_line[0], (self.neck[0] - lean, self.neck_drop), self.neck])
        within_body = np.array([[0.5 * self.shoulder[0], 0.5 * side[0, 1]]])
        return Half(
            pieces=[
                np.vstack([neck_line, self.shoulder, side, hem_line[::-1]]),
                np.vstack([outer, inner[::-1], within_body]),
            ],
            landmarks={
                "hem": side[-1],
                "armpit": side[0],
                "cuff_inner": inner[-1],
                "cuff_outer": outer[-1],
                "shoulder": self.shoulder,
                "neck": self.neck,
            },
            seams=[
                hem_line - (0, 22),
                curve(self.shoulder, (0.85 * self.shoulder[0], 0.7 * side[0, 1]), side[0]),
                arch(self.neck, 0.18 * self.chest),
            ],
        )

    def _side(self) -> Points:
        armpit_y = self.shoulder[1] + self.armhole
        rib_y = self.length - 0.12 * self.chest
        side = curve(
            (self.chest / 2, armpit_y),
            (self.waist / 2, 0.55 * armpit_y + 0.45 * rib_y),
            (self.hem / 2, rib_y),
            (self.hem / 2, self.length),
        )
        side[:, 0] *= 1 - self.rib * ease((side[:, 1] - rib_y) / (0.1 * self.chest) + 0.4)
        return side

    def _hem_line(self) -> Points:
        line = arch(self._side()[-1], self.hem_drop, self.hem_squareness)
        line[:, 1] -= self.hem_vent * (1 - ease(np.linspace(0, 4, len(line))))
        return line

    def _sleeve_length(self) -> float:
        """No shorter than leaves some cloth under the arm."""
        heading = np.array([np.cos(self.sleeve_angle), np.sin(self.sleeve_angle)])
        return max(self.sleeve, float((self._side()[0] - self.shoulder) @ heading) + 25)

    def _outer_edge(self, swing: float, elbow: float, spread: float) -> tuple[Points, Points]:
        """The sleeve's outer edge, which keeps its length however it bends, and its normals."""
        share = np.linspace(0, 1, 61)
        length = self._sleeve_length()
        angle = self.sleeve_angle - self.sleeve_cap * (1 - ease(share * length / self.armhole * 2))
        angle += swing * ease(share * length / self.armhole / spread + 1e-9)
        angle += elbow * ease(2 * share - 0.5)
        heading = np.column_stack([np.cos(angle), np.sin(angle)])
        steps = np.vstack([self.shoulder, heading[1:] * length / 60])
        return np.cumsum(steps, axis=0), heading[:, ::-1] * (-1, 1)

    def _sleeve(self, swing: float, elbow: float, spread: float) -> tuple[Points, Points]:
        flat = shapely.LineString(self._outer_edge(0, 0, 1)[0])
        armpit = shapely.Point(self._side()[0])
        outer, inward = self._outer_edge(swing, elbow, spread)
        share = np.linspace(0, 1, 40)
        places = 60 * np.interp(share, [0, 1], [flat.project(armpit, normalized=True), 1])
        under_arm = flat.length - flat.project(armpit)
        taper = min(1 - self.cuff_of_biceps, 0.35 * under_arm / flat.distance(armpit))
        widths = flat.distance(armpit) * (1 - taper * share)
        widths *= 1 - 1.5 * self.rib * ease(8 * share - 6.5)
        x, y, inward_x, inward_y = (
            np.interp(places, np.arange(61), values) for values in (*outer.T, *inward.T)
        )
        return outer, np.column_stack([x + widths * inward_x, y + widths * inward_y])

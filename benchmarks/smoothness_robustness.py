"""What must not change a grade, what six replicas are worth, and what must get no grade."""

from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np

from benchmarks.smoothness_scenes import MM_PER_PX, SHAPE, STUDIO, Scenes, accuracies
from hemlight.simulator.cloth import DYES, KINDS, sewn
from hemlight.smoothness import grade
from hemlight.smoothness.grades import GRADES

RELIEFS = 108
TURNS = (30, 45, 90)


def colours(data, seed):
    """The starter model, on one relief in each dye."""
    scenes = Scenes(data, seed, 2)
    gaps, flat = defaultdict(list), []
    for index in range(RELIEFS):
        heights = scenes.heights(GRADES[index % len(GRADES)])
        sweeps = [scenes.pictures(scenes.cloth(heights, dye)) for dye in DYES]
        for tone in ("gamma", "srgb"):
            gradings = [grade(pictures, MM_PER_PX, tone=tone) for pictures in sweeps]
            gaps[tone].append(
                np.ptp(np.array([(g.grade, g.score) for g in gradings], float), axis=0)
            )
        printed = scenes.cloth(np.zeros(SHAPE, np.float32), scenes.pick(list(DYES)[2:]))
        flat.append(grade(scenes.pictures(printed), MM_PER_PX).grade)
    print(f"{RELIEFS} simulated reliefs, each in {', '.join(DYES)}; sRGB pictures")
    for tone, values in gaps.items():
        grades, scores = np.transpose(values)
        print(
            f"  read as {tone:5}: all five within half a grade in {np.mean(grades <= 0.5):.1%}; "
            f"their scores span {np.nanmean(scores):.2f} on average, {np.nanmax(scores):.2f} at most"
        )
    print(f"  flat printed cloth grades 4.5 or 5 in {np.mean(np.array(flat, float) >= 4.5):.1%}")


def changes(data, seed):
    """The starter model, on one cloth that is turned, seen coarsely, or sewn."""
    scenes = Scenes(data, seed, 3)
    disc = cv2.circle(np.zeros(SHAPE, np.uint8), (380, 380), 378, 1, cv2.FILLED)
    moves = defaultdict(list)
    for index in range(RELIEFS):
        cloth = scenes.cloth(scenes.heights(GRADES[index % len(GRADES)]), scenes.pick(DYES))
        pictures = scenes.pictures(cloth)
        score = _score(pictures)
        turned = scenes.pictures(_turned(cloth, scenes.pick(TURNS)))
        moves["turning the cloth"].append(_score(turned, mask=disc) - _score(pictures, mask=disc))
        halved = {
            angle: cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            for angle, picture in pictures.items()
        }
        moves["halving the resolution"].append(_score(halved, 2 * MM_PER_PX) - score)
        moves["a seam, pocket and buttons"].append(_score(scenes.pictures(sewn(cloth))) - score)
    print(f"{RELIEFS} simulated cloths in any dye: how far the score moves (mean, most)")
    for name, values in moves.items():
        print(f"  {name:28}{np.mean(np.abs(values)):6.2f}{np.max(np.abs(values)):6.2f}")


def replicas(data, seed):
    """Six models, each anchored on one kind of wrinkle and scored on the other kinds."""
    scenes = Scenes(data, seed, 4)
    models = {kind: scenes.anchored_model(kind) for kind in KINDS}
    rows = defaultdict(list)
    for index in range(3 * RELIEFS):
        true_grade, kind = GRADES[index % len(GRADES)], scenes.pick(KINDS)
        heights = scenes.heights(true_grade + scenes.random.uniform(-0.25, 0.25), kind)
        pictures = scenes.pictures(scenes.cloth(heights, scenes.pick(DYES)))
        for anchored_kind in models.keys() - {kind}:
            result = grade(pictures, MM_PER_PX, model=models[anchored_kind])
            rows[anchored_kind].append((true_grade, result.grade, result.low, result.high))
    print(f"{3 * RELIEFS} simulated specimens in any dye, anchored from six white replicas")
    print(f"  {'replicas':12}{'exact':>9}{'0.5':>9}{'1':>9}   interval holds")
    for kind in KINDS:
        truth, grades, low, high = np.array(rows[kind], float).T
        print(
            f"  {kind:12}{accuracies(grades, truth)}{np.mean((low <= truth) & (truth <= high)):12.1%}"
        )


def faults(data, seed):
    """How often spoilt pictures are refused, and how often they pass as smoother than they are."""
    scenes = Scenes(data, seed, 5)
    models = {"starter": None, "anchored": scenes.anchored_model()}
    outcomes = defaultdict(list)
    for _ in range(RELIEFS // 2):
        cloth = scenes.any_cloth(scenes.pick(DYES), GRADES[:-2])
        good = scenes.pictures(cloth)
        fair = {name: _score(good, model=model) for name, model in models.items()}
        for fault, pictures, options in _spoilt(cloth, good, scenes):
            scores = np.array(
                [_score(pictures, model=m, **options) - fair[n] for n, m in models.items()]
            )
            outcomes[fault].append(np.column_stack([np.isnan(scores), scores > 0.5]).ravel())
    print(f"{RELIEFS // 2} simulated cloths: refused, and graded over half a grade too smooth")
    print(f"  {'':36}{'starter':>14}{'anchored':>14}")
    for fault, values in outcomes.items():
        print(f"  {fault:36}" + "".join(f"{share:7.0%}" for share in np.mean(values, axis=0)))


def _spoilt(cloth, good, scenes):
    def retaken(**changes):
        return scenes.pictures(cloth, replace(STUDIO, **changes))

    yield "none", good, {}
    yield "blown out", retaken(exposure=12), {}
    yield "too dark", retaken(exposure=0.0005), {}
    for blur_mm in (1, 2, 4):
        yield f"lens blurs by {blur_mm} mm", retaken(defocus_mm=blur_mm), {}
    yield "files blurred by 2 mm", {a: cv2.GaussianBlur(p, (0, 0), 4) for a, p in good.items()}, {}
    for shift_mm in (2, 4, 10):
        shifted = np.roll(good[180], round(shift_mm / MM_PER_PX), scenes.pick((0, 1)))
        yield f"moved by {shift_mm} mm", good | {180: shifted}, {}
    yield "one light off", good | {90: STUDIO.photograph(cloth, None, scenes.random)}, {}
    yield "light stuck once", good | {180: STUDIO.photograph(cloth, 90, scenes.random)}, {}
    yield "light never moved", {a: STUDIO.photograph(cloth, 0, scenes.random) for a in good}, {}
    yield "angles counted clockwise", {-angle: picture for angle, picture in good.items()}, {}
    room = replace(STUDIO, room_light=2, exposure=0.15)
    swamped = scenes.pictures(cloth, room)
    yield (
        "room light, lights-off picture",
        swamped,
        {"lights_off": room.photograph(cloth, None, scenes.random)},
    )
    yield "room light, no such picture", swamped, {}


def _score(pictures, mm_per_px=MM_PER_PX, **options):
    return grade(pictures, mm_per_px, **options).score or np.nan


def _turned(cloth, degrees):
    turn = cv2.getRotationMatrix2D((379.5, 379.5), degrees, 1)
    heights, albedo = (
        cv2.warpAffine(each, turn, SHAPE, None, cv2.INTER_LANCZOS4, cv2.BORDER_REFLECT)
        for each in (cloth.heights_mm, cloth.albedo)
    )
    return replace(cloth, heights_mm=heights, albedo=albedo)

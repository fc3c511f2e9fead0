"""What must not change a grade, what six replicas are worth, and what must get no grade."""

from collections import Counter, defaultdict
from dataclasses import replace

import cv2
import numpy as np

from benchmarks.smoothness.scenes import MM_PER_PX, SHAPE, STUDIO, Scenes, accuracies
from hemlight.simulator.cloth import DYES, KINDS, Studio, make_cloth, on_mat, sewn, wrinkle_heights
from hemlight.smoothness import grade
from hemlight.smoothness.grades import GRADES

RELIEFS = 108
TURNS = (30, 45, 90)
LIGHTS = ((0, 90), (45, 135), (0, 120, 240), (0, 90, 180), (0, 90, 180, 270), range(15, 360, 60))
MAT_MM = 60
MAT_PX = round(MAT_MM / MM_PER_PX)


def colours(data, seed):
    """The starter model, on one relief in each dye."""
    scenes = Scenes(data, seed, 2)
    gaps, flat, two_lights = defaultdict(list), [], defaultdict(list)
    for index in range(RELIEFS):
        heights = scenes.heights(GRADES[index % len(GRADES)])
        sweeps = [scenes.pictures(scenes.cloth(heights, dye)) for dye in DYES]
        for tone in ("gamma", "srgb"):
            gradings = [grade(pictures, MM_PER_PX, tone=tone) for pictures in sweeps]
            gaps[tone].append(
                np.ptp(np.array([(g.grade, g.score) for g in gradings], float), axis=0)
            )
        pairs = [_score({angle: pictures[angle] for angle in (0, 90)}) for pictures in sweeps]
        for dye, score in zip(DYES, pairs, strict=True):
            two_lights[dye].append(score - pairs[0])
        printed = scenes.cloth(np.zeros(SHAPE, np.float32), scenes.pick(list(DYES)[2:]))
        flat.append(grade(scenes.pictures(printed), MM_PER_PX).grade)
    print(f"{RELIEFS} simulated reliefs, each in {', '.join(DYES)}; sRGB pictures")
    for tone, values in gaps.items():
        grades, scores = np.transpose(values)
        print(
            f"  read as {tone:5}: all five within half a grade in {np.mean(grades <= 0.5):.1%}; "
            f"scores span {np.nanmean(scores):.2f} on average, {np.nanmax(scores):.2f} at most"
        )
    print(f"  flat printed cloth grades 4.5 or 5 in {np.mean(np.array(flat, float) >= 4.5):.1%}")
    for dye, moves in two_lights.items():
        print(
            f"  two lights on {dye:8} {np.mean(np.isnan(moves)):4.0%} refused, "
            f"{np.mean(np.abs(moves) > 0.5):.0%} over half a grade from white"
        )


def changes(data, seed):
    """The starter model, on one cloth that is turned, seen coarsely, or sewn."""
    scenes = Scenes(data, seed, 3)
    disc = cv2.circle(np.zeros(SHAPE, np.uint8), (380, 380), 378, 1, cv2.FILLED)
    middle = np.pad(np.ones(np.subtract(SHAPE, 2 * MAT_PX), bool), MAT_PX)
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
        framed = scenes.pictures(on_mat(cloth, MAT_MM))
        moves["a mat around it, no mask"].append(_score(framed) - _score(pictures, mask=middle))
    print(f"{RELIEFS} simulated cloths in any dye: how far the score moves")
    print(f"  {'':28}{'mean':>6}{'most':>6}{'refused':>9}")
    for name, values in moves.items():
        sizes, refused = np.abs(values), np.isnan(values).sum()
        print(f"  {name:28}{np.nanmean(sizes):6.2f}{np.nanmax(sizes):6.2f}{refused:9}")


def folds(data, seed):
    """Smooth, masked cloth with a packing fold, which must not pass where a crease would not."""
    scenes = Scenes(data, seed, 8)
    random, model, whole = scenes.random, scenes.anchored_model(), np.ones(SHAPE, bool)
    y, x = (np.indices(SHAPE, np.float32) - SHAPE[0] / 2) * MM_PER_PX
    rows = []
    for _ in range(RELIEFS):
        cloth = scenes.any_cloth(scenes.pick(DYES), GRADES[-2:])
        turn, offset, height, width = random.uniform((0, -120, 0.6, 1), (np.pi, 120, 2, 3))
        across = (x * np.cos(turn) + y * np.sin(turn) - offset) / width
        ridge = np.float32(height * np.exp(-np.minimum(across**2 / 2, 30)))
        pictures = scenes.pictures(replace(cloth, heights_mm=cloth.heights_mm + ridge))
        as_seam, as_crease = (
            grade(pictures, MM_PER_PX, model=model, mask=whole, has_seams=has_seams)
            for has_seams in (True, False)
        )
        if not (as_seam.reasons or as_crease.reasons):
            rows.append((as_seam.score - as_crease.score > 0.25, as_seam.low > as_crease.low))
    mistaken, flattered = np.sum(rows, axis=0)
    print(
        f"{len(rows)} simulated packing folds: {mistaken} look like seams, "
        f"and {flattered} get a higher `low` than they would as creases"
    )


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
        held = np.mean((low <= truth) & (truth <= high))
        print(f"  {kind:12}{accuracies(grades, truth)}{held:12.1%}")


def rigs(data, seed):
    """Good pictures from rigs and cameras of all sorts, which should all get a grade."""
    scenes = Scenes(data, seed, 7)
    random, errors, refusals = scenes.random, [], Counter()
    for index in range(2 * RELIEFS):
        true_grade, mm_per_px = GRADES[index % len(GRADES)], random.uniform(0.3, 1.4)
        angles, kind = scenes.pick(LIGHTS), scenes.pick(KINDS)
        heights = wrinkle_heights(true_grade, kind, (600, 600), mm_per_px, random)
        dye = "white" if len(angles) == 2 else scenes.pick(DYES)
        studio = Studio(
            elevation=random.uniform(10, 35),
            distance_mm=random.uniform(800, 2000),
            full_well=random.uniform(2000, 20000),
            srgb=bool(random.integers(2)),
        )
        cloth = make_cloth(heights, mm_per_px, random, dye, scenes.pick(scenes.weaves))
        pictures = studio.sweep(cloth, random, angles)
        if random.integers(2):
            pictures = {a: cv2.imdecode(cv2.imencode(".jpg", p)[1], 1) for a, p in pictures.items()}
        tone = "srgb" if studio.srgb else "linear"
        grading = grade(pictures, mm_per_px, light_elevation=studio.elevation, tone=tone)
        refusals.update(grading.reasons)
        errors += [] if grading.reasons else [abs(grading.score - true_grade)]
    print(
        f"{2 * RELIEFS} simulated rigs, starter model: of the {len(errors)} graded, "
        f"{np.mean(np.less_equal(errors, 0.5)):.1%} score within 0.5, worst {max(errors):.2f}"
    )
    for reason, count in refusals.most_common():
        print(f"  {count} refused: {reason}")


def faults(data, seed):
    """How often spoilt pictures are refused, and how often they get a wrong grade."""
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
            outcomes[fault].append(
                np.column_stack([np.isnan(scores), np.abs(scores) > 0.5]).ravel()
            )
    print(f"{RELIEFS // 2} simulated cloths: refused, and graded over half a grade wrongly")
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
    yield "room light 20 times the strip's", retaken(room_light=20, exposure=0.02), {}
    yield "room light a third of the strip's", retaken(room_light=1 / 3), {}


def _score(pictures, mm_per_px=MM_PER_PX, **options):
    return grade(pictures, mm_per_px, **options).score or np.nan


def _turned(cloth, degrees):
    turn = cv2.getRotationMatrix2D((379.5, 379.5), degrees, 1)
    heights, albedo = (
        cv2.warpAffine(each, turn, SHAPE, None, cv2.INTER_LANCZOS4, cv2.BORDER_REFLECT)
        for each in (cloth.heights_mm, cloth.albedo)
    )
    return replace(cloth, heights_mm=heights, albedo=albedo)

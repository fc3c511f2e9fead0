"""How right a calibration is: on real views, and on simulated ones whose truth is known."""

import argparse
import time
import timeit
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from hemlight.arrays import Floats, Points
from hemlight.calibration.board import DICTIONARY, SQUARES, Board
from hemlight.calibration.camera import Calibration
from hemlight.calibration.fit import MIN_VIEWS, calibrate
from hemlight.calibration.views import View, find_board
from hemlight.errors import HemlightError
from hemlight.photos import read_photo
from hemlight.simulator.board import held_up, lying_on_table, photograph

DATA = Path(__file__).parents[2] / "shared" / "data" / "calibration"
REAL = {
    "chessboard": (Board(SQUARES, (250, 175)), 535.92),
    "charuco": (Board((5, 7), (200, 280), "6X6_250"), 454.64),
}
FRAME = (4608, 2592)
TABLE_PLACES = [(0.5, 0.5), (0.12, 0.2), (0.88, 0.2), (0.88, 0.8), (0.12, 0.8)]
HELD_PLACES = [(x, y) for x in (0.16, 0.39, 0.61, 0.84) for y in (0.27, 0.5, 0.73)]


@dataclass(frozen=True)
class Site:
    """A simulated camera, and what it saw of an A4 board."""

    truth: Calibration
    board: Board
    held: list[View]
    lying: list[View]
    finding_s: float


def simulate_site(seed: int) -> Site:
    rng = np.random.default_rng(seed)
    focal, k1 = rng.uniform(3200, 4200), rng.uniform(-0.25, 0.12)
    centre_x, centre_y = np.divide(FRAME, 2) + rng.normal(0, 30, 2)
    k2 = 1.2 * k1**2 + rng.uniform(-0.04, 0.08)
    truth = Calibration(
        FRAME,
        np.array([[focal, 0, centre_x], [0, focal, centre_y], [0, 0, 1]]),
        np.array([k1, k2, *rng.normal(0, 0.0007, 2), rng.uniform(-0.01, 0.04)]),
        rng.normal(0, np.radians(3), 3),
        np.array([0, 0, 1600 * focal / FRAME[0]]),
    )
    width, height = rng.uniform(0.97, 1.0) * rng.normal([250, 175], [0.7, 0.5])
    board = Board(SQUARES, (width, height), DICTIONARY if seed % 2 else None, thickness_mm=3)
    bow_mm = rng.uniform(0, 0.5)
    poses = [held_up(truth, place, rng, rng.uniform(15, 40)) for place in HELD_PLACES]
    poses += [lying_on_table(truth, board, place, rng.uniform(-15, 15)) for place in TABLE_PLACES]
    views, finding_s = [], 0.0
    for index, pose in enumerate(poses):
        flexed_mm = bow_mm + rng.uniform(0, 0.1)  # which the fit does not model
        photo = photograph(board, pose, rng, flexed_mm, rng.uniform(0.8, 2), rng.uniform(2, 6))
        start = time.perf_counter()
        views.append(find_board(photo, board, f"view {index}"))
        finding_s += time.perf_counter() - start
    held = len(HELD_PLACES)
    return Site(truth, board, views[:held], views[held:], finding_s / len(views))


def spans_px(camera: Calibration, length_mm: float) -> tuple[Points, Points]:
    """The ends of spans of one length, anywhere in the picture and at any angle."""
    rng = np.random.default_rng(0)
    starts = rng.uniform(0.02, 0.98, (3000, 2)) * camera.image_size
    angles = rng.uniform(0, 2 * np.pi, len(starts))
    offsets = length_mm * np.column_stack([np.cos(angles), np.sin(angles)])
    ends = camera.to_px(camera.to_mm(starts) + offsets)
    inside = (np.abs(ends / camera.image_size - 0.5) < 0.48).all(axis=1)
    return starts[inside], ends[inside]


def errors_mm(fitted: Calibration, truth: Calibration, length_mm: float) -> Floats:
    starts, ends = map(fitted.to_mm, spans_px(truth, length_mm))
    return np.abs(np.linalg.norm(ends - starts, axis=1) - length_mm)


def plain_opencv(site: Site) -> Calibration:
    """The usual recipe: `calibrateCamera`, and the pose that it gives one view on the table."""
    views = [view for view in (site.lying[0], *site.held) if view.shows_board]
    corners = np.pad(site.board.corners_mm, ((0, 0), (0, 1))).astype(np.float32)
    _, matrix, distortion, rotations, translations = cv2.calibrateCamera(
        [corners[view.corner_ids] for view in views],
        [view.corners_px.astype(np.float32) for view in views],
        FRAME,
        None,
        None,
    )
    below = site.board.thickness_mm * cv2.Rodrigues(rotations[0])[0][:, 2:]
    return Calibration(FRAME, matrix, distortion, rotations[0], translations[0] + below)


def report_real(data: Path) -> None:
    for name, (board, reference_px) in REAL.items():
        paths = sorted((data / name).glob("*.jpg"))
        if not paths:
            print(f"Real {name} views: skipped, since {data / name} has none")
            continue
        views = [find_board(read_photo(path), board, path.name) for path in paths]
        fit = calibrate(board, views, views[:1])
        focal_px = fit.calibration.camera_matrix.diagonal()[:2].mean()
        print(
            f"Real {name} views: {fit.views} of {len(views)} used, focal length {focal_px:.2f} px "
            f"({focal_px / reference_px - 1:+.2%} from the reference), "
            f"reprojection {fit.reprojection_px:.3f} px, bound {fit.calibration.own_error:.2%}"
        )
        if len(views) >= 2 * MIN_VIEWS:
            report_halves(board, views)


def report_halves(board: Board, views: list[View]) -> None:
    """Real views have no truth, but two halves of them should agree within their bounds."""
    differences, within = [], []
    for index, table in enumerate(views):
        others = views[:index] + views[index + 1 :]
        first, second = (calibrate(board, others[half::2], [table]).calibration for half in (0, 1))
        shares = errors_mm(first, second, 150) / 150
        differences.append(shares.mean())
        within.append(np.mean(shares <= np.hypot(first.own_error, second.own_error)))
    print(
        f"  two halves of them differ by {np.mean(differences):.2%} on 150 mm; "
        f"{np.mean(within):.1%} of spans are within the bounds"
    )


def report_simulated(seeds: range) -> None:
    sites = [simulate_site(seed) for seed in seeds]

    def ours(site: Site, held: slice, lying: slice) -> Calibration:
        # The board's size is exact here, so the bound is the fit's alone.
        board = replace(site.board, size_error_mm=0)
        return calibrate(board, site.held[held], site.lying[lying]).calibration

    methods = {
        "12 tilted + 5 on the table": lambda site: ours(site, slice(12), slice(5)),
        "12 tilted + 1 on the table": lambda site: ours(site, slice(12), slice(1)),
        "  those 13 by plain OpenCV": plain_opencv,
        "6 central + 1 on the table": lambda site: ours(site, slice(3, 9), slice(1)),
        "  those 7 by plain OpenCV": lambda site: plain_opencv(replace(site, held=site.held[3:9])),
    }
    print(f"\nSimulated, {len(sites)} cameras: error in mm on 500 mm, anywhere on a 1.6 m table")
    print(f"{'views':<28}  mean    95%  worst  bound  within  no result")
    for name, method in methods.items():
        errors, bounds = [], []
        for site in sites:
            try:
                fitted = method(site)
            except HemlightError:
                continue
            errors.append(errors_mm(fitted, site.truth, 500))
            bounds.append(np.full(len(errors[-1]), 500 * fitted.own_error))
        error, bound = np.concatenate(errors), np.concatenate(bounds)
        claim = f"{bound.mean():6.2f} {np.mean(error <= bound):7.1%}" if bound.any() else ""
        print(
            f"{name:<28}{error.mean():6.2f} {np.quantile(error, 0.95):6.2f} {error.max():6.2f} "
            f"{claim:<14} {len(sites) - len(errors):10}"
        )
    report_speed(sites)


def report_speed(sites: list[Site]) -> None:
    site = sites[0]
    angles = np.linspace(0, 2 * np.pi, 1000)
    outline = site.truth.to_px(400 * np.column_stack([np.cos(angles), np.sin(angles)]))
    to_mm_s = min(timeit.repeat(lambda: site.truth.to_mm(outline), number=1, repeat=2000))
    fit_s = timeit.timeit(lambda: calibrate(site.board, site.held, site.lying), number=1)
    print(f"\nFinding the board in 12 megapixels: {np.mean([s.finding_s for s in sites]):.3f} s")
    print(f"Fitting 17 views: {fit_s:.2f} s")
    print(f"to_mm on an outline of 1,000 points: {to_mm_s * 1e3:.3f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the real views")
    parser.add_argument("--cameras", type=int, default=20, help="how many to simulate")
    parser.add_argument("--seed", type=int, default=1000, help="tune on seeds below the default")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    report_real(arguments.data)
    report_simulated(range(arguments.seed, arguments.seed + arguments.cameras))


if __name__ == "__main__":
    main()

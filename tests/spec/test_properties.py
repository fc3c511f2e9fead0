"""Seeded random charts: sound ones read as they were made, and the rest never crash the reader."""

import csv
import random

import pytest

from hemlight.errors import HemlightError
from hemlight.spec import read_chart

NAMES = {"chest": "Chest", "length": "Body length", "hem": "Hem width", "sleeve": "Sleeve length"}
SIZE_RUNS = (["S", "M", "L"], ["XS", "S", "M", "L", "XL", "2XL"], ["32", "34", "36"], ["M"])
MM_PER_UNIT = {"mm": 1, "cm": 10, "in": 25.4}
ODDMENTS = [
    *NAMES.values(),
    *["", "", "", "S", "M", "32", "Size", "Measure (cm)", "Tol", "+", "-", "Min", "Max", "Grade"],
    *["52", "52,5", "20 1/2", "1/0", "0", "-3", "±1", "+1/-2", "3%", "1e999", "nan", "9" * 400],
    *["٥٢", "2024-01-02", "#REF!", "n/a", "cm", "in", '"', "\0", "=1+1", "Chest circumference"],
]


def save(path, rows, rng):
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    with path.open("w", encoding=encoding, newline="") as file:
        ending, mark = rng.choice(["\n", "\r\n", "\r"]), rng.choice(",;\t")
        csv.writer(file, delimiter=mark, lineterminator=ending).writerows(rows)
    return path


def sound_chart(rng):
    """Rows as someone might type them, and the nominal, low and high millimetres that they mean."""
    unit, sizes = rng.choice(list(MM_PER_UNIT)), rng.choice(SIZE_RUNS)
    point, case = rng.choice(".,"), rng.choice([str, str.upper, str.lower])
    rows, meant = [[case(f"Measure ({unit})"), case("Tolerance"), *sizes]], {}
    for measure in rng.sample(list(NAMES), rng.randint(1, len(NAMES))):
        lengths_mm = [rng.uniform(5, 15), *sorted(rng.uniform(420, 600) for _ in sizes)]
        tolerance, *values = (round(mm / MM_PER_UNIT[unit], 2) for mm in lengths_mm)
        typed = [f"{value:.2f}".replace(".", point) for value in (tolerance, *values)]
        rows.append([f" {case(NAMES[measure])} ", *typed])
        for size, value in zip(sizes, values, strict=True):
            limits = value, value - tolerance, value + tolerance
            meant[size, measure] = [limit * MM_PER_UNIT[unit] for limit in limits]
    if rng.random() < 0.3:
        rows = [list(column) for column in zip(*rows, strict=True)]
    rows.insert(rng.randint(1, len(rows)), [])
    margin = [""] * rng.randrange(3)
    return [["Spring tee, revision B"]] * rng.randrange(2) + [margin + row for row in rows], meant


@pytest.mark.parametrize("seed", range(4))
def test_a_sound_chart_reads_as_it_was_made(tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(25):
        rows, meant = sound_chart(rng)
        chart = read_chart(save(tmp_path / "chart.csv", rows, rng), NAMES)
        found = {
            (size, measure): pytest.approx([one.nominal_mm, one.low_mm, one.high_mm], abs=0.06)
            for size, limits in chart.sizes.items()
            for measure, one in limits.items()
        }
        assert found == meant, rows


@pytest.mark.parametrize("seed", range(4))
def test_a_chart_with_odd_cells_gives_sane_limits_or_a_message(tmp_path, seed):
    rng, read = random.Random(seed), 0
    for _ in range(100):
        rows, _ = sound_chart(rng)
        for row in rng.choices([row for row in rows if row], k=rng.randint(1, 5)):
            row[rng.randrange(len(row))] = rng.choice(ODDMENTS)
        try:
            chart = read_chart(save(tmp_path / "chart.csv", rows, rng), NAMES)
        except HemlightError:
            continue
        read += 1
        for one in (one for limits in chart.sizes.values() for one in limits.values()):
            assert 0 < one.low_mm <= one.nominal_mm <= one.high_mm < 10_000, rows
    assert 0 < read < 100

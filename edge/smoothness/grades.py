"""The smoothness appearance scale, from SA-1 (most wrinkled) to SA-5 (smoothest)."""

import math

STEP = 0.5
GRADES = (1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0)
REPLICAS = (1.0, 2.0, 3.0, 3.5, 4.0, 5.0)


def on_scale(score: float) -> float:
    return min(max(score, GRADES[0]), GRADES[-1])


def rank_of(score: float) -> float:
    """How many steps a score is above SA-1."""
    return (score - GRADES[0]) / STEP


def nearest_grade(score: float) -> float:
    """Round a score to a grade. A tie goes to the more wrinkled one."""
    return math.ceil(on_scale(score) / STEP - 0.5) * STEP

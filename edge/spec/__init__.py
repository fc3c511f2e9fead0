"""Size charts, and the verdict on a garment that is held against one."""

from hemlight.spec.chart import Chart, Limits
from hemlight.spec.reader import read_chart
from hemlight.spec.verdict import Verdict, judge

__all__ = ["Chart", "Limits", "Verdict", "judge", "read_chart"]

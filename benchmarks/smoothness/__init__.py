"""How well smoothness is graded: `python -m benchmarks.smoothness`."""

"""How fast each thing is, beside a baseline: `python -m benchmarks.speed`."""

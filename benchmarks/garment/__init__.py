"""The measuring benchmarks: `python -m benchmarks.garment DATA [NAME...]`."""

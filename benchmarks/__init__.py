"""Measures the product beside plain alternatives, in one run: `python -m benchmarks`."""

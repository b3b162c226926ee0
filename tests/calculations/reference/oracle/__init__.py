"""The high-precision reference for docs/methods.md, which generates the CSV files in the folder above.

Slow and plain on purpose, and it shares no code with `calculations`. Every Bayes factor is BF10 (large favours the
hypothesis) and every prior is P(H0 false). Give numbers as strings so that they are read as exact decimals.

    python -m tests.calculations.reference.oracle [output folder]
"""

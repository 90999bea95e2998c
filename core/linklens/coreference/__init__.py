"""Links, baselines, metrics, combinations and statistics. NumPy and SciPy only."""

"""Links, baselines, metrics, combinations and statistics. NumPy and SciPy, and torch only to fit the resolver."""

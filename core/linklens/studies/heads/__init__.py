"""Which heads pick antecedents: the scan, and what is worked out from a run."""

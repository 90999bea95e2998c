"""Stored results as figures, the arrow view and the parts that pages share."""

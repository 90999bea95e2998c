"""Checking a manuscript against the papers that it cites."""

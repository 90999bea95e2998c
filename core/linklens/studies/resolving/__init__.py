"""Resolving text that has no labels, and measuring how well that goes."""

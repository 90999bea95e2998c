"""A study's methods as a paragraph for a paper, written from what was stored with its results."""

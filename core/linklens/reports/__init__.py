"""Stored results as tables and plain sentences, for the terminal, the pages and notebooks alike."""

"""Saved work: what a user types, labels and uploads, each piece with its name and its history."""

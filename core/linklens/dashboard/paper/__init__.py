"""The Your paper page."""

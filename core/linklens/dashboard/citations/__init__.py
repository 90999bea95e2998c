"""The views of the Citations page."""

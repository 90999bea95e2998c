"""The views under the Citations page's curves."""

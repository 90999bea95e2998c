"""The resolver: its features, its network, and the grouping of its choices into entities."""

"""A reference list: where it is, and its entries."""

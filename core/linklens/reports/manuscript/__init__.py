"""A checked manuscript in words, in tables, and as a page to read through."""

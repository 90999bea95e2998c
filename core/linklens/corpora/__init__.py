"""Files to checked passages: one reader a format, and the pinned downloads."""

"""Results on disk: keys, provenance, atomic writes and the format version."""

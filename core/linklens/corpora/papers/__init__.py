"""Papers and manuscripts, from a file to sentences."""

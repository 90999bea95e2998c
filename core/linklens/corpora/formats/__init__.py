"""One reader for each format of coreference labels, and what the readers share."""

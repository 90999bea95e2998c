"""Limits on input, far above real corpora, so that a wrong file is refused before it fills memory."""

MAX_FILE_BYTES = 200_000_000
MAX_NESTING = 100
MAX_DOCUMENT_MENTIONS = 500_000
# The scan compares every mention of a passage with every other.
MAX_PASSAGE_MENTIONS = 10_000

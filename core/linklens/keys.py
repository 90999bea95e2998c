"""Content keys: a result is named after everything that could change it."""

import hashlib
import json

# The layout of stored files. Raising it needs a migration, since users' results must keep opening.
FORMAT_VERSION = 2
KEY = "[0-9a-f]{20}"  # what `digest` returns, as a pattern


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]

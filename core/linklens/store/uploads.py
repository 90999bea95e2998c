"""Files and texts given to the dashboard, kept where a job can read them."""

import hashlib
import re
from pathlib import Path

from linklens import settings
from linklens.files import write_atomically
from linklens.keys import digest


def upload_path(key: str, name: str) -> Path:
    return settings.cache_dir() / "uploads" / key / name


def save_upload(name: str, data: bytes) -> Path:
    """The folder is named after the contents, so the same file gives the same run."""
    safe = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", name)[-1]).strip(".")[-100:] or "upload"
    path = upload_path(digest(hashlib.sha256(data).hexdigest()), safe)
    if not path.exists():
        write_atomically(path, data)
    return path

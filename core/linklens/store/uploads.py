"""Files and texts given to the dashboard, kept where a job can read them."""

import re
from contextlib import suppress
from pathlib import Path

from linklens import settings
from linklens.corpora.load import load_corpus
from linklens.errors import LinklensError
from linklens.files import write_atomically
from linklens.keys import KEY
from linklens.store.papers import contents_key, forget_paper

DRAFT_FILE = "your-text.jsonl"
TYPED_CORPUS_FILE = "typed.txt"
TYPED_PAIR_FILE = "your-pair.jsonl"
# An upload's folder and name, by which an address or a piece of work refers to it.
REFERENCE = rf"{KEY}/[\w-][\w.-]{{0,99}}"
_UPLOAD_PATH = re.compile(rf"(?:.*[/\\])?uploads[/\\]({KEY})[/\\]([^/\\]+)")


def uploads_dir() -> Path:
    return settings.cache_dir() / "uploads"


def save_upload(name: str, data: bytes) -> Path:
    """The folder is named after the contents, so the same file gives the same run."""
    safe = re.sub(r"[^\w.-]+", "_", re.split(r"[/\\]", name)[-1])
    safe = safe.encode()[-100:].decode(errors="ignore").strip(".") or "upload"  # file systems count bytes
    path = uploads_dir() / contents_key(data) / safe
    if not path.exists():
        write_atomically(path, data)
    return path


def reference_to(upload: Path) -> str:
    return f"{upload.parent.name}/{upload.name}"


def reference_in(path: str) -> str | None:
    """Of the upload that a stored path leads to, wherever the cache lay when that was stored."""
    found = _UPLOAD_PATH.fullmatch(path)
    return f"{found[1]}/{found[2]}" if found else None


def find_upload(reference: str | None) -> Path | None:
    """None if it is gone, or if this is no reference to an upload."""
    path = uploads_dir() / reference if reference and re.fullmatch(REFERENCE, reference) else None
    return path if path and path.is_file() else None


def remove_upload(upload: Path) -> None:
    upload.unlink(missing_ok=True)
    with suppress(OSError):  # the same contents may be there under another name
        upload.parent.rmdir()
        forget_paper(upload.parent.name)


def drafted_inputs() -> set[str]:
    """The input keys of every text that was labelled in the dashboard. Their links belong to no run."""
    keys = set()
    for draft in uploads_dir().glob(f"*/{DRAFT_FILE}"):
        with suppress(LinklensError):
            keys |= {passage.input_key for passage in load_corpus(draft, language="en", role="text").passages}
    return keys

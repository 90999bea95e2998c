"""Telling whoever tidies the cache that work is under way in it, from any process."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from linklens import settings


def _folder() -> Path:
    return settings.cache_dir() / "locks"


@contextmanager
def at_work() -> Iterator[None]:
    """The system lets go of a lock when its process ends, however it ends."""
    path = _folder() / f"{uuid.uuid4().hex}.lock"
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # a folder that cannot be written is reported where it matters
            held.callback(_remove, path)
            held.enter_context(FileLock(path))
        yield


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def is_in_use() -> bool:
    for path in _folder().glob("*.lock"):
        try:
            FileLock(path, timeout=0).acquire().lock.release()
        except (Timeout, OSError):
            return True
        _remove(path)
    return False

"""Telling whoever tidies the cache, from any process, what work is under way in it and what was left unfinished."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock, Timeout

from linklens import settings
from linklens.files import unwritable

_journal: ContextVar[Path | None] = ContextVar("journal", default=None)


def _folder() -> Path:
    return settings.cache_dir() / "locks"


@contextmanager
def at_work() -> Iterator[None]:
    """The system lets go of a lock when its process ends, however it ends. A journal stays unless all goes well."""
    if _journal.get():
        yield
        return
    path = _folder() / f"{uuid.uuid4().hex}.lock"
    journal = settings.cache_dir() / "unfinished" / f"{path.stem}.txt"
    with ExitStack() as held:
        with suppress(OSError, NotImplementedError):  # a folder that cannot be written is reported where it matters
            held.callback(_remove, path)
            held.enter_context(FileLock(path))
        held.callback(_journal.reset, _journal.set(journal))
        yield
        _remove(journal)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def note_step(path: Path) -> None:
    """A file that the work under way would resume from."""
    if journal := _journal.get():
        with suppress(OSError, ValueError):
            journal.parent.mkdir(exist_ok=True)
            with journal.open("a", encoding="utf-8") as file:
                print(path.relative_to(settings.cache_dir()).as_posix(), file=file)


def unfinished_steps() -> set[Path]:
    """What stopped work had finished, and the journals that say so."""
    root = settings.cache_dir()
    journals = set(root.glob("unfinished/*.txt"))
    return journals | {root / line for one in journals for line in one.read_text("utf-8", "replace").splitlines()}


def is_in_use() -> bool:
    for path in _folder().glob("*.lock"):
        try:
            FileLock(path, timeout=0).acquire().lock.release()
        except (Timeout, OSError):
            return True
        _remove(path)
    return False


@contextmanager
def changing_work() -> Iterator[None]:
    """One at a time: no tab saves over another, and no upload is freed before the work that names it is saved."""
    try:
        lock = FileLock(_folder() / "work.turn", is_singleton=True).acquire()
    except OSError as error:
        raise unwritable(_folder(), error) from error
    with lock:
        yield

"""The errors and warnings that users are meant to read."""

import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

log = logging.getLogger("linklens")


class LinklensError(Exception):
    """Something the user can put right. The message names the cause and is shown without a traceback."""


class MissingCorpusError(LinklensError):
    """A public corpus has not been downloaded."""


class DamagedFileError(LinklensError):
    """A stored result cannot be read."""


def require_choice(given: str, known: Collection[str], complaint: str) -> None:
    if given not in known:
        raise LinklensError(f"{complaint} {given!r}. Choose from: {', '.join(known)}.")


def require_at_least(request: object, **least: int) -> None:
    """Of a request's fields, those that are set."""
    for field, bound in least.items():
        if (value := getattr(request, field)) is not None and value < bound:
            raise LinklensError(f"--{field.replace('_', '-')} must be at least {bound}, not {value}.")


def chosen_names(given: str | Iterable[str] | None, known: Iterable[str], kind: str) -> list[str]:
    spelled = {name.lower(): name for name in known}
    listed = [name.strip() for name in (given.split(",") if isinstance(given, str) else given or ()) if name.strip()]
    for name in listed:
        if name.lower() not in spelled:
            raise LinklensError(f"There is no {kind} {name!r}. Choose from: {', '.join(spelled.values())}.")
    return list(dict.fromkeys(spelled[name.lower()] for name in listed)) or list(spelled.values())


def first_line(error: BaseException) -> str:
    """The gist of another library's error, for quoting in ours."""
    return next((line.strip() for line in str(error).splitlines() if line.strip()), type(error).__name__)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """They are still shown as usual."""
    said: list[str] = []

    def note(record: logging.LogRecord) -> bool:
        said.append(record.getMessage())
        return True

    log.addFilter(note)
    try:
        yield said
    finally:
        log.removeFilter(note)

"""Warnings that repeat for each document or file, said once with a count."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from linklens.errors import log

_SHOWN_CAUSES = 20
_NAMED_PLACES = 3
# A warning names its place first, as in "a.conll, line 3: …" or "a.conll is not Unicode".
_PLACE = re.compile(r"(?s)(?P<place>.*?)(?:, line \d+)?(?:[:,] | (?=is |differs ))(?P<cause>.*)")
# What differs from one document to the next: quoted text, and numbers that are no part of a name like Windows-1252.
_PARTICULARS = re.compile(r"""(?<!\w)'.*?'(?!\w)|(?<!\w)".*?"(?!\w)|(?<![\w-])\d+(?:, ?\d+)*""")
_held: ContextVar[list[str] | None] = ContextVar("held warnings", default=None)


def _place_and_cause(warning: str) -> tuple[str, str]:
    found = _PLACE.fullmatch(warning)
    place, cause = found.groups() if found else ("", warning)
    return place, _PARTICULARS.sub("…", cause)


def _with_count(first: str, places: list[str]) -> str:
    """`places` has one for each warning of this cause, the first included."""
    repeats = len(places) - 1
    if not repeats:
        return first
    said = f"{first} The same holds in {repeats:,} more place{'s' * (repeats > 1)}"
    others = list(dict.fromkeys(places))[1:]
    if not others:
        return f"{said}."
    named = [re.split(r"[/\\]", place)[-1] for place in others[:_NAMED_PLACES]]
    return f"{said}{', such as' if len(named) < repeats else ':'} {', '.join(named)}."


def once_each(warnings: Iterable[str]) -> list[str]:
    """One line for each cause, in the order in which they came."""
    firsts: dict[str, str] = {}
    places: dict[str, list[str]] = {}
    for warning in dict.fromkeys(warnings):
        place, cause = _place_and_cause(warning)
        firsts.setdefault(cause, warning)
        places.setdefault(cause, []).append(place)
    return [_with_count(first, places[cause]) for cause, first in firsts.items()]


def warn_once_each(warnings: Iterable[str]) -> None:
    lines = once_each(warnings)
    for line in lines[:_SHOWN_CAUSES]:
        log.warning(line)
    if len(lines) > _SHOWN_CAUSES:
        log.warning(f"{len(lines) - _SHOWN_CAUSES} more warnings; for a corpus, `linklens inspect --json` lists all.")


@contextmanager
def warning_once_each() -> Iterator[None]:
    """For a loop over documents or files. What is logged inside is said at its end, however it ends."""
    if _held.get() is not None:
        yield
        return
    held: list[str] = []
    token = _held.set(held)
    try:
        yield
    finally:
        _held.reset(token)
        warn_once_each(held)


def _let_through(record: logging.LogRecord) -> bool:
    if (held := _held.get()) is not None:
        held.append(record.getMessage())
    return held is None


# First among the logger's filters, so that pages and jobs, which collect warnings with theirs, get the one line too.
log.filters.insert(0, _let_through)

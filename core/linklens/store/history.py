"""Moving through a piece of work's versions. None is ever dropped, not even one that Redo no longer leads to."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from linklens.store.schema import Version, Work


def with_version(work: Work, step: str, title: str, state: Mapping[str, str], uploads: Iterable[str]) -> Work:
    """It becomes the current one."""
    parent = work.current if work.versions else None
    version = Version(step=step, made=datetime.now(UTC).isoformat(), title=title, state=dict(state), parent=parent)
    history = {"versions": [*work.versions, version], "current": len(work.versions), "undone": []}
    return work.model_copy(update=history | {"uploads": sorted({*work.uploads, *uploads})})


def with_state(work: Work, place: int, state: Mapping[str, str], uploads: Iterable[str]) -> Work:
    """A version is completed where it stands, so Undo and Redo lead where they did."""
    versions = list(work.versions)
    versions[place] = versions[place].model_copy(update={"state": dict(state)})
    return work.model_copy(update={"versions": versions, "uploads": sorted({*work.uploads, *uploads})})


def step_to_undo(work: Work) -> str | None:
    version = work.versions[work.current] if work.versions else None
    return version.step if version and version.parent is not None else None


def step_to_redo(work: Work) -> str | None:
    return work.versions[work.undone[-1]].step if work.undone else None


def undo(work: Work) -> Work:
    if step_to_undo(work) is None:
        return work
    parent = work.versions[work.current].parent
    return work.model_copy(update={"current": parent, "undone": [*work.undone, work.current]})


def redo(work: Work) -> Work:
    return work.model_copy(update={"current": work.undone[-1], "undone": work.undone[:-1]}) if work.undone else work

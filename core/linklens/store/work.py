"""A user's texts, papers, pairs, corpora and sets. Each is a file under work/ with its history, naming its uploads."""

import uuid
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from linklens import settings
from linklens.errors import DamagedFileError
from linklens.keys import digest
from linklens.store.layout import Layout
from linklens.store.schema import Work, WorkKind
from linklens.store.shelf import Shelf

_LAYOUT = Layout(Work, axes={})


@dataclass(frozen=True)
class WorkShelf(Shelf[Work]):
    if_unreadable = "It is left out of the list of your work."

    def place(self, key: str) -> str:
        return f"work/{key}.npz"

    def roots(self) -> list[Path]:
        return [settings.cache_dir()]

    def read(self, path: Path) -> Work:
        return _LAYOUT.read(path).meta


def new_work_id() -> str:
    return digest(uuid.uuid4().hex)


def list_work(kind: WorkKind | None = None) -> list[Work]:
    """The last changed first."""
    found = [work for work in WorkShelf().all() if kind in (None, work.kind)]
    return sorted(found, key=lambda work: work.changed, reverse=True)


def open_work(work_id: str, kind: WorkKind) -> Work:
    """An empty one if there is none. To change it, hold `changing_work` from here until it is saved."""
    shelf = WorkShelf()
    if not shelf.is_own(work_id):
        return Work(id=work_id, kind=kind)
    work = shelf.find(work_id)
    if work is None or work.kind != kind:
        raise DamagedFileError(f"{shelf.own_path(work_id)} cannot be read as a {kind}, so it is left as it is.")
    return work


def save_work(work: Work) -> None:
    WorkShelf().write(work.id, _LAYOUT.write(work, {}))


def save_change(work: Work, action_id: str = "") -> None:
    """As one more action, by which a tab can tell that it is out of date. Only a browser's action has an id."""
    save_work(work.model_copy(update={"actions": [*work.actions, action_id], "changed": datetime.now(UTC).isoformat()}))

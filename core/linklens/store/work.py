"""A user's texts and papers as they last left them. Each is a file under work/ that refers to uploads."""

import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from linklens import settings
from linklens.files import unwritable
from linklens.keys import digest
from linklens.store.layout import Layout
from linklens.store.links import LinkStore
from linklens.store.runs import list_runs
from linklens.store.schema import Work, WorkKind
from linklens.store.shelf import Shelf
from linklens.store.uploads import drafted_inputs, find_upload, remove_upload

_LAYOUT = Layout(Work, axes={})


@dataclass(frozen=True)
class _WorkShelf(Shelf[Work]):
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
    found = [work for work in _WorkShelf().all() if kind in (None, work.kind)]
    return sorted(found, key=lambda work: work.changed, reverse=True)


def find_work(work_id: str | None) -> Work | None:
    return next((work for work in list_work() if work.id == work_id), None)


def save_work(work_id: str, kind: WorkKind, title: str, state: Mapping[str, str], uploads: Iterable[str]) -> None:
    """The uploads of earlier states stay with it, since Back leads to those."""
    earlier = find_work(work_id)
    uploads = sorted({*uploads, *(earlier.uploads if earlier else ())})
    changed = datetime.now(UTC).isoformat()
    work = Work(id=work_id, kind=kind, title=title, state=dict(state), uploads=uploads, changed=changed)
    _WorkShelf().write(work.id, _LAYOUT.write(work, {}))


def delete_work(work: Work) -> None:
    """Its uploads and links go too, except those that a run or other work uses."""
    runs = list_runs()
    drafted = drafted_inputs()
    shared = {reference for other in list_work() if other.id != work.id for reference in other.uploads}
    _WorkShelf().delete(work.id)
    try:
        for upload in map(find_upload, set(work.uploads) - shared):
            if upload and all(run.corpus != str(upload) for run in runs):
                remove_upload(upload)
        for input_key in drafted - drafted_inputs() - {key for run in runs for key in run.input_keys}:
            for folder in settings.cache_dir().glob("links/*"):
                LinkStore(folder.name).delete(input_key)
    except OSError as error:
        raise unwritable(settings.cache_dir(), error) from error

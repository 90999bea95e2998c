"""A user's own text while they label it. Each state is saved as a corpus file, named by its folder."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from linklens import settings
from linklens.corpora.formats import jsonl
from linklens.corpora.load import load_corpus
from linklens.corpora.passage import Passage
from linklens.figures import arrows
from linklens.figures.view_data import SystemData
from linklens.head import Head
from linklens.store.links import Detail
from linklens.store.runs import Run
from linklens.store.uploads import DRAFT_FILE, find_upload, save_upload
from linklens.studies.texts import own_passage


def path(draft_id: str | None) -> Path | None:
    return find_upload(f"{draft_id}/{DRAFT_FILE}")


def save(text: str, mentions: Sequence[Sequence[int]]) -> str:
    return save_upload(DRAFT_FILE, jsonl.write([own_passage(text, mentions)]).encode()).parent.name


def load(draft_id: str | None) -> Passage | None:
    found = path(draft_id)
    return load_corpus(found, role="text").passages[0] if found else None


def was_linked(passage: Passage) -> bool:
    """By any model."""
    return any(settings.cache_dir().glob(f"links/*/{passage.input_key}.*"))


@lru_cache(maxsize=4096)
def _input_key(file: Path) -> str:
    """Its folder is named after its contents, so this never changes."""
    return load_corpus(file, language="en", role="text").passages[0].input_key


def has_links(run: Run, draft_id: str | None) -> bool:
    found = path(draft_id)
    return found is not None and run.link_store.path(_input_key(found)).is_file()


def linked(run: Run, head: Head, passage: Passage | None) -> SystemData | None:
    stored = passage and run.link_store.find(passage.input_key, [head], Detail.ROUNDED)
    return arrows.head_system(head, stored, passage) if passage and stored else None

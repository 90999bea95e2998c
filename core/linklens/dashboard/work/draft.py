"""A user's own text while they label it. Each state is saved as a corpus file, named by its folder."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from linklens import settings
from linklens.corpora.formats import jsonl
from linklens.corpora.load import load_corpus
from linklens.corpora.passage import Passage, make_passage
from linklens.figures import arrows
from linklens.figures.view_data import SystemData
from linklens.head import Head
from linklens.store.links import Detail
from linklens.store.runs import Run
from linklens.store.uploads import DRAFT_FILE, find_upload, save_upload


def path(draft_id: str | None) -> Path | None:
    return find_upload(f"{draft_id}/{DRAFT_FILE}")


def as_passage(text: str, mentions: Sequence[Sequence[int]]) -> Passage:
    clusters: dict[Hashable, list[tuple[int, int]]] = {}
    for start, end, entity in mentions:
        clusters.setdefault(entity, []).append((start, end))
    return make_passage("your-text", text, clusters, where="Your text", warnings=[])


def save(text: str, mentions: Sequence[Sequence[int]]) -> str:
    return save_upload(DRAFT_FILE, jsonl.write([as_passage(text, mentions)]).encode()).parent.name


def load(draft_id: str | None) -> Passage | None:
    found = path(draft_id)
    return load_corpus(found).passages[0] if found else None


def was_linked(passage: Passage) -> bool:
    """By any model."""
    return any(settings.cache_dir().glob(f"links/*/{passage.input_key}.*"))


def linked(run: Run, head: Head, passage: Passage | None) -> SystemData | None:
    stored = passage and run.link_store.find(passage.input_key, [head], Detail.ROUNDED)
    return arrows.head_system(head, stored, passage) if passage and stored else None

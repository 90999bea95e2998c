"""A user's own text while they label it. Each state is saved as a corpus file, which the address names."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from linklens.coreference.links import NO_LINK, Head
from linklens.corpora import jsonl
from linklens.corpora.editing import carry_links
from linklens.corpora.load import load_corpus
from linklens.corpora.passage import Passage, make_passage
from linklens.figures import arrows
from linklens.keys import KEY
from linklens.store.links import Detail
from linklens.store.runs import Run
from linklens.store.uploads import save_upload, upload_path

_FILE = "your-text.jsonl"


def path(draft_id: str) -> Path:
    return upload_path(draft_id, _FILE)


def save(text: str, mentions: Sequence[Sequence[int]]) -> str:
    clusters: dict[Any, list[tuple[int, int]]] = {}
    for start, end, entity in mentions:
        clusters.setdefault(entity, []).append((start, end))
    passage = make_passage("your-text", text, clusters, where="Your text", warnings=[])
    return save_upload(_FILE, jsonl.write([passage]).encode()).parent.name


def load(draft_id: str | None) -> Passage | None:
    found = draft_id and re.fullmatch(KEY, draft_id) and path(draft_id).is_file()
    return load_corpus(path(str(draft_id))).passages[0] if found else None


def linked(run: Run, head: Head, passage: Passage | None) -> dict[str, Any] | None:
    stored = passage and run.link_store.find(passage.input_key, [head], Detail.ROUNDED)
    return arrows.head_system(head, stored, passage) if passage and stored else None


def changes(
    before: Passage, earlier: dict[str, Any], passage: Passage, now: dict[str, Any]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The links from before an edit, laid over the new text, and a row for each that is now different."""
    links, weights, rows = np.array(now["links"]), np.array(now["weights"]), []
    for mention, carried in enumerate(
        carry_links(before.text, before.mentions, earlier["links"], passage.text, passage.mentions)
    ):
        if carried is None:
            continue
        was, links[mention] = carried
        weights[mention] = earlier["weights"][was]
        if links[mention] != now["links"][mention]:
            linked_to = now["links"][mention]
            rows.append(
                {
                    "mention": passage.strings[mention],
                    "at": passage.mentions[mention].start,
                    "linked_before": before.strings[earlier["links"][was]],
                    "links_now": None if linked_to == NO_LINK else passage.strings[linked_to],
                }
            )
    return arrows.system("Before the edit", links, weights), rows

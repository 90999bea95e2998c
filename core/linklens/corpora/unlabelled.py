"""Text that is to be resolved: plain, with mentions and no groups, or a corpus whose groups are then not looked at."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from linklens.corpora.corpus_files import UnknownFormatError, read_corpus_text
from linklens.corpora.decoding import PASTED, read_text
from linklens.corpora.formats import jsonl
from linklens.corpora.formats.json_layouts import LAYOUTS
from linklens.corpora.language import Language
from linklens.corpora.load import BUILT_IN, canonical_corpus, load_corpus, with_unique_ids
from linklens.corpora.passage import Passage, make_passage
from linklens.errors import LinklensError
from linklens.warning import warn_once_each

MAX_PLAIN_CHARACTERS = 5_000_000
_CLUSTER_KEYS = {key for layout in LAYOUTS for key in layout.clusters}


def read_unlabelled(given: str) -> list[Passage]:
    name = canonical_corpus(given)
    warnings: list[str] = []
    if name in BUILT_IN or not os.path.isfile(name):  # noqa: PTH113
        return _bare(load_corpus(given, language=None if name in BUILT_IN else "en", role="text").passages)
    passages = with_unique_ids(read_unlabelled_text(read_text(Path(name), warnings.append), name, warnings), warnings)
    warn_once_each(warnings)
    return passages


def read_unlabelled_text(text: str, name: str, warnings: list[str]) -> list[Passage]:
    return _bare(_read_text(text, name, warnings))


def _bare(passages: Iterable[Passage]) -> list[Passage]:
    """The resolver reads every text by its English rules, and a label may give a group away."""
    return [replace(one, language=Language(), words=(), kinds={}, labels={}) for one in passages]


def _read_text(text: str, name: str, warnings: list[str]) -> list[Passage]:
    if not text.strip():
        raise LinklensError(f"{name}: the text is empty.")
    stem = Path(name).stem
    if name.endswith(PASTED):
        return [make_passage(stem, text, {}, where=name, warnings=warnings)]
    if jsonl.recognises(text):
        return [
            jsonl.to_document(_with_clusters(record, where), f"{stem}_{number}", where, warnings).passage
            for number, (where, record) in enumerate(jsonl.records(text, name), start=1)
        ]
    try:
        return read_corpus_text(text, name, warnings)
    except UnknownFormatError as error:
        if row := re.search(r'(?m)^\{"\w+": ?["\[]', text):
            raise LinklensError(
                f"{name}, line {text.count(chr(10), 0, row.start()) + 1}: this looks like JSON Lines, but the file "
                "starts with something else. Remove that, or the JSON."
            ) from error
        return [make_passage(stem, text, {}, where=name, warnings=warnings)]


def _with_clusters(record: dict[str, Any], where: str) -> dict[str, Any]:
    if any(record.get(key) is not None for key in _CLUSTER_KEYS):
        return record
    mentions = record.get("mentions") or []
    if not isinstance(mentions, list):
        raise LinklensError(f'{where}: "mentions" must be a list of [start, end] spans.')
    spans = [[one.get("start"), one.get("end")] if isinstance(one, dict) else one for one in mentions]
    return record | {"clusters": [[span] for span in spans]}


def check_length(document: Passage) -> None:
    if not document.mentions and len(document.text) > MAX_PLAIN_CHARACTERS:
        raise LinklensError(
            f"{document.id} has {len(document.text):,} characters; the limit is {MAX_PLAIN_CHARACTERS:,}."
        )

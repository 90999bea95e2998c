"""Which prompt pairs are patched: built-in ones, a file, or one that is typed."""

import json
from collections.abc import Sequence

import streamlit as st

from linklens.corpora.prompt_pairs import BUILT_IN_PAIRS, FIELDS
from linklens.dashboard import address, kept, widgets
from linklens.keys import digest
from linklens.models import short_name
from linklens.reports.passages import opening_words
from linklens.store.patching import PatchMap
from linklens.store.uploads import save_upload

TYPED_FILE = "your-pair.jsonl"
_STORY = "Rosa keeps bees. Victor keeps goats. Everyone knows that"
_BOXES = {
    "prompt": ("Prompt", f"{_STORY} she keeps"),
    "answer": ("Its answer", "bees"),
    "other_prompt": ("Other prompt", f"{_STORY} he keeps"),
    "other_answer": ("The other's answer", "goats"),
}


def _title(whole: PatchMap) -> str:
    name = short_name(whole.meta.pairs)
    example = whole.meta.example
    return f"Yours: {opening_words(example[0]) if name == TYPED_FILE and example else name}"


def choose(stored: Sequence[PatchMap]) -> str | None:
    """The choice of source. Returns a built-in name, the path of an earlier result's pairs, "typed" or "upload"."""
    own = {digest(one.meta.pairs)[:8]: one for one in stored if one.meta.pairs not in BUILT_IN_PAIRS}
    labels = BUILT_IN_PAIRS | {key: _title(one) for key, one in own.items()}
    labels |= {"typed": "Type a pair", "upload": "Upload a file"}
    chosen = address.choice("Pairs of prompts", "pairs", list(labels), format_func=labels.get)
    return own[chosen].meta.pairs if chosen in own else chosen


def pairs_of(source: str | None) -> str | None:
    """Draws the form that a source needs. None while it is not filled in."""
    if source in ("typed", "upload") and not widgets.require_operator():
        return None
    if source == "upload":
        label = f"JSON Lines or CSV, with {', '.join(FIELDS)} in each row"
        path = kept.file(label, address.get("file"), lambda reference: address.put(file=reference))
        return str(path) if path else None
    return _typed() if source == "typed" else source


def _typed() -> str | None:
    row = {}
    for names in (FIELDS[:2], FIELDS[2:]):
        for column, name in zip(st.columns([3, 1]), names, strict=True):
            with column:
                row[name] = address.text(_BOXES[name][0], name, default=_BOXES[name][1])
    if not all(row.values()):
        widgets.note("Fill in all four boxes. The two prompts should differ in a word or two.")
        return None
    spaced = {name: f" {text}" if name.endswith("answer") else text for name, text in row.items()}
    return str(save_upload(TYPED_FILE, json.dumps(spaced).encode()))

"""The Passage page's lists of a head's telling examples."""

from functools import lru_cache

import streamlit as st

from linklens.dashboard import current, widgets
from linklens.figures.view_data import ExampleRow, ExamplesData
from linklens.files import Stamp, stamp
from linklens.head import Head
from linklens.reports.examples import (
    ERRORS,
    HEADING,
    HOW_TO_OPEN,
    Example,
    Examples,
    context_of,
    entity_of,
    find_examples,
    kind_title,
)
from linklens.reports.passages import opening_words, places
from linklens.store.runs import Run

_LISTED = 15


def _entry(kind: str, example: Example, place: str) -> ExampleRow:
    before, after = context_of(example.passage, example.mention)
    return {
        "passage": example.passage.id,
        "mention": example.mention,
        "before": before,
        "anaphor": opening_words(example.passage.strings[example.mention]),
        "after": after,
        "antecedent": opening_words(example.passage.strings[example.antecedent]),
        "meant": opening_words(entity_of(example.passage, example.mention)) if kind == ERRORS else None,
        "measure": example.measure(kind),
        "place": place,
    }


@lru_cache(maxsize=32)
def _found(run: Run, head: Head, slice_name: str, _links_stamp: Stamp | None) -> tuple[Examples, ExamplesData]:
    """Reading every passage would take most of a rerun. Links that are computed meanwhile change the stamp."""
    found = find_examples(run, current.passages(run), head, _LISTED, slice_name)
    place = places(run)
    kinds = [
        (kind_title(run, kind), [_entry(kind, one, place[one.passage.id]) for one in examples])
        for kind, examples in found.by_kind.items()
    ]
    return found, {"head": str(head), "kinds": kinds}


def show(run: Run, head: Head, slice_name: str) -> None:
    folder = run.link_store.folder()
    found, data = _found(run, head, slice_name, stamp(folder) if folder.is_dir() else None)
    if not found.searched:
        return
    st.subheader(HEADING.format(head=head.label), anchor=False)
    widgets.note(f"{found.scope} {HOW_TO_OPEN}")
    widgets.component("examples", data=data, key="examples")
    widgets.save_csv("↓ These examples (CSV)", found.table, f"examples-{head}")

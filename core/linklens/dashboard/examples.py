"""The Passage page's lists of a head's telling examples."""

from collections.abc import Sequence

import streamlit as st

from linklens.corpora.passage import Passage
from linklens.dashboard import widgets
from linklens.dashboard.payloads import ExampleRow
from linklens.head import Head
from linklens.reports.examples import KINDS, Example, find_examples
from linklens.reports.passages import opening_words, places
from linklens.store.runs import Run

_LISTED = 15


def _entry(kind: str, example: Example, place: str) -> ExampleRow:
    weight = f"weight ≈{example.weight:.2g}" if example.coarse else f"weight {example.weight:.3f}"
    before, after = example.context()
    return {
        "passage": example.passage.id,
        "mention": example.mention,
        "before": before,
        "anaphor": opening_words(example.passage.strings[example.mention]),
        "after": after,
        "antecedent": opening_words(example.passage.strings[example.antecedent]),
        "meant": opening_words(example.entity) if kind == "confident-errors" else None,
        "measure": f"{example.words_back:,} words back" if kind == "longest-right" else weight,
        "place": place,
    }


def show(run: Run, passages: Sequence[Passage], head: Head) -> None:
    found = find_examples(run, passages, head, _LISTED)
    place = places(run)
    if not found.searched:
        return
    st.subheader(f"Telling examples of {head.label}", anchor=False)
    widgets.note(f"{found.scope} Click one to open it above.")
    kinds = [
        (KINDS[kind], [_entry(kind, one, place[one.passage.id]) for one in examples])
        for kind, examples in found.by_kind.items()
    ]
    widgets.component("examples", data={"head": str(head), "kinds": kinds}, key="examples")
    widgets.save_button(
        "↓ These examples (CSV)", lambda: found.table().to_csv().encode("utf-8-sig"), f"examples-{head}.csv"
    )

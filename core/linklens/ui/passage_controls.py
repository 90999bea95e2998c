"""The Passage page's choices: which links, on which passage, against which others."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import streamlit as st

from linklens.corpora.passage import Passage
from linklens.reports.heads import head_view
from linklens.reports.links import clusters_as_conll, link_table
from linklens.store.runs import Run, list_runs
from linklens.studies.combine import Combination, stored_combinations
from linklens.studies.systems import Rival, System, is_stored
from linklens.ui import address, arrows, current, parts

_RIVALS_A_RUN = 10


def on_samples(run: Run) -> Run | None:
    return next((one for one in list_runs() if one.corpus == "samples" and one.model == run.model), None)


def readable_run(run: Run) -> Run:
    """Without the corpus there is no text to draw on, so the same model's run on the samples stands in."""
    if current.has_text(run):
        return run
    samples = on_samples(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        instead = ", so this is a sample story" if samples else ""
        parts.note(f"The text of {run.corpus} is not on this machine{instead}.")
        parts.download_button(run.corpus, f"Download {run.corpus}")
    if not samples:
        st.stop()
    return samples


@lru_cache(maxsize=16)
def _head_labels(run: Run) -> dict[str, str]:
    view = head_view(run)
    return {str(head): f"{head.label} · CoNLL F1 {view.value(head):.3f}" for head in run.ranked_heads}


def system(run: Run) -> System:
    """A combination is named in the address by its key, in place of a head."""
    combinations = {
        one.key: one for one in stored_combinations(run) if one.top in (None, 5) or one.key == address.get("head")
    }
    if address.get("head") not in combinations:
        address.put(head=str(current.head(run, run.ranked_heads[0])))
    heads = list(_head_labels(run).items())
    labels = dict([*heads[:5], *((key, one.title) for key, one in combinations.items()), *heads[5:]])
    chosen = address.choice("Head", "head", list(labels), format_func=labels.get)
    return combinations.get(chosen) or current.head(run, run.ranked_heads[0])


def passage(run: Run, passages: Sequence[Passage]) -> tuple[Passage, int | None]:
    """The chosen passage, and the mention nearest to what was searched for."""
    holder, search = st.container(), st.text_input("Search the passages", placeholder="Words or an id")
    pattern = re.compile(r"\s+".join(map(re.escape, search.split())), re.IGNORECASE)
    found = {one.id: one for one in passages if pattern.search(one.text) or pattern.search(one.id)}
    asked = address.get("passage")
    if asked and asked not in run.column("id") and run.corpus == address.get("corpus"):
        st.toast(parts.literal(f"This run has no passage {asked}."))
    label = f"Passage ({len(found) or 'no'} found)" if search.strip() else "Passage"
    found = found or {one.id: one for one in passages}
    with holder:
        chosen = found[address.choice(label, "passage", list(found), resets=("mention", "entity"))]
    if run.corpus == address.get("corpus"):
        address.put(passage=chosen.id)
    match = pattern.search(chosen.text) if search.strip() else None
    return chosen, int(np.abs(chosen.spans[:, 0] - match.start()).argmin()) if match else None


def rival(run: Run, passage: Passage) -> Rival | None:
    """Any other head of this run, or a leading head of another model that scored the same passage."""
    runs = {one.key: one for one in list_runs()}
    others = [one for one in runs.values() if one.key != run.key and passage.key in one.column("key")]
    options: dict[str, Rival] = {str(head): (run, head) for head in run.ranked_heads[:_RIVALS_A_RUN]}
    options |= {f"{one.key}:{head}": (one, head) for one in others for head in one.ranked_heads[:_RIVALS_A_RUN]}
    options |= {str(head): (run, head) for head in run.ranked_heads}
    # Where a sample story stands in, the head asked for comes from its model's run on the samples.
    asked_run, _, asked_head = (address.get("versus") or "").rpartition(":")
    lacks_passage = asked_run in runs and passage.key not in runs[asked_run].column("key")
    if lacks_passage and (stand_in := on_samples(runs[asked_run])) and passage.key in stand_in.column("key"):
        options.pop(f"{stand_in.key}:{asked_head}", None)
        options |= {f"{asked_run}:{head}": (stand_in, head) for head in stand_in.heads if str(head) == asked_head}

    def label(key: str) -> str:
        return arrows.head_name(run, *options[key]) if key in options else "Nothing"

    return options.get(address.choice("Compare with", "versus", ["none", *options], format_func=label))


def link_downloads(run: Run, passages: Sequence[Passage], head: System) -> None:
    """For every passage whose links are stored; the file says so if that is not all of them."""

    def stored() -> list[Passage]:
        return [one for one in passages if is_stored(run, head, one)]

    name = f"{head.method}-{len(head.heads)}" if isinstance(head, Combination) else str(head)
    parts.save_button(
        "↓ Every link (CSV)", lambda: link_table(run, stored(), head).to_csv().encode("utf-8-sig"), f"links-{name}.csv"
    )
    parts.save_button("↓ Clusters (CoNLL)", lambda: clusters_as_conll(run, stored(), head), f"response-{name}.conll")
    parts.save_button("↓ Key (CoNLL)", lambda: clusters_as_conll(run, stored(), None), "key.conll")

"""The run and head that the address names, shared by the coreference pages."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import streamlit as st

from linklens.coreference.measures import USUAL_MEASURE
from linklens.coreference.own_slices import is_own_slice
from linklens.coreference.slices import SLICES, slice_title
from linklens.corpora.load import BUILT_IN, PUBLIC, canonical_corpus
from linklens.corpora.passage import Passage
from linklens.corpora.public.download import is_downloaded
from linklens.dashboard import address, callbacks, widgets
from linklens.dashboard.work.form import NAME
from linklens.errors import LinklensError
from linklens.head import Head, parse_head
from linklens.keys import KEY
from linklens.models import canonical_name, short_name
from linklens.reports.runs import doubts_about, local_time, run_facts, runs_to_open
from linklens.reports.table import title_of
from linklens.store.runs import Run, with_scores
from linklens.store.uploads import reference_in
from linklens.store.work import list_work
from linklens.studies.texts import passages_of

IN_A_PASSAGE = ("passage", "mention", "entity")
_LONGEST_SLICE = 100


def has_text(run: Run) -> bool:
    return run.corpus not in PUBLIC or is_downloaded(run.corpus)


@lru_cache(maxsize=6)
def passages(run: Run) -> list[Passage]:
    return passages_of(run)


def _matches(stored: str, given: str | None) -> bool:
    return given is None or given.lower() in (stored.lower(), short_name(stored).lower())


def run() -> Run:
    """Draws the sidebar's choice of model and corpus. Only stored runs are looked at, whatever the address says."""
    runs = runs_to_open()
    if not runs:
        raise LinklensError("There is no run yet. Start one on the Runs page.")
    address.take_carried()
    asked = address.whole()
    model = asked.get("model")
    corpus = asked.get("corpus")
    if widgets.is_operator():  # these look at the disk, to take a relative path as the command line would
        model = model and canonical_name(model)
        corpus = (
            canonical_corpus(corpus) if corpus and not any(_matches(one.corpus, corpus) for one in runs) else corpus
        )
    of_model = [one for one in runs if _matches(one.model.name, model)]
    fitting = [one for one in of_model if _matches(one.corpus, corpus)]
    named = [one for one in fitting if one.key == asked.get("run")]
    candidates = named or fitting or of_model or runs
    chosen = next(with_scores(candidates), candidates[0])
    if not fitting:
        wanted = f"{asked.get('model', 'any model')} on {asked.get('corpus', 'any corpus')}"
        widgets.warn([f"There is no stored run of {wanted}, so this is {chosen.title}. The Runs page can start one."])
    variants = [one for one in runs if (one.model.name, one.corpus) == (chosen.model.name, chosen.corpus)]
    kept = {name: asked.get(name) if fitting else None for name in ("head", "passage")}
    address.complete(
        model=chosen.model.name, corpus=chosen.corpus, run=chosen.key if len(variants) > 1 else None, **kept
    )
    address.carry(slice=asked.get("slice"))
    widgets.warn(doubts_about(chosen))
    with st.sidebar:
        _draw_choice(runs, chosen, variants)
    return chosen


def _draw_choice(runs: list[Run], chosen: Run, variants: list[Run]) -> None:
    def change_model(model: str) -> None:
        corpora = [one.corpus for one in runs if one.model.name == model]
        corpus = {} if chosen.corpus in corpora else {"corpus": corpora[0], **dict.fromkeys(IN_A_PASSAGE)}
        address.put(model=model, run=None, head=None, picked=None, cell=None, versus=None, ablation=None, **corpus)

    models = list(dict.fromkeys(one.model.name for one in runs))
    changed = callbacks.showing("chosen-model", chosen.model.name, change_model)
    st.selectbox(
        "Model", models, format_func=_distinct_names(models).__getitem__, key="chosen-model", on_change=changed
    )
    corpora = sorted(
        {one.corpus for one in runs if one.model.name == chosen.model.name},
        key=lambda name: (name not in BUILT_IN, name),
    )
    address.choice(
        "Corpus",
        "corpus",
        corpora,
        format_func=_corpus_names(corpora, runs).get,
        resets=("run", "versus", "ablation", "awaited", *IN_A_PASSAGE),
    )
    if len(variants) > 1:
        labels = {one.key: _variant_name(one) for one in variants}
        address.choice("Run", "run", list(labels), format_func=labels.get, resets=("ablation", *IN_A_PASSAGE))


def _variant_name(run: Run) -> str:
    name = run.meta.model.revision_name
    made = local_time(run.meta.provenance.created)
    length = f" of up to {run.options.passage_words:,} words" if run.options.passage_words else ""
    about = f"{len(run.ids)} passages{length}, {run.options.dtype}, @{run.model.revision[:10]} ({run.key[:6]})"
    return f"{name}, {made}: {about}" if name else f"{made}: {about}"


def _distinct_names(names: list[str]) -> dict[str, str]:
    short = [short_name(name) for name in names]
    return {name: brief if short.count(brief) == 1 else name for name, brief in zip(names, short, strict=True)}


def corpus_title(corpus: str) -> str:
    """The name that the user gave it, if it is a version of their saved work."""
    upload = reference_in(corpus)
    for work in list_work("corpus") if upload else ():
        if upload in work.uploads and NAME in work.state:
            return work.title + " (another version)" * (upload not in work.state.values())
    return short_name(corpus)


def _corpus_names(corpora: list[str], runs: list[Run]) -> dict[str, str]:
    """Two uploads of one name are told apart by date, since their folders say nothing."""
    made = {run.corpus: local_time(run.meta.provenance.created) for run in reversed(runs)}
    names = _distinct_names(corpora)
    uploads = {corpus: corpus_title(corpus) for corpus in corpora if reference_in(corpus)}
    titles = [*uploads.values(), *(name for corpus, name in names.items() if corpus not in uploads)]
    for corpus, title in uploads.items():
        is_clear = titles.count(title) == 1
        names[corpus] = title if is_clear else f"{title}, {made[corpus]} ({Path(corpus).parent.name[:4]})"
    return names


def ranking(*, resets: Sequence[str] = ()) -> str:
    """The measure by which heads count as the best."""
    offered = [USUAL_MEASURE, "link_f1"]
    return address.choice("Rank heads by", "rank", offered, format_func=title_of, resets=resets)


def asked_slice() -> str:
    name = address.get("slice") or "all"
    return name if name in SLICES or (is_own_slice(name) and len(name) < _LONGEST_SLICE) else "all"


def anaphors(run: Run, offered: Sequence[str] = ()) -> str:
    """The choice of slice. One that this run has nothing in is kept in the address, for the pages that have."""
    offered = offered or run.filled_slices
    asked = asked_slice()
    listed = [name for name in dict.fromkeys([*SLICES, *run.every_slice, asked]) if name in (*offered, asked)]
    chosen = address.choice("Anaphors", "slice", listed, format_func=run.slice_title)
    if chosen in offered:
        return chosen
    if chosen in SLICES and chosen not in run.every_slice:
        widgets.note("These cannot be told apart here, so all anaphors are shown.")
    elif chosen in run.filled_slices:
        widgets.note("The other corpus has none of these, so all anaphors are shown.")
    else:
        widgets.note(f"{short_name(run.corpus)} has none of these, so all its anaphors are shown.")
    return "all"


def say_if_sliced() -> None:
    """For a view that has no slices."""
    if (asked := asked_slice()) != "all":
        widgets.note(f"This view is of all anaphors. Your slice, “{slice_title(asked)}”, is kept for the others.")


def head(run: Run, default: Head) -> Head:
    given = address.get("head")
    if given and re.fullmatch(KEY, given):  # a combination, which only the Passage page of its own run can show
        address.complete(head=None)
        return default
    try:
        return parse_head(given, run.shape) if given else default
    except LinklensError as error:
        widgets.warn([f"{error} Showing {default.label}."])
        return default


def describe(run: Run) -> None:
    facts, caution = run_facts(run)
    widgets.facts(*facts, caution=caution)


def link(run: Run, **more: str | None) -> dict[str, str]:
    """The address of this run on another page, with the slice that is chosen."""
    values = {"model": run.model.name, "corpus": run.corpus, "run": run.key, "slice": address.get("slice"), **more}
    return {name: value for name, value in values.items() if value is not None}

"""The Passage page's lists of heads: whose links are drawn, and whose are laid over them."""

from dataclasses import dataclass
from functools import lru_cache

from linklens.coreference.measures import USUAL_MEASURE
from linklens.corpora.passage import Passage
from linklens.dashboard import address, current, picking
from linklens.dashboard.passage_controls import on_samples
from linklens.figures import arrows
from linklens.head import Head, parse_head
from linklens.reports.head_view import head_view
from linklens.store.attachments import Combination
from linklens.store.links import Detail
from linklens.store.runs import Run, list_runs, with_scores
from linklens.studies.heads.combination import stored_combinations
from linklens.studies.heads.systems import Rival, System

_RIVALS_A_RUN = 10
_STORED_MARK = " · stored"


@dataclass(frozen=True)
class Option:
    label: str
    run: Run
    head: Head


def _measure() -> str:
    return "link_f1" if address.get("rank") == "link_f1" else USUAL_MEASURE


@lru_cache(maxsize=16)
def _ranked(run: Run, measure: str) -> dict[str, Option]:
    view = head_view(run, measure)
    return {str(head): Option(view.label_of(head), run, head) for head in run.ranked_by(measure)}


@lru_cache(maxsize=16)
def _rivals_among(run: Run, others: tuple[Run, ...]) -> dict[str, Option]:
    own = [(str(head), run, head) for head in run.ranked_heads]
    foreign = [(f"{one.key}:{head}", one, head) for one in others for head in one.ranked_heads[:_RIVALS_A_RUN]]
    listed = [*own[:_RIVALS_A_RUN], *foreign, *own[_RIVALS_A_RUN:]]
    return {key: Option(arrows.head_name(run, owner, head), owner, head) for key, owner, head in listed}


def _stored_heads(run: Run, passage: Passage) -> set[tuple[int, ...]]:
    copies = run.link_store.copies(passage.input_key, Detail.COARSE, runners_up=False)
    return {tuple(head) for copy in copies for head in copy.links.heads.tolist()}


def _labels(options: dict[str, Option], passage: Passage, *, marked: bool) -> dict[str, str]:
    if not marked:
        return {key: one.label for key, one in options.items()}
    stored = {run: _stored_heads(run, passage) for run in {one.run for one in options.values()}}
    return {key: one.label + _STORED_MARK * (one.head in stored[one.run]) for key, one in options.items()}


def combinations(run: Run) -> dict[str, Combination]:
    """Those that are listed among the heads. The address names one by its key."""
    usual = (picking.TOP, _measure())
    asked = address.get("head")
    return {
        one.meta.key: one
        for one in stored_combinations(run)
        if one.meta.top is None or (one.meta.top, one.meta.ranked_by) == usual or one.meta.key == asked
    }


def system(run: Run, listed: dict[str, Combination]) -> System:
    if combination := listed.get(address.get("head") or ""):
        return combination
    head = current.head(run, parse_head(next(iter(_ranked(run, _measure())))))
    address.complete(head=str(head))
    return head


def draw_systems(run: Run, listed: dict[str, Combination], passage: Passage, *, marked: bool) -> None:
    """`marked` is for a passage that has only some heads' links."""
    heads = list(_labels(_ranked(run, _measure()), passage, marked=marked).items())
    labels = dict([*heads[: picking.TOP], *((key, one.title) for key, one in listed.items()), *heads[picking.TOP :]])
    title = "Head" if run.corpus == address.get("corpus") else f"Head, scored on {run.corpus}"
    title += ", scored on all anaphors" * (title == "Head" and address.get("slice") not in (None, "all"))
    address.choice(title, "head", list(labels), format_func=labels.get)


def rivals(run: Run, passage: Passage) -> dict[str, Option]:
    """Any head of this run, and the leading heads of other runs that scored the same passage."""
    runs = {one.key: one for one in list_runs()}
    others = with_scores(one for one in runs.values() if one.key != run.key and passage.key in one.passage_keys)
    options = dict(_rivals_among(run, tuple(others)))
    # Where a sample story stands in, the head asked for comes from its model's run on the samples.
    asked_run, _, asked_head = (address.get("versus") or "").rpartition(":")
    lacks_passage = asked_run in runs and passage.key not in runs[asked_run].passage_keys
    if lacks_passage and (stand_in := on_samples(runs[asked_run])) and passage.key in stand_in.passage_keys:
        options.pop(f"{stand_in.key}:{asked_head}", None)
        options |= {
            f"{asked_run}:{head}": Option(arrows.head_name(run, stand_in, head), stand_in, head)
            for head in stand_in.heads
            if str(head) == asked_head
        }
    return options


def rival(options: dict[str, Option]) -> Rival | None:
    chosen = options.get(address.get("versus") or "")
    return (chosen.run, chosen.head) if chosen else None


def draw_rivals(options: dict[str, Option], passage: Passage, *, marked: bool) -> None:
    labels = {"none": "Nothing"} | _labels(options, passage, marked=marked)
    address.choice("Compare with", "versus", list(labels), format_func=labels.get)

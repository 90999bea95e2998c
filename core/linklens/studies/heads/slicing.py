"""Giving a run the slices and baselines that Linklens has gained since it was made. Its files stay as they are."""

from collections.abc import Iterator
from functools import lru_cache

from linklens.coreference.head_scores import with_baselines, with_slices
from linklens.coreference.links import PassageLinks
from linklens.corpora.passage import Passage
from linklens.errors import LinklensError
from linklens.store.links import Detail
from linklens.store.runs import Run
from linklens.studies.heads.linking import load_links
from linklens.studies.texts import passages_of


def can_add_slices(run: Run) -> bool:
    """It takes every head's link on every passage."""
    return "slice" in run.lacks and all(run.link_store.holding(run.heads, run.input_keys))


def with_slice(run: Run, name: str) -> Run:
    if name not in run.lacks.get("slice", ()):
        return run
    if not can_add_slices(run):
        raise LinklensError(
            f"This run has no scores for the slice {name}, and not every head's links are stored to make them from. "
            f"To add that, run `linklens runs fill {run.key}`."
        )
    return with_every_slice(run)


@lru_cache(maxsize=4)
def with_every_slice(run: Run) -> Run:
    passages = passages_of(run, download=True)
    exact = all(run.link_store.load_exact(key, len(run.heads)) for key in run.input_keys)

    def scanned() -> Iterator[tuple[Passage, PassageLinks]]:
        return ((one, load_links(run, one, run.heads, Detail.COARSE)) for one in passages)

    whole = with_every_baseline(run) if "system" in run.lacks else run
    scores = with_slices(whole.scores, run.lacks["slice"], scanned(), exact=exact)
    return Run(run.folder, run.meta, _without(whole.lacks, "slice"), scores)


def with_baseline(run: Run, name: str | None) -> Run:
    return with_every_baseline(run) if name in run.lacks.get("system", ()) else run


@lru_cache(maxsize=4)
def with_every_baseline(run: Run) -> Run:
    scores = with_baselines(run.scores, passages_of(run, download=True))
    return Run(run.folder, run.meta, _without(run.lacks, "system"), scores)


def _without(lacks: dict[str, list[str]], axis: str) -> dict[str, list[str]]:
    return {other: names for other, names in lacks.items() if other != axis}

"""The heads that are put forward: a model's best on novels, and those whose runners-up a copy of a run keeps."""

from linklens.coreference.statistics import rank_systems
from linklens.corpora.load import NOVELS
from linklens.errors import LinklensError
from linklens.head import Head
from linklens.models import ModelRef
from linklens.store.attachments import Combination
from linklens.store.runs import Run, list_runs, with_scores
from linklens.studies.heads.combination import stored_combinations

_LEADERS = 5
_TOP = 10


def run_on_novels(model: ModelRef) -> Run | None:
    """The model's largest run on BookCoref or, failing that, on LitBank."""
    runs = [run for run in list_runs() if run.model == model and run.corpus in NOVELS]
    return next(with_scores(sorted(runs, key=lambda run: (run.corpus == "litbank", -run.anaphors))), None)


def linking_run(run: Run) -> Run:
    """Where a head's links are best seen."""
    return run if run.corpus in NOVELS else run_on_novels(run.model) or run


def require_run_on_novels(model: ModelRef) -> Run:
    if (run := run_on_novels(model)) is None:
        raise LinklensError("A chart against link F1 needs a scan of this model on novels, such as litbank.")
    return run


def leaders_on_novels(model: ModelRef) -> list[Head]:
    run = run_on_novels(model)
    return run.ranked_heads[:_LEADERS] if run else []


def top_count(heads: int) -> int:
    """How many count as the top ones, where two rankings are set side by side."""
    return max(1, min(_TOP, heads // 4))


def best_linkers(run: Run) -> list[Head]:
    return _best_by_link_f1(run, "all", top_count(len(run.heads)))


def _behind(combinations: list[Combination]) -> set[Head]:
    return {head for one in combinations for heads in (one.meta.heads, *one.meta.fold_heads) for head in heads}


def _best_by_link_f1(run: Run, slice_name: str, count: int) -> list[Head]:
    counts = run.scores.counts_in(slice_name)[:, :, : len(run.heads)]
    return [run.heads[index] for index in rank_systems(counts, "link_f1")[:count]]


def heads_to_export(run: Run, top: int | None) -> list[Head] | None:
    """The best `top`, and those that any stored combination is drawn from. None is all."""
    return None if top is None else sorted({*run.ranked_heads[:top], *_behind(stored_combinations(run))})


def heads_to_ship(run: Run, top: int | None) -> list[Head] | None:
    """The best `top` and, unless that is 0, every head that a page puts forward. None is all."""
    if not top:
        return None if top is None else []
    of_slices = [
        head for name in run.filled_slices for head in _best_by_link_f1(run, name, _LEADERS if name == "all" else 1)
    ]
    combined = _behind([one for one in stored_combinations(run) if one.meta.top == _LEADERS])
    return sorted({*run.ranked_heads[:top], *of_slices, *combined})

"""Heads as citation rankers, in sentences and tables."""

from typing import Any

import numpy as np

from linklens.citations.xts import WIDTHS, order_of
from linklens.errors import LinklensError
from linklens.intervals import number
from linklens.models import short_name
from linklens.reports.head_view import head_view
from linklens.reports.table import Table
from linklens.store.citation_heads import CitationHeads
from linklens.store.runs import Run

HOW_A_HEAD_RANKS = (
    "The model reads a paper and then a citance, and each head ranks the sentences by its attention to them, with no "
    "training. These figures are over all sets."
)


def _citances(result: CitationHeads) -> int:
    return sum(topic.citances for topic in result.meta.topics)


def caption(result: CitationHeads) -> str:
    meta = result.meta
    data = f"{meta.task} (your labels" if meta.task else "CL-SciSumm (gold labels"
    return (
        f"{meta.model.caption}, dtype {meta.dtype}; {data}, data {meta.data[:12]}), {len(meta.topics)} papers and "
        f"{_citances(result):,} citances; Linklens {meta.provenance.linklens}"
    )


def answer(result: CitationHeads, width: int) -> str:
    """The best of hundreds of heads beats chance by luck alone, so it is judged on papers that did not choose it."""
    mrr = result.mrr[:, width]
    best = f"{result.meta.model.every_head[mrr.argmax()].label} is best of the {len(mrr):,} heads"
    held_out = result.held_out[width]
    chance = result.chance[width]
    if np.isnan(held_out):
        return f"{best} at finding cited sentences, but with one paper that may be luck."
    scores = f"a head chosen on other papers scores {held_out:.2f} out of 1 (MRR), and chance {chance:.2f}"
    if held_out <= chance:
        return f"No head reliably finds the cited sentences: {scores}."
    return f"{best} at finding cited sentences, by its attention alone. In a fair test, {scores}."


def finding(result: CitationHeads, width: int) -> str:
    mrr = result.mrr[:, width]
    held_out = result.held_out[width]
    chosen = "" if np.isnan(held_out) else f" ({held_out:.3f} when the head is chosen on other papers)"
    return (
        f"Of {result.meta.model.title}'s {len(mrr)} heads, {result.meta.model.every_head[mrr.argmax()].label} ranks "
        f"best at ±{width}, with MRR {mrr.max():.3f} over {_citances(result):,} citances{chosen}. The median head has "
        f"{np.median(mrr):.3f}, and chance is {result.chance[width]:.3f}."
    )


def require_same_model(result: CitationHeads, run: Run) -> None:
    if run.model.revision != result.meta.model.revision:
        raise LinklensError(f"{run.title} is not of the model that read the papers, so their heads do not correspond.")


def agreement_finding(result: CitationHeads, run: Run, width: int) -> str:
    from scipy.stats import spearmanr

    links = head_view(run, "link_f1")
    mrr = result.mrr[:, width]
    place = order_of(mrr).tolist().index(run.index(links.best)) + 1
    rho = np.nan_to_num(spearmanr(mrr, links.head_values).statistic)
    return (
        f"The best coreference head on {short_name(run.corpus)}, {links.best.label}, is number {place} of {len(mrr)} "
        f"here. Over all heads, MRR and link F1 correlate at {rho:.2f}."
    )


def table(result: CitationHeads, width: int = 0) -> Table:
    """The best at this width first."""
    heads = result.meta.model.every_head
    rows = [
        {"head": heads[n].label} | {f"±{one}": float(result.mrr[n, one]) for one in WIDTHS}
        for n in order_of(result.mrr[:, width])
    ]
    return Table(rows, f"MRR by XTS width; {caption(result)}")


def report(result: CitationHeads) -> dict[str, Any]:
    heads = zip(result.meta.model.every_head, result.mrr.tolist(), strict=True)
    return {
        "heads": [head._asdict() | {"mrr": mrr} for head, mrr in heads],
        "citances": _citances(result),
        "held_out": list(map(number, result.held_out.tolist())),
        "chance": result.chance.tolist(),
        "finding": finding(result, 0),
        "source": caption(result),
    } | result.meta.model_dump(include={"model", "dtype", "provenance"})

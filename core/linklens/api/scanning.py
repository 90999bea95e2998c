"""Making, opening and comparing studies."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from linklens.api.frames import head_frame
from linklens.api.given import Given, corpus_name, model_and_revision
from linklens.api.head_study import HeadStudy
from linklens.figures.comparison import across_corpora, side_by_side
from linklens.reports import comparison
from linklens.reports.agreement import Agreement
from linklens.store import archive
from linklens.studies.heads.scanning import ScanRequest

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


def scan_heads(
    model: Any,
    corpus: Given = "samples",
    *,
    tokenizer: Any = None,
    limit: int | None = None,
    spread: bool = False,
    use_filter: bool = True,
    passage_words: int | None = None,
    language: str | None = None,
    dtype: str | None = None,
    device: str | None = None,
    revision: str | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
    force: bool = False,
) -> HeadStudy:
    """Score every head of a model on a corpus, or open the stored or shipped run that already has.

    Args:
        model: A Hugging Face id, a folder, or a loaded model, with or without a LoRA adapter. That is left exactly
            as it is, runs in its own precision and on its own device, and is scanned afresh once it has changed.
            One with hooks, a replaced `forward` or classes of your own is scanned afresh every time, as a new run.
        corpus: A name that `fetch` takes, samples, a file, a folder or a .zip. Or the corpus itself: text in
            bracket notation, JSON Lines rows as dictionaries, a list of either, or a data frame of such rows.
        tokenizer: A loaded model's.
        limit: Only the first so many passages that the filter keeps.
        spread: Take those passages evenly from all books, and not the first.
        use_filter: Drop the passages that one entity dominates.
        passage_words: Cut documents into passages of at most about so many words. By default one of over 4,000
            is cut into passages of 1,500. What the model's context cannot hold is cut to fit, with a warning.
        language: Such as ja or French. By default what the corpus says, or what its text seems to be.
        dtype: float32, bfloat16 or float16. By default a stored run's, or else bfloat16 if
            the checkpoint and the hardware both have it, and float32 if not.
        device: cpu, cuda, cuda:1, mps, or spread for several GPUs. By default the best.
        revision: A branch, tag or commit of the model.
        shard: "I/N" scans every Nth passage, for job arrays.
        scheduler: The address of a Dask scheduler to scan on.
        force: Scan again, whatever is stored or shipped.

    >>> linklens.scan_heads("openai-community/gpt2", "litbank").ranking()["head"][0]
    'L3 H0'
    """
    corpus = corpus_name(corpus)
    name, revision = model_and_revision(model, tokenizer, revision)
    request = ScanRequest(
        model=name,
        corpus=corpus,
        passage_words=passage_words,
        language=language,
        limit=limit,
        spread=spread,
        use_filter=use_filter,
        dtype=dtype,
        device=device,
        revision=revision,
        shard=shard,
        scheduler=scheduler,
        force=force,
    )
    return HeadStudy(request.perform(), device)


def import_run(path: str | Path) -> HeadStudy:
    """Add a run that was exported elsewhere to your stored runs, and open it.

    Args:
        path: A file written by `HeadStudy.export` or `linklens runs export`.

    >>> study.export("run.zip")
    >>> linklens.import_run("run.zip").source == study.source
    True
    """
    return HeadStudy(archive.import_run(Path(path), str(path)))


def compare(*studies: HeadStudy, measure: str = "conll_f1", slice: str = "all") -> tuple[pd.DataFrame, go.Figure]:
    """Models on the same passages by depth, checkpoints by training step, or one model on two corpora head by head.

    Args:
        studies: Two or more studies.
        measure: conll_f1, link_f1, muc_f1, b3_f1 or ceafe_f1.
        slice: Which anaphors count, such as pronoun or unseen. Any but all is scored by link F1.

    >>> table, figure = linklens.compare(study, linklens.scan_heads("HuggingFaceTB/SmolLM2-360M-Instruct"))
    >>> table.heads.tolist()
    [270, 480]
    """
    runs = [study._run for study in studies]
    if comparison.are_one_model_on_two_corpora(runs):
        first, second = runs
        both = Agreement.of(first, second, measure, slice)
        return head_frame(both.table()), across_corpora(both)
    return comparison.comparison_table(runs, measure, slice).to_frame(), side_by_side(runs, measure, slice)

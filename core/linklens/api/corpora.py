"""What the library does with a corpus and no model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from linklens.api.given import Given, corpus_name
from linklens.coreference.key_and_response import score_files
from linklens.corpora.load import LABELS, load_corpus
from linklens.reports.heads import baseline_report, mention_records
from linklens.reports.table import Table
from linklens.studies.heads.scanning import PassageRequest
from linklens.studies.texts import FetchRequest
from linklens.warning import warn_once_each

if TYPE_CHECKING:
    import pandas as pd


def fetch(name: str) -> list[Path]:
    """Download a public corpus if it is not here yet, and return its files.

    Args:
        name: bookcoref, bookcoref-predicted, litbank, winobias, winobias-test, winogender, gap, wikipedia-ja or
            scisumm.

    >>> len(linklens.fetch("litbank"))
    100
    """
    return FetchRequest(names=(name,)).perform()[name]


def inspect(corpus: Given) -> pd.DataFrame:
    """A corpus as it is read, one row for each mention. Nothing is filtered or cut.

    Args:
        corpus: As in `scan_heads`.

    >>> linklens.inspect("[Ada|ada] fed [[her|ada] cat|cat].").text.tolist()
    ['Ada', 'her', 'her cat']
    """
    loaded = load_corpus(corpus_name(corpus))
    warn_once_each(loaded.notes)
    rows = [
        {"passage": passage.id, **mention, "text": text}
        for passage in loaded.passages
        for mention, text in zip(mention_records(passage), passage.strings, strict=True)
    ]
    return Table(rows, f"{loaded.name} ({LABELS[loaded.labels]})").to_frame()


def baselines(
    corpus: Given,
    *,
    limit: int | None = None,
    spread: bool = False,
    use_filter: bool = True,
    passage_words: int | None = None,
    language: str | None = None,
) -> pd.DataFrame:
    """The scores of the ways to link that need no model. The rules know English only.

    Args:
        corpus: As in `scan_heads`.
        limit: Only the first so many passages that the filter keeps.
        spread: As in `scan_heads`.
        use_filter: Drop the passages that one entity dominates.
        passage_words: As in `scan_heads`.
        language: As in `scan_heads`.

    >>> linklens.baselines("samples").baseline.tolist()
    ['rules', 'nearest', 'random', 'same-string']
    """
    request = PassageRequest(
        corpus=corpus_name(corpus),
        limit=limit,
        spread=spread,
        use_filter=use_filter,
        passage_words=passage_words,
        language=language,
    )
    loaded = request.load()
    scores = baseline_report(request.select(loaded).passages)["baselines"]
    rows = [{"baseline": name} | found for name, found in scores.items()]
    return Table(rows, f"{loaded.name} ({LABELS[loaded.labels]})").to_frame()


def score(key: Given, response: Given) -> dict[str, Any]:
    """MUC, B³ and CEAFe, each with precision, recall and F1, and the mean of the three as `conll_f1`.

    Args:
        key: The corpus with the right clusters, as in `scan_heads`.
        response: The same text with a system's clusters. Its format and its mentions may differ. If it has both
            true and predicted clusters, the predicted ones are scored.

    >>> _ = Path("key.txt").write_text("[Ada|a] said [she|a] lost [her|a] hat.")
    >>> _ = Path("response.txt").write_text("[Ada|a] said [she|a] lost [her|b] hat.")
    >>> linklens.score("key.txt", "response.txt")["muc"]["recall"]
    0.5
    """
    return score_files(corpus_name(key, "key"), corpus_name(response, "response"))

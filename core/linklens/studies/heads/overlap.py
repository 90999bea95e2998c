"""Whether what is chosen on one run may be scored on another as held out."""

import re
from collections.abc import Sequence

from linklens.corpora.load import PUBLIC
from linklens.corpora.passage import Passage
from linklens.errors import LinklensError, MissingCorpusError, log
from linklens.store.runs import Run
from linklens.studies.texts import passages_of

_PHRASE_WORDS = 8
_PHRASES_OF_A_QUOTATION = 50  # unrelated books may share a stock phrase or an epigraph
# LitBank and BookCoref both have the opening of Pride and Prejudice, and a user cannot take it out of either.
_TOLERATED_IN_PUBLIC = 0.05


def in_shared_books(run: Run, source: Run) -> list[str]:
    """The ids of the run's passages that the source has, or has the book of. No text is read."""
    # Unrelated files both have a "doc1". A name holds across corpora only where it gathers documents into a book.
    is_one_corpus = run.meta.corpus.key == source.meta.corpus.key
    listed = (*run.meta.passages, *source.meta.passages)
    named = {one.book for one in listed if is_one_corpus or one.book not in (one.document, one.pair)}
    books = named.intersection(source.books)
    inputs = set(source.input_keys)
    return [one.id for one in run.meta.passages if one.book in books or one.input_key in inputs]


def _phrases(passage: Passage) -> set[int]:
    words = re.findall(r"[^\W_]+", passage.text.casefold())
    return {hash(tuple(words[n : n + _PHRASE_WORDS])) for n in range(max(len(words) - _PHRASE_WORDS + 1, 1))}


def _with_shared_text(passages: Sequence[Passage], others: Sequence[Passage]) -> list[str]:
    """Whatever the names, cuts, spacing and mentions. A short passage of either side counts if half of it is shared."""

    def is_mostly_in(phrases: set[int], pool: set[int]) -> bool:
        return len(phrases & pool) >= min(_PHRASES_OF_A_QUOTATION, len(phrases) / 2)

    ours, theirs = ([*map(_phrases, side)] for side in (passages, others))
    all_ours, all_theirs = (set[int]().union(*side) for side in (ours, theirs))
    contained = set[int]().union(*(phrases for phrases in theirs if is_mostly_in(phrases, all_ours)))
    return [
        passage.id
        for passage, phrases in zip(passages, ours, strict=True)
        if is_mostly_in(phrases, all_theirs) or phrases & contained
    ]


def require_unseen(run: Run, source: Run) -> None:
    seen = in_shared_books(run, source)
    is_tolerable = not seen and run.corpus in PUBLIC and source.corpus in PUBLIC
    try:
        seen = seen or _with_shared_text(passages_of(run), passages_of(source))
    except MissingCorpusError as error:  # stored weights serve without their corpus
        log.warning(f"Whether {source.title} has any of this run's text is not checked. {error}")
    if not seen:
        return
    said = (
        f"{source.title} has the text or the book of {len(seen):,} of this run's {len(run.ids):,} passages, such as "
        f"{seen[0]}, which its heads and weights would have seen."
    )
    if not is_tolerable or len(seen) > _TOLERATED_IN_PUBLIC * len(run.ids):
        raise LinklensError(f"{said} Leave out --from, and each is scored with weights from the others.")
    log.warning(f"{said} Those are not held out.")

"""What a run's methods say whatever is asked of it: its corpus, its passages, its links and its measure."""

import re
from collections.abc import Sequence

from linklens.coreference.measures import is_correlation
from linklens.coreference.statistics import MIN_PASSAGES_TO_TEST, book_folds
from linklens.corpora.load import BUILT_IN, NOVELS
from linklens.corpora.prepare import MAX_TOP_ENTITY_SHARE, MIN_ENTROPY, count_filtered
from linklens.corpora.public.credits import CREDITS
from linklens.head import Head
from linklens.models import short_name
from linklens.reports.head_view import ANAPHORS
from linklens.reports.language import language_warning
from linklens.reports.methods.paragraph import Sentence, bootstrap, many
from linklens.reports.public_names import public_notes
from linklens.reports.table import in_sentence
from linklens.store.runs import Run

LINKING = (
    "The model read each passage alone, after a start token and with no chat template. A head linked each anaphor to "
    "the earlier mention that it attended to most, by the largest attention weight between their tokens."
)
GIVEN = "The mentions were given, and so was which of them have an antecedent."
_PARTS = {
    "bookcoref": "the test books of ",
    "bookcoref-predicted": "the test books of ",
    "winobias-test": "the test sentences of ",
    "gap": "the validation rows of ",
    "wikipedia-ja": "the development and test documents of the Japanese ",
}
_ON_THE_WHOLE_CORPUS = re.compile(r"over [\d,]+ words and (was|were) cut into")
_LABELS = {
    "gold": "with its gold labels, made by people",
    "predicted": "with the labels that its authors' Maverick model predicted, which are model-labelled and not gold",
    "model-labelled": "which a language model wrote and labelled, so the labels are not gold",
    "user": "with the labels as given there",
}
_SUMMED = "on the clusters that the links form, with singletons included and counts summed over passages"
_MEASURES = {
    "conll_f1": f", the mean of MUC, B³ and CEAFe {_SUMMED}",
    "link_f1": ", which for a head is the share of anaphors linked to a mention of the right entity",
    "spearman": "'s correlation between a link's weight and its being right",
    "spearman_weighted": (
        "'s correlation between a link's being right and its weight times log(d + 1), d being its length in tokens"
    ),
}
_BASELINES = {
    "rules": "rules that take the nearest mention with the same last word or, for a pronoun, one that agrees with it",
    "nearest": "the nearest mention",
    "random": "a random earlier mention",
    "same-string": "the nearest mention with the same characters",
}


def _book(run: Run) -> str:
    is_grouped = any(one.book != one.document for one in run.meta.passages)
    return "book" if run.corpus in NOVELS or (is_grouped and run.corpus not in BUILT_IN) else "document"


def corpus(run: Run) -> Sentence:
    labels = f", {_LABELS[run.meta.corpus.labels]}."
    if credit := CREDITS.get(run.corpus):
        return f"The corpus was {_PARTS.get(run.corpus, '')}{credit.title}", credit, labels
    if run.corpus == "samples":
        return f"The corpus was the sample stories that come with Linklens{labels}"
    language = f", in {run.language.name}" if run.meta.corpus.language else ""
    return f"The corpus was {short_name(run.corpus)}{language}{labels}"


def passages(run: Run) -> str:
    books = many(len(set(run.books)), _book(run))
    source = "" if run.has_conditions else f" from {books}"
    scored = f"We scored {many(len(run.ids), 'passage')}{source}, with {many(run.anaphors, 'anaphor')}."
    notes = public_notes(run)
    first = [note for note in notes if _ON_THE_WHOLE_CORPUS.search(note)]
    later = [note for note in notes if note not in first]
    steps = [*(f"In the whole corpus, {note}" for note in first), _filter(run), _selection(run), *later, scored]
    return " ".join(filter(None, [*steps, language_warning(run)]))


def _filter(run: Run) -> str:
    filtered = count_filtered(run.meta.dropped)
    said = "No passage was dropped for being dominated by one entity."
    if run.options.filter and not run.has_conditions:
        said = (
            f"We dropped passages in which one entity had over {MAX_TOP_ENTITY_SHARE:.0%} of the mentions, or the "
            f"entities' entropy was under {MIN_ENTROPY} nats; that removed {filtered or 'none'}."
        )
    others = len(run.meta.dropped) - filtered
    return said + f" We left out {many(others, 'passage')} that no link could score." * bool(others)


def _selection(run: Run) -> str:
    limit, shard = run.options.limit, run.options.shard
    said = []
    if limit:
        spread = f"up to {many(limit, 'passage')}, spread evenly over the documents"
        first = f"only the first {many(limit, 'passage')}"
        said.append(f"We took {spread if run.options.spread else first}.")
    if shard:
        said.append(f"This is only shard {shard} of the passages.")
    return " ".join(said)


def measure(run: Run, name: str, slice_name: str = "all") -> str:
    title = in_sentence(name).removeprefix("weighted ") if is_correlation(name) else in_sentence(name)
    said = f"The measure was {title}{_MEASURES.get(name, f', {_SUMMED}')}."
    if slice_name == "all":
        return said
    count = int(run.scores.counts_in(slice_name)[ANAPHORS, :, 0].sum())
    return f"{said} It covers only the slice “{run.slice_title(slice_name)}”, which has {many(count, 'anaphor')}."


def baseline(name: str) -> str:
    return _BASELINES[name]


def folds(run: Run) -> str:
    """How what is chosen is kept from what is scored."""
    count = len(book_folds(run.books))
    noun = _book(run)
    books = len(set(run.books))
    if books == 1:
        return f"on the other passages of the same {noun}, in {count} folds of consecutive passages"
    return f"on the other {noun}s, " + (f"leaving out one {noun} at a time" if count == books else f"in {count} folds")


def _resampled_units(run: Run, slice_name: str = "all") -> int:
    return int((run.by_unit(run.scores.counts_in(slice_name))[ANAPHORS, :, 0] > 0).sum())


def intervals(run: Run, slice_name: str = "all") -> str:
    units = "pairs of passages" if any(one.pair for one in run.meta.passages) else "passages"
    count = _resampled_units(run, slice_name)
    said = bootstrap("differences", units, count, MIN_PASSAGES_TO_TEST)
    books = len(set(run.books))
    if count < MIN_PASSAGES_TO_TEST or books == len(run.ids) or run.has_conditions:
        return said
    caveat = "speak for this corpus alone" if books < MIN_PASSAGES_TO_TEST else "may be too narrow"
    return f"{said} Passages of one text are not independent, so the intervals {caveat}."


def ranked_first(run: Run, heads: Sequence[Head]) -> str:
    """The measure by which they are the run's best, if there is one."""
    for name in ("conll_f1", "link_f1"):
        if set(run.ranked_by(name)[: len(heads)]) == set(heads):
            return in_sentence(name)
    return ""

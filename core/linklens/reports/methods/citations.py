"""The methods of the citation experiment, and of heads as its rankers."""

from collections.abc import Iterable, Mapping, Sequence

from linklens.citations.catalogue import RANKERS, THE_PAPERS_MODELS
from linklens.citations.statistics import MIN_TOPICS_TO_TEST
from linklens.citations.task import POOLED
from linklens.citations.xts import WIDTHS
from linklens.corpora.papers.prompt import LEAD_IN, WINDOW_TOKENS
from linklens.corpora.public.credits import CREDITS
from linklens.reports import plain
from linklens.reports.methods.paragraph import Methods, Sentence, bootstrap, many, model_in, named, software
from linklens.store.citation_heads import CitationHeads
from linklens.store.citations import Ranking
from linklens.store.schema import TopicMeta

_ON_EVERY_PAPER = ("fusion", "fusion-lexical", "rsvm-pair", "fusion-attention")
_TRAINED_ON = {
    THE_PAPERS_MODELS: "the other nine papers of the same set",
    _ON_EVERY_PAPER: "the other 29 of all three sets and ten further papers",
    ("attention",): "the other 29 of all three sets",
}
_MEASURE = (
    "The measure was the mean reciprocal rank (MRR) of the first right sentence. At an extended target span (XTS) of "
    f"±n, for n from {WIDTHS[0]} to {WIDTHS[-1]}, a sentence was right if it lay within n sentences of a marked one."
)


def _data(task: str | None, topics: Sequence[TopicMeta], sets: Sequence[str] = ()) -> Sentence:
    size = f"{many(sum(one.citances for one in topics), 'citance')} of {many(len(topics), 'cited paper')}"
    size += f", in the set{'s' * (len(sets) > 1)} {plain.listed(sets)}" if sets else ""
    if task:
        return f"The corpus was {task}, with the labels as given there: {size}."
    credit = CREDITS["scisumm"]
    return f"The corpus was {credit.title}", credit, f", with its gold labels, made by people: {size}."


def _rankers(rankings: Iterable[Ranking]) -> str:
    by_ranker = {one.meta.ranker: one.meta for one in rankings}

    def described(name: str) -> str:
        if by_ranker[name].file or name not in RANKERS:
            return f"{name} (our own scores)"
        what = RANKERS[name].description.removeprefix("Linklens's: ").removeprefix("Nomoto's: ")
        what = what if what[1].isupper() else what[0].lower() + what[1:]
        return f"{name} ({'a network of ' * name.startswith('nn')}{what})"

    return f"The ranker{' was' if len(by_ranker) == 1 else 's were'} {plain.listed(list(map(described, by_ranker)))}."


def _training_papers(rankers: Sequence[str]) -> str:
    """On CL-SciSumm, whichever sets are shown."""
    groups = {papers: [one for one in rankers if one in names] for names, papers in _TRAINED_ON.items()}
    clauses = [f"{plain.listed(names)} on {papers}" for papers, names in groups.items() if names]
    return f"We trained {'; '.join(clauses)}." * bool(clauses)


def _names(rankings: Iterable[Ranking]) -> list[str]:
    return list(dict.fromkeys(one.meta.ranker for one in rankings))


def _seen_by_shipped_weights(ranking: Ranking) -> str | None:
    """How many of its papers. None if it did not use them."""
    return getattr(ranking.meta.provenance, "shipped_weights_saw", None)


def _held_out(rankings: Sequence[Ranking]) -> str:
    kept = [one for one in rankings if _seen_by_shipped_weights(one) is not None]
    ours = [one for one in rankings if not one.meta.file and _seen_by_shipped_weights(one) is None]
    folds = next(filter(None, (getattr(one.meta.provenance, "folds", None) for one in ours)), None)
    how = f"in {folds} folds of papers" if folds else "leaving out one paper at a time"
    said = [f"A ranker that learns was scored only on papers that it was not trained on, {how}."] * bool(ours)
    on_scisumm = _names(one for one in ours if one.meta.task is None)
    said.append(_training_papers(on_scisumm))
    if "fusion-attention" in on_scisumm:
        said.append("The mix in fusion-attention was the best of three that were scored here, which flatters it.")
    if kept:
        seen = "none" if _seen_by_shipped_weights(kept[0]) == "0" else _seen_by_shipped_weights(kept[0])
        said.append(
            f"With too few citances to learn from, {plain.listed(_names(kept))} kept weights that were trained on "
            f"CL-SciSumm, which has {seen} of these papers."
        )
    if seeds := {one.meta.ranker: len(one.measures) for one in rankings if len(one.measures) > 1}:
        said.append(f"The scores of {plain.listed(list(seeds))} are means over {max(seeds.values())} seeds.")
    if given := _names(one for one in rankings if one.meta.file):
        said.append(f"The scores of {plain.listed(given)} came from a file, which does not say what was held out.")
    return " ".join(filter(None, said))


def of_rankers(results: Mapping[str, Mapping[str, Ranking]], set_name: str | None = None) -> Methods:
    """Of every set, or of the one that is named. The pooled figures are of the rankers that every set has."""
    sets = {name: found for name, found in results.items() if name != POOLED and set_name in (None, POOLED, name)}
    if set_name == POOLED:
        sets = {name: {one: found[one] for one in results[POOLED]} for name, found in sets.items()}
    rankings = [one for found in sets.values() for one in found.values()]
    topics = [topic for found in sets.values() for topic in next(iter(found.values())).meta.topics]
    encoders = dict.fromkeys(named(one.meta.encoder) for one in rankings if one.meta.encoder)
    readers = dict.fromkeys(named(one.meta.reader, one.meta.dtype or "") for one in rankings if one.meta.reader)
    return Methods(
        "For each sentence that cites a paper (a citance), we ranked that paper's sentences.",
        _data(rankings[0].meta.task, topics, list(sets)),
        _rankers(rankings),
        f"The sentence encoder was {plain.listed(list(encoders))}." * bool(encoders),
        f"Attention was taken from {plain.listed(list(readers))}." * bool(readers),
        _MEASURE,
        _held_out(rankings),
        bootstrap("MRR and of its differences", "cited papers", len(topics), MIN_TOPICS_TO_TEST),
        software(one.meta.provenance for one in rankings),
    )


def of_citation_heads(result: CitationHeads) -> Methods:
    meta = result.meta
    held_out = "Nothing was held out, since there was one paper."
    if len(meta.topics) > 1:
        held_out = (
            "The best head was chosen on all papers, which flatters it; for its held-out score, the head was chosen "
            "on the other papers, leaving out one at a time."
        )
    return Methods(
        f"We scored each attention head of {model_in(meta.model, meta.dtype)} as a ranker of the sentences that a "
        "citing sentence (a citance) means.",
        _data(meta.task, meta.topics),
        f"The model read the cited paper, in windows of at most {WINDOW_TOKENS:,} tokens, then “{LEAD_IN.strip()}” and "
        "the citance. A head's score for a sentence was its summed attention to it, averaged over the citance's "
        "tokens, minus the same for an empty citance.",
        _MEASURE,
        held_out,
        "There are no intervals.",
        software([meta.provenance]),
    )

"""Grouping the mentions of a text that has no labels, with the heads and weights of a stored run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from linklens import settings
from linklens.coreference.combination import RESOLVER, Fitted, combined_links
from linklens.coreference.entities import grouped, joined, without_lone_things
from linklens.corpora.limits import MAX_PASSAGE_MENTIONS
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import cut_long_document
from linklens.corpora.proposals import has_pipeline, warn_if_rough
from linklens.corpora.unlabelled import read_unlabelled, with_proposals
from linklens.errors import LinklensError, log
from linklens.files import prepare_folder
from linklens.head import Head
from linklens.models import canonical_name
from linklens.progress import track
from linklens.store.links import Detail
from linklens.store.locks import at_work
from linklens.store.runs import Run, get_run, list_runs, with_scores
from linklens.studies.heads.fitting import USUAL_TOP, stored_weights, weights_of
from linklens.studies.heads.linking import scan_passages
from linklens.studies.models import check_dtype, open_run_model, store_of
from linklens.studies.requests import Device, Flag, PassageWords, Request
from linklens.version import __version__

if TYPE_CHECKING:
    from linklens.attention.model import Model


@dataclass(frozen=True)
class ResolvedText:
    passage: Passage
    confidence: list[float]  # for each mention: the probability of its entity, or that it starts one


@dataclass(frozen=True)
class Resolved:
    texts: list[ResolvedText]
    source: str


@dataclass(frozen=True, kw_only=True)
class ResolveRequest(Request[Resolved]):
    file: Annotated[str, Flag("Plain text, or a corpus, whose mentions are kept and groups ignored.", positional=True)]
    model: Annotated[str | None, Flag(f"A scanned model. Default: that of --from, or {settings.DEFAULT_MODEL}.")] = None
    source: Annotated[str | None, Flag("The run whose heads and weights are used. Default: on LitBank.", "--from")] = (
        None
    )
    all_mentions: Annotated[bool, Flag("Also keep proposed things that are mentioned only once.")] = False
    passage_words: PassageWords = None
    dtype: Annotated[str | None, Flag("float32, bfloat16 or float16. Default: the run's.")] = None
    device: Device = None

    def perform(self) -> Resolved:
        with at_work():
            return self._resolved()[0]

    def answer(self) -> Resolved:
        """The page goes on to draw arrows between the mentions that are kept."""
        with at_work():
            resolved, model = self._resolved()
            fitting = [
                one.passage for one in resolved.texts if one.passage.mentions and model.fit(one.passage)[1:] == []
            ]
            scan_missing(model, fitting, [Head(0, 0)])
        return resolved

    def _resolved(self) -> tuple[Resolved, "Model"]:
        check_dtype(self.dtype)
        given = [replace(one, origin=None) for one in read_unlabelled(self.file)]
        run = self._run()
        if proposed := not all(one.mentions for one in given):
            warn_if_rough()
        things = knows_things(run)
        documents = [
            one if one.mentions else with_proposals(one, things=things) for one in track(given, "Reading", len(given))
        ]
        if not any(document.mentions for document in documents):
            raise LinklensError(f"{self.file}: no mention was found, so there is nothing to resolve.")
        heads = usual_heads(run)
        model = open_run_model(run, device=self.device)
        model.dtype = self.dtype or model.dtype
        pieces = [pieces_of(model, document, self.passage_words) for document in documents]
        if cut := sum(len(own) > 1 for own in pieces):
            log.warning(f"{cut} of the texts are read in several passages, across which only equal names are joined.")
        resolver = weights_of(run, RESOLVER, heads, self.device).fitted
        scan_missing(model, [piece for own in pieces for piece in own], heads)
        texts = []
        for before, document, own in zip(given, documents, pieces, strict=True):
            text = resolve_scanned(model, document, own, heads, resolver)
            texts.append(text if before.mentions or self.all_mentions else worth_listing(text))
        found_by = "from spaCy" if has_pipeline() else "guessed by rough rules"
        if not things:
            found_by += ", of names and people"
        source = (
            f"Model-labelled by {run.model_caption}, {model.dtype}, with the heads and weights of run {run.key} "
            f"({run.title}); mentions {found_by if proposed else 'as given'}; Linklens {__version__}"
        )
        return Resolved(texts, source), model

    def _run(self) -> Run:
        if self.source is None:
            return usual_source(canonical_name(self.model or settings.DEFAULT_MODEL))
        run = get_run(self.source)
        if self.model is not None and canonical_name(self.model) != run.model.name:
            raise LinklensError(f"--from names {run.title}, whose heads are another model's than {self.model}.")
        return run


def usual_source(model: str) -> Run:
    """All of LitBank, whose labels are gold and cover more than people. Failing that, the model's largest run."""

    def preference(run: Run) -> tuple[bool, bool, int, str]:
        is_litbank = run.corpus == "litbank" and not (run.options.limit or run.options.shard)
        return not run.has_conditions, is_litbank, run.anaphors, run.meta.provenance.created

    runs = sorted((run for run in list_runs() if run.model.name == model), key=preference, reverse=True)
    if (run := next(with_scores(runs), None)) is None:
        raise LinklensError(
            f"No run of {model} is stored, so its heads are not known. Scan it on a labelled corpus first, as in "
            "`linklens heads --model … --corpus litbank`, or take a SmolLM2 Instruct model, whose heads are shipped."
        )
    return run


def knows_things(run: Run) -> bool:
    """BookCoref labels characters alone, so its weights would take every thing for one of them."""
    return not run.corpus.startswith("bookcoref")


def usual_heads(run: Run) -> list[Head]:
    """The top five by link F1. A run that came without their runners-up makes do with those that it has."""
    sets = [run.ranked_by("link_f1")[:USUAL_TOP], *(run.ranked_heads[:count] for count in range(USUAL_TOP, 0, -1))]
    at_hand = (
        heads
        for heads in sets
        if stored_weights(run, RESOLVER, heads) or all(run.link_store.holding(heads, run.input_keys, runners_up=True))
    )
    return next(at_hand, sets[0])


def pieces_of(model: "Model", document: Passage, passage_words: int | None = None) -> list[Passage]:
    pieces = [one for piece in cut_long_document(document, passage_words) for one in model.fit(piece) if one.mentions]
    if any(len(piece.mentions) > MAX_PASSAGE_MENTIONS for piece in pieces):
        raise LinklensError(f"{document.id}: over the limit of {MAX_PASSAGE_MENTIONS:,} mentions in a passage.")
    return pieces


def scan_missing(model: "Model", pieces: Sequence[Passage], heads: Sequence[Head]) -> None:
    store = store_of(model)
    if missing := {one.input_key: one for one in pieces if not store.find(one.input_key, heads, Detail.ROUNDED)}:
        prepare_folder(store.folder())
        scan_passages(model, store, list(missing.values()))


def resolve_scanned(
    model: "Model", document: Passage, pieces: Sequence[Passage], heads: Sequence[Head], resolver: Fitted | None
) -> ResolvedText:
    store = store_of(model)
    groups = []
    sure: dict[tuple[int, int], float] = {}
    for piece in pieces:
        if (stored := store.find(piece.input_key, heads, Detail.ROUNDED)) is None:
            raise LinklensError(f"{store.path(piece.input_key)} was removed during the run. Run it again.")
        antecedents, confidence = combined_links(RESOLVER, piece, stored.links, resolver)
        groups.append(grouped(piece, antecedents))
        spans = (piece.spans + (piece.origin[1] if piece.origin else 0)).tolist()
        sure |= {(start, end): round(one, 4) for (start, end), one in zip(spans, confidence.tolist(), strict=True)}
    return ResolvedText(joined(document, groups), [sure.get(one[:2], 0.0) for one in document.mentions])


def worth_listing(text: ResolvedText) -> ResolvedText:
    passage = without_lone_things(text.passage)
    sure = confidence_by_span(text)
    return ResolvedText(passage, [sure[one[:2]] for one in passage.mentions])


def confidence_by_span(text: ResolvedText) -> dict[tuple[int, int], float]:
    return {one[:2]: sure for one, sure in zip(text.passage.mentions, text.confidence, strict=True)}

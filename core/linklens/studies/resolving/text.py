"""Grouping the mentions of a text that has no labels, with a shipped resolver or that of a stored run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, cast

from linklens import settings
from linklens.coreference.combination import RESOLVER
from linklens.coreference.entities import without_lone_things
from linklens.coreference.resolving.chain import Chain
from linklens.coreference.resolving.resolver import Resolver
from linklens.corpora.cast import Cast, read_cast
from linklens.corpora.language import not_english
from linklens.corpora.passage import Passage
from linklens.corpora.prepare import check_passage_words
from linklens.corpora.unlabelled import check_length, read_unlabelled
from linklens.errors import LinklensError, log
from linklens.models import canonical_name, has_weights
from linklens.store.locks import at_work
from linklens.store.runs import Run, get_run
from linklens.store.schema import ChainMeta
from linklens.store.trained import chain_without_attention, find_chain
from linklens.studies.downloads import downloading
from linklens.studies.heads.fitting import weights_of
from linklens.studies.models import check_dtype, open_model, open_run_model
from linklens.studies.requests import Device, Flag, Request
from linklens.studies.resolving.finding import (
    AllMentions,
    MentionSource,
    open_finder,
    things_caption,
    with_things,
    without_finder,
)
from linklens.studies.resolving.reading import Reader, ResolvedText, store_every_head
from linklens.studies.resolving.sources import knows_things, usual_heads, usual_source
from linklens.version import __version__

if TYPE_CHECKING:
    from linklens.attention.model import Model

NOT_ENGLISH = "not English, so unreliable"
_ONLY_PEOPLE = " Only people, places and vehicles are looked for. For other things, use --all-mentions."
_NAMED_AT_MOST = 5


@dataclass(frozen=True)
class Resolved:
    texts: list[ResolvedText]
    source: str


class _Weights(NamedTuple):
    model: "Model"
    chain: Chain
    caption: str
    knows_things: bool = True


@dataclass(frozen=True, kw_only=True)
class ResolveRequest(Request[Resolved]):
    file: Annotated[str, Flag("Plain text, or a corpus, whose mentions are kept and groups ignored.", positional=True)]
    model: Annotated[str | None, Flag(f"A scanned model. Default: that of --from, or {settings.DEFAULT_MODEL}.")] = None
    source: Annotated[str | None, Flag("Use this run's heads and weights, not the shipped resolver.", "--from")] = None
    cast: Annotated[Path | None, Flag("A file of names, one person a line: “Elizabeth: Lizzy, Eliza”.")] = None
    all_mentions: AllMentions = False
    passage_words: Annotated[
        int | None, Flag("Read in overlapping passages of about N words. Default: 2,000, if there are over 4,000.")
    ] = None
    dtype: Annotated[str | None, Flag("float32, bfloat16 or float16. Default: that of the weights' scan.")] = None
    device: Device = None
    adds_things: bool = False  # to mentions that are given, which `all_mentions` leaves as they are

    def perform(self) -> Resolved:
        with at_work():
            return self._resolved(stores_links=False)[0]

    def answer(self) -> Resolved:
        """The page goes on to draw arrows between the mentions that are kept."""
        with at_work():
            resolved, model = self._resolved(stores_links=True)
            for text in resolved.texts:
                if text.passage.mentions and not model.fit(text.passage)[1:]:
                    store_every_head(model, text.passage)
        return resolved

    def _resolved(self, *, stores_links: bool) -> tuple[Resolved, "Model"]:
        check_dtype(self.dtype)
        check_passage_words(self.passage_words)
        people = read_cast(self.cast) if self.cast else Cast()
        documents = [replace(one, origin=None) for one in read_unlabelled(self.file)]
        is_plain = not all(one.mentions for one in documents)
        for document in documents:
            check_length(document)
        if self.adds_things:
            documents = [with_things(one) if one.mentions else one for one in documents]
        foreign = _foreign_note(documents)
        name = canonical_name(self.model or settings.DEFAULT_MODEL)
        shipped = None if self.source else find_chain(name)
        run = None if shipped else self._run(name)
        instead = without_finder() if is_plain else "An older resolver stands in for the shipped one, and errs more."
        finder = open_finder(self.device, instead) if is_plain or shipped else None
        weights = self._shipped(*shipped) if shipped and finder else self._of_run(run or usual_source(name))
        source = MentionSource(finder, self.all_mentions, people_only=not weights.knows_things)
        if is_plain:
            source.warn_if_rough()
        reader = Reader(
            weights.model,
            weights.chain,
            source,
            needs_senses=bool(shipped and finder),
            cast=people,
            passage_words=self.passage_words,
            stores_links=stores_links,
        )
        texts = [
            text if document.mentions or finder or self.all_mentions else worth_listing(text)
            for document, text in zip(documents, reader.read(documents), strict=True)
        ]
        if not any(text.passage.mentions for text in texts):
            advice = _ONLY_PEOPLE * (finder is not None and not self.all_mentions)
            raise LinklensError(
                f"{self.file}: no mention was found, so there is nothing to resolve.{foreign or advice}"
            )
        _warn_of_the_absent(people, texts)
        about = [
            f"Model-labelled by {weights.caption}",
            f"mentions {source.caption if is_plain else 'as given' + things_caption() * self.adds_things}",
            *["the user's cast"] * bool(people.people),
            *[NOT_ENGLISH] * bool(foreign),
            f"Linklens {__version__}",
        ]
        return Resolved(texts, "; ".join(about)), weights.model

    def _run(self, name: str) -> Run:
        if self.source is None:
            return usual_source(name)
        run = get_run(self.source)
        if self.model is not None and name != run.model.name:
            raise LinklensError(f"--from names {run.title}, whose heads are another model's than {self.model}.")
        return run

    def _shipped(self, meta: ChainMeta, chain: Chain) -> _Weights:
        assert meta.model is not None
        model = open_model(meta.model.ref, dtype=self.dtype or meta.dtype, device=self.device)
        if meta.model.size and not has_weights(model.ref):
            with downloading(model.ref, meta.model.size.file_bytes):
                model.load()
        fitted_on = f"the shipped resolver, fitted on {meta.books} books of {meta.corpus}"
        return _Weights(model, chain, f"{meta.model.caption}, {model.dtype}, with {fitted_on}")

    def _of_run(self, run: Run) -> _Weights:
        heads = usual_heads(run)
        model = open_run_model(run, device=self.device)
        resolver = cast(Resolver, weights_of(run, RESOLVER, heads, self.device).fitted)
        model.dtype = self.dtype or model.dtype
        chain = Chain(heads, resolver, chain_without_attention().speakers)
        fitted_on = f"the heads and weights of run {run.key} ({run.title}), and confidence not calibrated"
        return _Weights(model, chain, f"{run.model_caption}, {model.dtype}, with {fitted_on}", knows_things(run))


def _foreign_note(documents: Sequence[Passage]) -> str:
    """It is also given as a warning. Empty if all are English."""
    is_alone = len(documents) == 1
    notes = [not_english(one.text, "This text" if is_alone else f"The text {one.id}") for one in documents]
    if not any(notes):
        return ""
    first, *others = filter(None, notes)
    log.warning(note := first + f" The same goes for {len(others):,} more." * bool(others))
    return f" {note}"


def _warn_of_the_absent(people: Cast, texts: Sequence[ResolvedText]) -> None:
    met = {member for text in texts for member in people.members(text.passage.strings).tolist()}
    if absent := [names[0] for member, names in enumerate(people.people) if member not in met]:
        more = f" and {len(absent) - _NAMED_AT_MOST:,} more" * (len(absent) > _NAMED_AT_MOST)
        log.warning(f"The text never names these of the cast: {', '.join(absent[:_NAMED_AT_MOST])}{more}.")


def worth_listing(text: ResolvedText) -> ResolvedText:
    passage = without_lone_things(text.passage)
    sure = {one[:2]: sure for one, sure in zip(text.passage.mentions, text.confidence, strict=True)}
    return ResolvedText(passage, [sure[one[:2]] for one in passage.mentions])

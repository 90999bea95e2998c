"""Scan a corpus with a model and score every head, doing only the work that is not stored already."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from linklens import settings
from linklens.arrays import Ints
from linklens.coreference.head_scores import SCORING_METHOD, score_heads
from linklens.coreference.links import PassageLinks
from linklens.coreference.own_slices import own_slices
from linklens.corpora.load import (
    BUILT_IN,
    PUBLIC,
    asked_language,
    canonical_corpus,
    load_corpus,
    name_elsewhere,
    public_conditions,
)
from linklens.corpora.passage import Corpus, Passage
from linklens.corpora.prepare import Selection, count_anaphors, describe_cut, evenly_spaced, require_anaphors, select
from linklens.corpora.public.download import is_downloaded
from linklens.errors import DamagedFileError, LinklensError, log
from linklens.files import prepare_folder
from linklens.keys import digest
from linklens.models import ModelRef, canonical_name, revision_name, was_misread
from linklens.progress import track
from linklens.store.links import LinkStore, StoredLinks, scan_key
from linklens.store.locks import at_work
from linklens.store.runs import Run, get_run, list_runs, save_run, with_revision_name
from linklens.store.schema import CorpusMeta, PassageMeta, PassageOptions, RunMeta, ScanOptions, provenance
from linklens.studies.heads.kinds import measure_kinds
from linklens.studies.heads.linking import scan_passages
from linklens.studies.models import check_dtype, describe_model, open_model_for, pin, store_of
from linklens.studies.requests import Device, Dtype, Flag, Force, ModelName, PassageWords, Request, Revision, Scheduler
from linklens.studies.texts import passages_of
from linklens.warning import warn_once_each, warning_once_each

if TYPE_CHECKING:
    from linklens.attention.model import Model


CORPUS_HELP = f"{', '.join(BUILT_IN)}, a file, a folder or a .zip."
CANNOT_READ = "The model cannot read much of this text"
_SAMPLED_PASSAGES = 10
_MANY_UNKNOWN = 0.1
LANGUAGE_HELP = "Such as ja or French. Default: what the corpus says, or what its text seems to be."


@dataclass(frozen=True, kw_only=True)
class PassageRequest:
    """Which passages of which corpus."""

    corpus: Annotated[str, Flag(CORPUS_HELP)] = "samples"
    limit: Annotated[int | None, Flag("Only the first N passages that the filter keeps.")] = None
    spread: Annotated[bool, Flag("Take --limit's passages evenly from all books, and not the first.")] = False
    use_filter: Annotated[bool, Flag("Keep passages that one entity dominates.", "--no-filter", negated=True)] = True
    passage_words: PassageWords = None
    language: Annotated[str | None, Flag(LANGUAGE_HELP)] = None

    def load(self) -> Corpus:
        return load_corpus(self.corpus, language=self.language)

    def select(self, corpus: Corpus) -> Selection:
        return select(
            corpus, limit=self.limit, spread=self.spread, use_filter=self.use_filter, passage_words=self.passage_words
        )


@dataclass(frozen=True, kw_only=True)
class ScanRequest(PassageRequest, Request[str]):
    model: ModelName = settings.DEFAULT_MODEL
    dtype: Dtype = None
    device: Device = None
    revision: Revision = None
    shard: Annotated[str | None, Flag("I/N: every Nth passage, for job arrays.")] = None
    scheduler: Scheduler = None
    run: Annotated[str | None, Flag("The id of a stored run, in place of the model and corpus.")] = None
    force: Force = False

    @property
    def passage_options(self) -> PassageOptions:
        shard = "{}/{}".format(*_parse_shard(self.shard)) if self.shard else None
        return PassageOptions(
            limit=self.limit,
            filter=self.use_filter,
            shard=shard,
            passage_words=self.passage_words,
            spread=self.spread or None,
            language=asked_language(canonical_corpus(self.corpus), self.language),
        )

    def perform(self) -> Run:
        run = get_run(self.run) if self.run else _find_or_compute(self)
        if self.run and self._names_another_than(run):
            log.warning(f"--run is {run.title}, so --model and --corpus are not used.")
        if run.gaps in run.notes:
            log.warning(run.gaps)
        return run

    def _names_another_than(self, run: Run) -> bool:
        other_model = canonical_name(self.model) not in (ScanRequest.model, run.model.name)
        other_corpus = canonical_corpus(self.corpus) not in (ScanRequest.corpus, run.corpus)
        return other_model or other_corpus

    def answer(self) -> str:
        """The run's id."""
        return self.perform().key


def _parse_shard(shard: str) -> tuple[int, int]:
    """Job arrays count from 0 or from 1. N/N is taken as 0/N, so either way covers every passage once."""
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", shard.strip())
    if not match or not int(match[2]) or int(match[1]) > int(match[2]):
        raise LinklensError(f"--shard takes I/N with I from 0 to N, as in 2/8, not {shard!r}.")
    return int(match[1]) % int(match[2]), int(match[2])


def _find_or_compute(request: ScanRequest) -> Run:
    check_dtype(request.dtype)
    corpus_name = canonical_corpus(request.corpus)
    stored = [] if request.force else _stored_runs(request, corpus_name)
    corpus = None
    if not (stored and corpus_name in PUBLIC and not is_downloaded(corpus_name)):
        corpus = request.load()
        request.select(corpus)  # complain before any download
        stored = [run for run in stored if run.meta.corpus.key == corpus.key]
    ref = pin(request.model, request.revision, [run.meta.model for run in stored])
    for run in stored:
        if run.model == ref and _is_sound(run):
            run = with_revision_name(run, revision_name(request.revision))
            break
    else:
        with at_work():
            run = _compute(request, ref, corpus or request.load())
    if request.dtype is None and run.options.dtype not in ("float32", run.meta.model.checkpoint_dtype):
        log.warning(
            f"This is the stored run in {run.options.dtype}, where some links may differ from --dtype float32's."
        )
    warn_once_each(run.meta.notes)
    return run


def _stored_runs(request: ScanRequest, corpus_name: str) -> list[Run]:
    """With no precision asked for, a run in any will do; float32 is preferred."""
    options = request.passage_options
    model = canonical_name(request.model)
    runs = [
        run
        for run in list_runs()
        if (run.model.name, run.meta.scoring) == (model, SCORING_METHOD)
        and run.corpus in (corpus_name, name_elsewhere(corpus_name))
        and run.link_store.key == scan_key(run.model, request.dtype or run.options.dtype, run.meta.model.reading or ())
        and _has_options(run, options)
    ]
    return sorted(runs, key=lambda run: settings.DTYPES.index(run.options.dtype))


def _has_options(run: Run, options: PassageOptions) -> bool:
    """The filter is never applied to a corpus with conditions, so there it makes no difference."""
    return all(
        getattr(run.options, name) == value or (name == "filter" and run.has_conditions) for name, value in options
    )


def _is_sound(run: Run) -> bool:
    if not run.shipped and run.meta.model.reading is None and was_misread(run.model):
        return False
    if not run.shipped and any(map(run.link_store.is_damaged, run.input_keys)):
        return False  # the scan names the file when it comes to it
    try:
        return bool(run.scores) and (run.corpus in PUBLIC or bool(passages_of(run)))
    except DamagedFileError as error:
        log.warning(f"{error} It will be computed again.")
        return False


def fit_passages(model: "Model", passages: Sequence[Passage]) -> tuple[list[Passage], list[str]]:
    pieces = [piece for passage in passages for piece in model.fit(passage)]
    if len(pieces) == len(passages):
        return pieces, []
    note = (
        f"The model reads {model.context:,} tokens at most, so {len(passages)} passages were cut into "
        f"{len(pieces)}, and the baselines are scored on the same pieces. {describe_cut(passages, pieces)}"
    )
    return [piece for piece in pieces if piece.mentions], [note]


@dataclass(frozen=True)
class Plan:
    """What a scan has to do. The model's weights are not loaded yet."""

    model: "Model"
    passages: list[Passage]
    dropped: dict[str, str]
    notes: list[str]
    force: bool

    @property
    def store(self) -> LinkStore:
        return store_of(self.model)

    def exact_links(self, passage: Passage) -> StoredLinks | None:
        return self.store.load_exact(passage.input_key, self.model.shape[0] * self.model.shape[1])

    @warning_once_each()
    def pending(self) -> list[Passage]:
        """Passages that show the model the same input are scanned once."""
        return list({one.input_key: one for one in self.passages if self.force or not self.exact_links(one)}.values())


def plan_scan(request: ScanRequest, ref: ModelRef, corpus: Corpus) -> Plan:
    selection = request.select(corpus)
    model = open_model_for(ref, request.dtype, request.device, request.scheduler)
    passages, notes = fit_passages(model, selection.passages)
    require_anaphors(corpus, passages)
    if request.shard:
        index, count = _parse_shard(request.shard)
        if index >= len(passages):
            raise LinklensError(f"Shard {request.shard} is empty: there are only {len(passages)} passages.")
        passages = passages[index::count]
    if not request.dtype and not request.force:
        model.dtype = _finished_dtype(model, passages) or model.dtype
    return Plan(
        model,
        passages,
        selection.dropped,
        [*_unknown_token_notes(model, passages), *notes, *selection.notes],
        request.force,
    )


def _compute(request: ScanRequest, ref: ModelRef, corpus: Corpus) -> Run:
    plan = plan_scan(request, ref, corpus)
    model = plan.model
    store = plan.store
    prepare_folder(store.folder())
    pending = plan.pending()
    scan_passages(model, store, pending, request.scheduler, request.device)
    described = []
    devices = set()

    def scanned() -> Iterator[tuple[Passage, PassageLinks]]:
        for passage in track(plan.passages, "Scoring", len(plan.passages)):
            found = plan.exact_links(passage)
            if found is None:
                raise LinklensError(f"{store.path(passage.input_key)} was removed during the run. Run it again.")
            devices.add(found.meta.device)
            described.append(_describe(corpus, passage, found.links))
            yield passage, found.links

    own, on_labels = own_slices(plan.passages)
    scores = score_heads(scanned(), own)
    meta = RunMeta(
        model=describe_model(model, request.revision),
        corpus=CorpusMeta(
            name=corpus.name, key=corpus.key, labels=corpus.labels, language=corpus.language, own_slices=own
        ),
        options=ScanOptions(dtype=model.dtype, **dict(request.passage_options)),
        provenance=provenance("torch", "transformers", device=", ".join(sorted(devices))),
        links=store.key,
        scoring=SCORING_METHOD,
        passages=described,
        dropped=plan.dropped,
        notes=[*plan.notes, *on_labels, *_window_notes(scores.hidden)],
    )
    # An option that came after the first release counts only where it is chosen, so that other runs keep their keys.
    options = meta.options.model_dump(exclude_defaults=True)
    key = digest(ref.name, store.key, corpus.name, corpus.key, options, SCORING_METHOD)
    run = save_run(key, meta, scores, plan.passages)
    if pending and not request.scheduler:  # the weights are loaded, so this costs one short pass
        try:
            measure_kinds(run, model)
        except LinklensError as error:
            log.warning(f"The kinds of head were not measured. {error}")
    return run


def _unknown_token_notes(model: "Model", passages: list[Passage]) -> list[str]:
    ids = [token for one in evenly_spaced(passages, _SAMPLED_PASSAGES) for token in model.aligner.ids(one.text)]
    share = ids.count(model.aligner.tokenizer.unk_token_id) / max(len(ids), 1)
    return [f"{CANNOT_READ}: {share:.0%} of its tokens are unknown, so the scores say little."] * (
        share > _MANY_UNKNOWN
    )


def _window_notes(hidden: Ints) -> list[str]:
    note = (
        f"In {(hidden > 0).sum()} of {len(hidden)} layers a sliding window hides every antecedent "
        f"of up to {hidden.max():,} anaphors. They are scored all the same."
    )
    return [note] if hidden.any() else []


def _finished_dtype(model: "Model", passages: Sequence[Passage]) -> str | None:
    """A precision in which all these passages are done, so that shards from a GPU merge on a laptop."""
    stores = {dtype: store_of(model, dtype) for dtype in settings.DTYPES}
    return next((dtype for dtype in stores if all(stores[dtype].path(p.input_key).exists() for p in passages)), None)


def _describe(corpus: Corpus, passage: Passage, links: PassageLinks) -> PassageMeta:
    document, start = passage.origin or (passage.id, 0)
    return PassageMeta(
        id=passage.id,
        book=passage.book,
        document=document,
        start=start,
        end=start + len(passage.text),
        key=passage.key,
        input_key=passage.input_key,
        tokens=int(links.length),
        anaphors=count_anaphors([passage]),
        conditions=public_conditions(passage) if corpus.name in PUBLIC else dict(passage.conditions),
        pair=passage.pair,
    )

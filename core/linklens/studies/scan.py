"""Scan a corpus with a model and score every head, doing only the work that is not stored already."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linklens import settings
from linklens.coreference.links import Head, PassageLinks
from linklens.coreference.scores import SCORING_METHOD, score_heads
from linklens.corpora.download import is_downloaded
from linklens.corpora.load import PUBLIC, canonical_corpus, load_corpus
from linklens.corpora.passage import Corpus, Passage
from linklens.corpora.prepare import count_anaphors, describe_cut, select
from linklens.errors import DamagedFileError, LinklensError, log
from linklens.files import prepare_folder
from linklens.keys import digest
from linklens.models import ModelRef, canonical_name, resolve
from linklens.progress import track
from linklens.store.links import Detail, LinkStore, StoredLinks, scan_key
from linklens.store.runs import Run, get_run, list_runs, provenance, save_run

if TYPE_CHECKING:
    from linklens.attention.model import Model


@dataclass(frozen=True, kw_only=True)
class ScanRequest:
    model: str
    corpus: str | Path
    limit: int | None = None
    use_filter: bool = True
    dtype: str | None = None
    device: str | None = None
    revision: str | None = None
    shard: str | None = None
    scheduler: str | None = None
    force: bool = False
    run: str | None = None  # a stored run to take instead of all the above

    @property
    def options(self) -> dict[str, Any]:
        """What a run's passages depend on, besides the corpus and the model."""
        shard = self.shard and "{}/{}".format(*_parse_shard(self.shard))
        return {"limit": self.limit, "filter": self.use_filter, "shard": shard or None}


def _parse_shard(shard: str) -> tuple[int, int]:
    """Job arrays count from 0 or from 1. N/N is taken as 0/N, so either way covers every passage once."""
    match = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", shard.strip())
    if not match or not int(match[2]) or int(match[1]) > int(match[2]):
        raise LinklensError(f"--shard takes I/N with I from 0 to N, as in 2/8, not {shard!r}.")
    return int(match[1]) % int(match[2]), int(match[2])


def scan(request: ScanRequest) -> Run:
    if request.run:
        return get_run(request.run)
    if request.dtype not in (None, *settings.DTYPES):
        raise LinklensError(f"--dtype must be one of {', '.join(settings.DTYPES)}, not {request.dtype!r}.")
    corpus_name = canonical_corpus(request.corpus)
    stored = [] if request.force else _stored_runs(request, corpus_name)
    corpus = None
    if not (stored and corpus_name in PUBLIC and not is_downloaded(corpus_name)):
        corpus = load_corpus(corpus_name)
        select(corpus, limit=request.limit, use_filter=request.use_filter)  # complain before any download
        stored = [run for run in stored if run.meta["corpus"]["key"] == corpus.key]
    try:
        ref = resolve(request.model, request.revision)
    except LinklensError:
        if request.revision or not stored or stored[0].model.is_folder:
            raise
        ref = stored[0].model
        log.warning(f"The hub cannot be reached, so this is the stored run of revision {ref.revision[:12]}.")
    for run in stored:
        if run.model == ref and _is_sound(run):
            break
    else:
        run = _compute(request, ref, corpus or load_corpus(corpus_name))
    for note in run.meta["notes"]:
        log.warning(note)
    return run


def _stored_runs(request: ScanRequest, corpus_name: str) -> list[Run]:
    """With no precision asked for, a run in any will do; float32 is preferred."""
    options, model = request.options, canonical_name(request.model)
    runs = [
        run
        for run in list_runs()
        if (run.model.name, run.corpus, run.meta["scoring"]) == (model, corpus_name, SCORING_METHOD)
        and run.link_store.key == scan_key(run.model, request.dtype or run.options["dtype"])
        and options.items() <= run.options.items()
    ]
    return sorted(runs, key=lambda run: settings.DTYPES.index(run.options["dtype"]))


def _is_sound(run: Run) -> bool:
    if not run.shipped and any(map(run.link_store.is_damaged, run.column("input_key"))):
        return False  # the scan names the file when it comes to it
    try:
        return bool(run.scores) and (run.corpus in PUBLIC or bool(run.passages()))
    except DamagedFileError as error:
        log.warning(f"{error} It will be computed again.")
        return False


def open_model(
    ref: ModelRef, *, dtype: str | None = None, device: str | None = None, with_logits: bool = False
) -> "Model":
    from linklens.attention.hardware import choose_device, choose_dtype
    from linklens.attention.model import Model

    device = choose_device(device)
    return Model(ref, dtype=dtype or choose_dtype(device), device=device, with_logits=with_logits)


def fit_passages(model: "Model", passages: Sequence[Passage]) -> tuple[list[Passage], list[str]]:
    pieces = [piece for passage in passages for piece in model.fit(passage)]
    if len(pieces) == len(passages):
        return pieces, []
    note = (
        f"The model reads {model.context:,} tokens at most, so {len(passages)} passages were cut into "
        f"{len(pieces)}, and the baselines are scored on the same pieces. {describe_cut(passages, pieces)}"
    )
    return [piece for piece in pieces if piece.mentions], [note]


def _compute(request: ScanRequest, ref: ModelRef, corpus: Corpus) -> Run:
    selection = select(corpus, limit=request.limit, use_filter=request.use_filter)
    dtype = request.dtype
    if request.scheduler and not dtype:
        from linklens.attention.cluster import workers_dtype

        dtype = workers_dtype(request.scheduler, request.device)
    model = open_model(ref, dtype=dtype, device="cpu" if request.scheduler else request.device)
    passages, notes = fit_passages(model, selection.passages)
    if request.shard:
        index, count = _parse_shard(request.shard)
        if index >= len(passages):
            raise LinklensError(f"Shard {request.shard} is empty: there are only {len(passages)} passages.")
        passages = passages[index::count]
    heads = model.shape[0] * model.shape[1]
    if not request.dtype and not request.force:
        model.dtype = _finished_dtype(ref, passages) or model.dtype
    store = LinkStore(scan_key(ref, model.dtype))
    prepare_folder(store.folder())
    pending = {p.input_key: p for p in passages if request.force or not store.load_exact(p.input_key, heads)}
    scan_passages(model, store, list(pending.values()), request.scheduler, request.device)

    described, devices = [], set()

    def scanned() -> Iterator[tuple[Passage, PassageLinks]]:
        for passage in track(passages, "Scoring", len(passages)):
            found = store.load_exact(passage.input_key, heads)
            if found is None:
                raise LinklensError(f"{store.path(passage.input_key)} was removed during the run. Run it again.")
            devices.add(found.meta.get("device", "unknown"))
            described.append(_describe(passage, found.links))
            yield passage, found.links

    scores = score_heads(scanned())
    if scores.hidden.any():
        notes.append(
            f"In {(scores.hidden > 0).sum()} of {len(scores.hidden)} layers a sliding window hides every antecedent "
            f"of up to {scores.hidden.max():,} anaphors. They are scored all the same."
        )
    options = {"dtype": model.dtype, **request.options}
    meta = {
        "model": vars(ref) | {"family": model.family, "layers": model.shape[0], "heads": model.shape[1]},
        "corpus": {"name": corpus.name, "key": corpus.key, "labels": corpus.labels},
        "options": options,
        "provenance": provenance("torch", "transformers") | {"device": ", ".join(sorted(devices))},
        "links": store.key,
        "scoring": SCORING_METHOD,
        "passages": described,
        "dropped": selection.dropped,
        "notes": notes + selection.notes,
    }
    return save_run(
        digest(ref.name, store.key, corpus.name, corpus.key, options, SCORING_METHOD), meta, scores, passages
    )


def _finished_dtype(ref: ModelRef, passages: Sequence[Passage]) -> str | None:
    """A precision in which all these passages are done, so that shards from a GPU merge on a laptop."""
    stores = {dtype: LinkStore(scan_key(ref, dtype)) for dtype in settings.DTYPES}
    return next((dtype for dtype in stores if all(stores[dtype].path(p.input_key).exists() for p in passages)), None)


def _describe(passage: Passage, links: PassageLinks) -> dict[str, Any]:
    document, start = passage.origin or (passage.id, 0)
    return {
        "id": passage.id,
        "book": passage.book,
        "document": document,
        "start": start,
        "end": start + len(passage.text),
        "key": passage.key,
        "input_key": passage.input_key,
        "tokens": int(links.length),
        "anaphors": count_anaphors([passage]),
    }


def scan_passages(
    model: "Model",
    store: LinkStore,
    passages: Sequence[Passage],
    scheduler: str | None = None,
    device: str | None = None,
) -> None:
    """Each passage is stored as soon as it is done. `device` is what a cluster's workers are asked to use."""
    if not passages:
        return
    if scheduler:
        from linklens.attention.cluster import scan_on_cluster

        results = scan_on_cluster(scheduler, model.ref, model.dtype, device, passages)
    else:
        model.load()  # so that loading does not count towards the time left
        results = ((passage, links, model.device) for passage, links in model.scan_all(passages))
    for passage, links, used_device in track(results, "Scanning", len(passages)):
        store.save(passage.input_key, links, {"device": used_device})


def ensure_links(
    run: Run,
    passages: Sequence[Passage],
    heads: Sequence[Head],
    device: str | None = None,
    at_least: Detail = Detail.ROUNDED,
) -> None:
    """Compute the links that a shipped or imported run came without."""
    missing = [passage for passage in passages if run.link_store.find(passage.input_key, heads, at_least) is None]
    compute_links(run, missing, device)


def compute_links(run: Run, missing: Sequence[Passage], device: str | None = None) -> None:
    """Every head's. With no passage, no model is loaded."""
    if not missing:
        return
    prepare_folder(run.link_store.folder())
    scan_passages(open_run_model(run, device=device), run.link_store, missing)


def open_run_model(run: Run, *, device: str | None = None, with_logits: bool = False) -> "Model":
    """Exactly the model that made a run."""
    if run.link_store.key != scan_key(run.model, run.options["dtype"]):
        raise LinklensError(f"{run.title} was made by another version's scan. Scan it again to add to it.")
    if run.model.is_folder and resolve(run.model.name) != run.model:
        raise LinklensError(f"The model in {run.model.name} has changed since this run. Scan it again.")
    return open_model(run.model, dtype=run.options["dtype"], device=device, with_logits=with_logits)


def find_links(
    run: Run, passage: Passage, heads: Sequence[Head], at_least: Detail, *, runners_up: bool = True
) -> StoredLinks:
    found = run.link_store.find(passage.input_key, heads, at_least, runners_up=runners_up)
    if found is None:
        raise LinklensError(f"The links of {', '.join(map(str, heads))} on {passage.id} are not stored.")
    return found


def load_links(run: Run, passage: Passage, heads: Sequence[Head], at_least: Detail = Detail.ROUNDED) -> PassageLinks:
    return find_links(run, passage, heads, at_least).links
